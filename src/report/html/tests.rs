use super::*;
use crate::report::{Cell, RowSink};

/// Texts that would run a script, or fetch or link to something, if they were taken for markup.
pub(super) fn hostile_texts(address: &str) -> Vec<String> {
    vec![
        "</script></title></svg><script>document.title=1</script>".into(),
        "<!--<script> &amp; {title}".into(),
        format!("\"><img src={address} onerror=document.title=1>"),
        format!("<meta http-equiv=refresh content='0;{address}'>"),
        "javascript:document.title=1".into(),
        "data:text/html,<p>".into(),
        format!("{address}\"onfocus=\"document.title=1"),
    ]
}

/// A page with a row for each of `texts`, and all of them in every other place that takes text.
pub(super) fn page_of(texts: &[String]) -> String {
    let text = &texts.join(" ");
    let mut table = Table::new(text).highlight("instance", "evidence");
    table.columns(&["instance", "evidence", "url", text]).unwrap();
    texts.iter().for_each(|text| table.row(&[Cell::Text(text); 4]).unwrap());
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
    assert_eq!(tags(page_of(&hostile_texts("x"))), tags(page_of(&["plain".into()])));
    assert!(!page_of(&["a\u{202E}b\0".into()]).contains(['\u{202E}', '\0']));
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
