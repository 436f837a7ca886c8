//! Line charts, drawn as SVG.

use std::fmt;

use super::Escaped;
use super::scale::Scale;

// The drawing, and the edges of the plot within it.
const WIDTH: f64 = 560.0;
const HEIGHT: f64 = 330.0;
const LEFT: f64 = 68.0;
const RIGHT: f64 = WIDTH - 32.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = HEIGHT - 46.0;

/// A series with more points than this is drawn without dots.
const MOST_DOTS: usize = 40;
/// So many colours, and so many kinds of line, are in `page.css`.
const COLOURS: usize = 6;
const DASHES: usize = 3;

/// A line chart.
#[derive(Clone, Debug)]
pub struct Chart {
    /// What it shows.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The lines.
    pub series: Vec<Series>,
}

/// An axis, which spans the values that are drawn.
#[derive(Clone, Debug)]
pub struct Axis {
    label: String,
    pub(super) included: Vec<f64>,
}

/// One line of a chart.
#[derive(Clone, Debug)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// In the order in which they are joined. They may be many. Those that an axis cannot show, such as
    /// NaN, are left out.
    pub points: Vec<Point>,
}

/// A point of a series.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// The value on the horizontal axis.
    pub x: f64,
    /// The value on the vertical axis.
    pub y: f64,
    /// The low and the high end of an interval around `y`.
    pub interval: Option<(f64, f64)>,
}

impl Axis {
    /// An axis that spans the points.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), included: Vec::new() }
    }

    /// Makes the axis reach `value`, such as 0, even if no point does.
    pub fn including(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }
}

impl Point {
    /// A point with no interval.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, interval: None }
    }
}

impl Chart {
    fn shown(&self, series: &Series) -> Vec<Point> {
        let points = series.points.iter().filter(|point| point.x.is_finite() && point.y.is_finite());
        let can_show = |&(low, high): &(f64, f64)| low.is_finite() && high.is_finite();
        points.map(|point| Point { interval: point.interval.filter(can_show), ..*point }).collect()
    }
}

impl fmt::Display for Chart {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.series.iter().map(|series| self.shown(series)).collect();
        let points = || lines.iter().flatten();
        let intervals = points().filter_map(|point| point.interval).flat_map(|(low, high)| [low, high]);
        let plot = Plot {
            chart: self,
            x: Scale::new(&self.x, points().map(|point| point.x)),
            y: Scale::new(&self.y, points().map(|point| point.y).chain(intervals)),
        };
        let class = |number| format!("series colour-{} dash-{}", number % COLOURS, number / COLOURS % DASHES);

        let title = Escaped(&self.title);
        write!(out, "<figure><figcaption>{title}</figcaption>")?;
        writeln!(out, r#"<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{title}">"#)?;
        plot.axes(out)?;
        for (number, (series, points)) in self.series.iter().zip(&lines).enumerate() {
            write!(out, r#"<g class="{}">"#, class(number))?;
            plot.line(points, out)?;
            if points.len() <= MOST_DOTS {
                points.iter().try_for_each(|point| plot.dot(&series.name, point, out))?;
            }
            writeln!(out, "</g>")?;
        }
        write!(out, r#"</svg><div class="legend">"#)?;
        for (number, series) in self.series.iter().enumerate() {
            write!(out, r#"<button type="button" aria-pressed="true" class="{}">"#, class(number))?;
            write!(out, r#"<svg viewBox="0 0 24 8"><path class="line" d="M0 4H24"/></svg>"#)?;
            write!(out, "{}</button>", Escaped(&series.name))?;
        }
        writeln!(out, "</div></figure>")
    }
}

struct Plot<'a> {
    chart: &'a Chart,
    x: Scale,
    y: Scale,
}

impl Plot<'_> {
    fn across(&self, x: f64) -> f64 {
        LEFT + self.x.place(x) * (RIGHT - LEFT)
    }

    fn down(&self, y: f64) -> f64 {
        BOTTOM - self.y.place(y) * (BOTTOM - TOP)
    }

    fn axes(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (value, label) in &self.x.ticks {
            let x = self.across(*value);
            write!(out, r#"<path class="grid" d="M{x:.1} {TOP}V{BOTTOM}"/>"#)?;
            write!(out, r#"<text x="{x:.1}" y="{BOTTOM}" dy="18" text-anchor="middle">{label}</text>"#)?;
        }
        for (value, label) in &self.y.ticks {
            let y = self.down(*value);
            write!(out, r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#)?;
            write!(out, r#"<text x="{LEFT}" y="{y:.1}" dx="-8" dy="4" text-anchor="end">{label}</text>"#)?;
        }
        let mut name = |axis: &Axis, transform: String| {
            let label = Escaped(&axis.label);
            writeln!(out, r#"<text class="name" transform="{transform}" text-anchor="middle">{label}</text>"#)
        };
        name(&self.chart.x, format!("translate({} {})", (LEFT + RIGHT) / 2.0, HEIGHT - 6.0))?;
        name(&self.chart.y, format!("translate(13 {}) rotate(-90)", (TOP + BOTTOM) / 2.0))
    }

    /// The line through `points`, over the band of their intervals.
    fn line(&self, points: &[Point], out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let intervals = || points.iter().filter_map(|point| Some((point.x, point.interval?)));
        let outline = intervals().map(|(x, (low, _))| (x, low));
        let outline = outline.chain(intervals().rev().map(|(x, (_, high))| (x, high)));
        write!(out, r#"<polygon class="band" points="{}"/>"#, self.corners(outline))?;
        let line = points.iter().map(|point| (point.x, point.y));
        write!(out, r#"<polyline class="line" points="{}"/>"#, self.corners(line))
    }

    /// Coordinates for `values`, less those that are too close to the one before to be seen.
    fn corners(&self, values: impl Iterator<Item = (f64, f64)>) -> String {
        let mut corners: Vec<_> = values.map(|(x, y)| (self.across(x), self.down(y))).collect();
        corners.dedup_by(|next, kept| (next.0 - kept.0).abs() + (next.1 - kept.1).abs() < 0.5);
        corners.iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect()
    }

    /// A dot with its interval, which tells its values to a pointer.
    fn dot(&self, name: &str, point: &Point, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (x, y) = (self.across(point.x), self.down(point.y));
        let short = |value: f64| (value * 1e3).round() / 1e3;
        let (x_label, y_label) = (&self.chart.x.label, &self.chart.y.label);
        let mut tip = format!("{name}: {x_label} {}, {y_label} {}", short(point.x), short(point.y));
        if let Some((low, high)) = point.interval {
            tip += &format!(" ({} to {})", short(low), short(high));
            write!(out, r#"<path class="bar" d="M{x:.1} {:.1}V{:.1}"/>"#, self.down(low), self.down(high))?;
        }
        write!(out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="3"><title>{}</title></circle>"#, Escaped(&tip))
    }
}
