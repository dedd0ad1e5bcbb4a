//! A corpus check for people to read. What needs mending comes last, where it stays on the screen.

use radlabel_core::corpus::FindingCounts;

use super::{Check, Labelling, Source};
use crate::listing::{Listing, one_line};
use crate::messages::counted;

/// JSON has them all.
const SHOWN_SOURCES: usize = 3;

pub fn check(check: &Check) -> Listing {
    let (mut listing, coverage) = (Listing::default(), &check.coverage);
    let findings = coverage.findings.iter().map(|(name, &FindingCounts { present, uncertain, absent, resolved })| {
        (name, [present, uncertain, absent, resolved].map(|count| count.to_string()).into())
    });
    listing.table(&["Finding", "present", "uncertain", "absent", "resolved"], findings);
    listing.counts(["Note", "segments"], &coverage.notes);
    listing.counts(["Attribute", "segments"], &coverage.attributes);
    listing.counts(["Type", "entities"], &coverage.entity_types);
    listing.counts(["Label without a segment", "reports"], &coverage.report_labels);
    listing.counts(["Out of scope", "reports"], &coverage.out_of_scope);

    listing.list("Reports with the same words", check.duplicates.iter().map(|group| sources(group)));
    listing.list("Reports with the same id", check.repeated_ids.iter().map(|group| sources(group)));
    let conflict = |ways: &Vec<Labelling>| ways.iter().map(labelling).collect::<Vec<_>>().join("\nor ");
    listing.list("Sentences that are labelled in several ways", check.conflicts.iter().map(conflict));
    if let Some(shared) = &check.against {
        listing.list("Test reports that stand whole in the corpus", shared.seen_reports.iter().map(source));
        listing.paragraph(shared.overlap.to_string());
    }
    listing.list("Faults", check.faults.iter().cloned());

    let spans = if coverage.entity_types.is_empty() {
        (coverage.segments, "segments")
    } else {
        (coverage.entities, "entities")
    };
    let duplicates = check.duplicates.iter().map(|group| group.len() - 1).sum();
    let [reports, faults, duplicates, conflicts] = [
        (coverage.reports, "report"),
        (check.faults.len(), "fault"),
        (duplicates, "duplicate"),
        (check.conflicts.len(), "conflict"),
    ]
    .map(|(count, noun)| counted(count as u64, noun));
    listing.paragraph(format!(
        "{}: {reports} ({}: {}); {faults}, {duplicates}, {conflicts}",
        check.ontology, spans.1, spans.0
    ));
    listing
}

fn source(Source { place, id }: &Source) -> String {
    format!("{place} ({})", one_line(id))
}

fn sources(group: &[Source]) -> String {
    let more = (group.len() > SHOWN_SOURCES).then(|| format!("and {} more", group.len() - SHOWN_SOURCES));
    group.iter().take(SHOWN_SOURCES).map(source).chain(more).collect::<Vec<_>>().join("; ")
}

fn labelling(Labelling { tags, marked, reports }: &Labelling) -> String {
    let shown = marked.as_deref().map_or_else(|| format!("{{{}}}", tags.join("} {")), one_line);
    format!("{shown}\n     {}", sources(reports))
}
