//! Turns spans, which may nest or cross, into the tree that HTML needs.

use radlabel_core::Span;

#[derive(Debug, PartialEq)]
pub enum Node {
    Text(Span),
    /// The span with this index, or one part of it if it crosses the end of another. `last` is set on its last part.
    Marked {
        index: usize,
        last: bool,
        children: Vec<Node>,
    },
}

/// The spans must be in order of their starts, the longer first.
pub fn nest(length: usize, spans: &[Span]) -> Vec<Node> {
    let mut edges: Vec<usize> = spans.iter().flat_map(|span| [span.start, span.end]).chain([0, length]).collect();
    edges.sort_unstable();
    edges.dedup();
    let (mut top, mut open) = (Vec::new(), Vec::<(usize, Vec<Node>)>::new());
    let mut unopened = (0..spans.len()).filter(|&index| !spans[index].is_empty()).peekable();
    for (i, &edge) in edges.iter().enumerate() {
        let mut crossing = Vec::new();
        while open.iter().any(|&(index, _)| spans[index].end <= edge)
            && let Some((index, children)) = open.pop()
        {
            let last = spans[index].end <= edge;
            crossing.extend((!last).then_some(index));
            open.last_mut().map_or(&mut top, |parent| &mut parent.1).push(Node::Marked { index, last, children });
        }
        let starting = std::iter::from_fn(|| unopened.next_if(|&index| spans[index].start <= edge));
        open.extend(crossing.into_iter().rev().chain(starting).map(|index| (index, Vec::new())));
        if let Some(&next) = edges.get(i + 1) {
            open.last_mut().map_or(&mut top, |parent| &mut parent.1).push(Node::Text(Span::new(edge, next)));
        }
    }
    top
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(nodes: &[Node]) -> String {
        let draw = |node: &Node| match node {
            Node::Text(span) => "abcdef"[span.start..span.end].to_owned(),
            Node::Marked { index, last, children } => {
                format!("{index}({}){}", drawn(children), if *last { "" } else { "+" })
            }
        };
        nodes.iter().map(draw).collect()
    }

    #[test]
    fn spans_follow_nest_and_cross() {
        let nested =
            |spans: &[(usize, usize)]| drawn(&nest(6, &Vec::from_iter(spans.iter().map(|s| Span::new(s.0, s.1)))));
        assert_eq!(nested(&[]), "abcdef");
        assert_eq!(nested(&[(0, 2), (2, 3), (4, 6)]), "0(ab)1(c)d2(ef)");
        assert_eq!(nested(&[(1, 5), (1, 2), (4, 5)]), "a0(1(b)cd2(e))f");
        assert_eq!(nested(&[(0, 3), (2, 5)]), "0(ab1(c)+)1(de)f");
    }
}
