//! Comparisons for people to read.

use radlabel_core::compare::{Comparison, Counts, Summary};

use crate::listing::{Listing, one_line};
use crate::messages::counted;
use crate::partners::Partners;

pub fn pair(id: &str, comparison: &Comparison) -> String {
    let mut lines = vec![format!("{}: {}", one_line(id), comparison.verdict())];
    for one in &comparison.discrepancies {
        lines.push(format!("  {}  {}", if one.major { "MAJOR" } else { "minor" }, one.sentence));
        let quotes = [("draft", one.point.draft.quote()), ("final", one.point.reference.quote())];
        let quotes = quotes.into_iter().filter(|(_, quote)| !quote.is_empty());
        lines.extend(quotes.map(|(name, quote)| format!("         {name}: {quote}")));
    }
    lines.join("\n")
}

fn header(by: &str) -> [&str; 10] {
    [by, "pairs", "differ", "major", "false", "missed", "side", "size", "certainty", "change"]
}

pub fn summary(summary: &Summary, partners: &Partners) -> Listing {
    let (mut listing, all) = (Listing::default(), &summary.all);
    let mut opening = format!("{} compared", counted(all.pairs as u64, "pair"));
    if all.not_compared > 0 {
        opening += &format!(", and {} not, as a text is empty or out of scope", all.not_compared);
    }
    listing.paragraph(format!("{opening}. {}", partners.source()));
    let figures = |counts: &Counts| {
        let figures = [counts.pairs, counts.with_discrepancy, counts.with_major].into_iter().chain(counts.kinds);
        Vec::from_iter(figures.map(|count| count.to_string()))
    };
    let findings = summary.findings().into_iter().filter(|(_, counts)| counts.discrepancies() > 0);
    let findings = findings.map(|(name, counts)| (partners.ontology.title(name), figures(counts)));
    listing.table(&header("By finding"), findings.chain([("All", figures(all))]));
    for (column, values) in &summary.groups {
        let name = |value: &str| if value.is_empty() { "(none)".to_owned() } else { one_line(value) };
        let rows = values.iter().map(|(value, counts)| (name(value), figures(counts)));
        listing.table(&header(&format!("By {column}")), rows);
    }
    listing.paragraph("`differ` and `major` count pairs. The last six columns count discrepancies.");
    listing
}
