use super::*;
use crate::report::{Cell, RowSink};

const HOSTILE: &str = "</script></title><!--\"><img src=x onerror=alert(1)>&amp;\u{202E}\0";

/// A page with `text` in every place that takes one.
fn page_of(text: &str) -> String {
    let mut table = Table::new(text).highlight("instance", "evidence");
    table.columns(&["instance", "evidence", "url", text]).unwrap();
    table.row(&[Cell::Text(text); 4]).unwrap();
    let series = vec![Series { name: text.into(), points: vec![Point::new(1.0, 2.0)] }];
    let chart = Chart { title: text.into(), x: Axis::new(text), y: Axis::new(text), series };
    let mut page = Page::new(text);
    page.figure(text, text).warning(text).heading(text).paragraph(text);
    page.heading(text).chart(&chart).table(table).to_string()
}

#[test]
fn text_adds_no_markup() {
    let tags = |html: String| -> Vec<_> {
        let tags = html5gum::Tokenizer::new(&html).flatten().filter_map(|token| match token {
            html5gum::Token::StartTag(tag) => Some((tag.name, tag.attributes.len())),
            html5gum::Token::EndTag(tag) => Some((tag.name, 0)),
            _ => None,
        });
        tags.collect()
    };
    assert_eq!(tags(page_of(HOSTILE)), tags(page_of("plain")));
    assert!(!page_of(HOSTILE).contains(['\u{202E}', '\0']));
}

#[test]
fn a_long_curve_is_drawn_with_few_points_and_none_that_is_not_a_number() {
    let point = |x| Point { interval: Some((f64::NAN, 1.0)), ..Point::new(x, 1.0 / x) };
    let series =
        vec![Series { name: "curve".into(), points: (0..100_000).map(f64::from).map(point).collect() }];
    let svg = Chart { title: "long".into(), x: Axis::new("x"), y: Axis::new("y"), series }.to_string();
    assert!((5_000..30_000).contains(&svg.len()), "{} bytes", svg.len());
    assert!(!svg.contains("NaN") && !svg.contains("inf"));
}
