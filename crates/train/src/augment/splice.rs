//! Cuts and joins labelled text, and moves the labels with it.

use radlabel_core::{Offsets, Report, Span};

/// Unlabelled text to splice in.
pub fn plain(text: impl Into<String>) -> Report {
    Report { text: text.into(), ..Report::default() }
}

/// Moves every segment and entity to where `place` says, and drops those that it gives no room.
fn relocate(report: &mut Report, place: impl Fn(Span) -> Option<Span>) {
    let moved = |start: &mut usize, end: &mut usize| {
        let span = place(Span::new(*start, *end)).unwrap_or_default();
        (*start, *end) = (span.start, span.end);
        !span.is_empty()
    };
    report.segments.iter_mut().for_each(|segments| segments.retain_mut(|s| moved(&mut s.start, &mut s.end)));
    report.entities.iter_mut().for_each(|entities| entities.retain_mut(|e| moved(&mut e.start, &mut e.end)));
}

pub fn contains(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// A part of a report, with the labels that lie within it.
pub fn cut(report: &Report, part: Span) -> Report {
    let text = Offsets::new(&report.text).slice(part);
    let mut piece = Report { segments: report.segments.clone(), entities: report.entities.clone(), ..plain(text) };
    relocate(&mut piece, |span| {
        contains(part, span).then(|| Span::new(span.start - part.start, span.end - part.start))
    });
    piece
}

/// Replaces each span, which must be in order, with its piece. Labels stretch over a plain piece. A labelled piece
/// replaces the labels within its span.
pub fn splice(mut report: Report, edits: Vec<(Span, Report)>) -> Report {
    let (offsets, mut text, mut moves, mut pieces) =
        (Offsets::new(&report.text), String::new(), Vec::new(), Vec::new());
    let (mut read, mut written) = (0, 0);
    for (span, mut piece) in edits {
        text.extend([offsets.slice(Span::new(read, span.start)), &piece.text]);
        let start = written + span.start - read;
        (read, written) = (span.end, start + piece.text.chars().count());
        moves.push((span, Span::new(start, written), piece.segments.is_some() || piece.entities.is_some()));
        relocate(&mut piece, |span| Some(Span::new(start + span.start, start + span.end)));
        pieces.push(piece);
    }
    text.push_str(offsets.slice(Span::new(read, usize::MAX)));
    report.text = text;

    let shift = |at: usize, passed: usize| {
        moves[..passed].last().map_or(at, |(old, new, _)| new.end + at.saturating_sub(old.end))
    };
    relocate(&mut report, |span| {
        // Text inserted at a span's edge stays outside it.
        let start = shift(span.start, moves.partition_point(|(old, ..)| old.end <= span.start));
        let end = shift(span.end, moves.partition_point(|(old, ..)| old.start < span.end));
        moves.iter().all(|&(old, _, labelled)| !(labelled && contains(old, span))).then_some(Span::new(start, end))
    });
    for piece in pieces {
        if let Some(segments) = piece.segments {
            report.segments.get_or_insert_default().extend(segments);
        }
        if let Some(entities) = piece.entities {
            report.entities.get_or_insert_default().extend(entities);
        }
    }
    report.segments.iter_mut().for_each(|segments| segments.sort_by_key(|segment| segment.start));
    report
}

pub fn join(pieces: impl IntoIterator<Item = Report>) -> Report {
    splice(Report::default(), pieces.into_iter().map(|piece| (Span::default(), piece)).collect())
}
