//! The results as Markdown.

use std::collections::BTreeMap;

use super::plan::{Segmenter, System, Table};
use crate::joint::Scores;

pub fn markdown(plan: &[Table], results: &BTreeMap<System, Scores>) -> String {
    let mut lines = Vec::new();
    for Table { title, measures, rows } in plan {
        lines.push(format!(
            "### {title}\n\n| | {} |\n| --- |{}",
            measures.join(" | "),
            " ---: |".repeat(measures.len())
        ));
        for row in rows {
            // A report classifier has no segments to be judged on.
            let applies = |measure: &str| row.system.segmenter != Segmenter::Whole || measure == "f1_report";
            let cell = |measure: &&str| {
                results[&row.system]
                    .get(*measure)
                    .filter(|_| applies(measure))
                    .map_or(String::new(), |score| format!("{score:.3}"))
            };
            lines.push(format!("| {} | {} |", row.name, Vec::from_iter(measures.iter().map(cell)).join(" | ")));
        }
        lines.push(String::new());
    }
    lines.push("![Segment F1 and boundary match rate against the weight of segmentation](sweep.svg)\n".into());
    lines.join("\n")
}
