//! The sweep of the loss weight as an SVG plot.

use std::collections::BTreeMap;

use super::plan::{SWEEP, System, weighted};
use crate::joint::Scores;

pub fn sweep(results: &BTreeMap<System, Scores>) -> String {
    let (x, y) = (|weight: f32| 50.0 + 400.0 * weight, |score: f64| 270.0 - 250.0 * score);
    let mut parts = vec![r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned()];
    for score in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let y = y(score);
        parts.push(format!(
            r##"<path d="M50 {y}H450" stroke="#ddd"/><text x="42" y="{y}" dy="4" text-anchor="end">{score}</text>"##
        ));
    }
    parts.extend(
        SWEEP.map(|weight| format!(r#"<text x="{:.0}" y="288" text-anchor="middle">{weight}</text>"#, x(weight))),
    );
    parts.push(r#"<text x="250" y="310" text-anchor="middle">Weight of segmentation</text>"#.into());
    for (measure, title, colour, dashes, key) in
        [("f1_segment", "Segment F1", "#0b5cad", "none", 30), ("mr_at_b", "MR@B", "#b45309", "6 3", 50)]
    {
        let score = |weight| results[&weighted(weight)].get(measure).copied().unwrap_or_default();
        let points = SWEEP.map(|weight| format!("{:.0},{:.1}", x(weight), y(score(weight)))).join(" ");
        parts.push(format!(r#"<path d="M{points}M460 {key}h24" fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"/>"#));
        parts.push(format!(r#"<text x="490" y="{key}" dy="4">{title}</text>"#));
    }
    let opening = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 580 320" width="580" font-family="sans-serif" font-size="13">"#;
    format!("{opening}\n{}\n</svg>\n", parts.join("\n"))
}
