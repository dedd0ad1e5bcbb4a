//! A linear chain over tags: the best path, and the likelihood of a given one.

use crate::tags::{Scheme, TAGS, Tag};

const MOST: usize = TAGS.len();

/// One word's score for each tag. A scheme with fewer tags ignores the rest.
pub type TagScores = [f32; MOST];

/// The score of each step from one tag to the next. The text's two edges count as `Outside`.
#[derive(Clone, Debug)]
pub struct Chain {
    tags: usize,
    transitions: [TagScores; MOST],
}

/// The negative log-likelihood of a path, and its gradient.
pub struct PathLoss {
    pub loss: f32,
    pub emissions: Vec<TagScores>,
    /// From × to.
    pub transitions: [TagScores; MOST],
}

impl Chain {
    /// Any tag may follow any other, at no cost.
    pub fn free(scheme: Scheme) -> Self {
        Self { tags: scheme.tag_count(), transitions: [[0.0; MOST]; MOST] }
    }

    /// Only valid sequences, each step scored by `score(from, to)`.
    pub fn constrained(scheme: Scheme, score: impl Fn(usize, usize) -> f32) -> Self {
        let mut chain = Self::free(scheme);
        for (from, row) in chain.transitions.iter_mut().enumerate().take(chain.tags) {
            for (to, step) in row.iter_mut().enumerate().take(chain.tags) {
                *step = if scheme.allows(TAGS[from], TAGS[to]) { score(from, to) } else { f32::NEG_INFINITY };
            }
        }
        chain
    }

    /// The path with the highest score, by Viterbi's algorithm.
    pub fn best_path(&self, emissions: &[TagScores]) -> Vec<Tag> {
        let best_step = |scores: &TagScores, to: usize| {
            let steps = (0..self.tags).map(|from| (from, scores[from] + self.transitions[from][to]));
            steps.fold((0, f32::NEG_INFINITY), |best, step| if step.1 > best.1 { step } else { best })
        };
        let mut scores = [f32::NEG_INFINITY; MOST];
        scores[0] = 0.0;
        let mut sources = vec![[0u8; MOST]; emissions.len()];
        for (emission, source) in emissions.iter().zip(&mut sources) {
            // Only differences matter. Taking the maximum off keeps them exact however long the text is.
            let (before, top) = (scores, scores.into_iter().fold(f32::NEG_INFINITY, f32::max));
            for to in 0..self.tags {
                let (from, score) = best_step(&before, to);
                (source[to], scores[to]) = (from as u8, score - top + emission[to]);
            }
        }
        let mut tag = best_step(&scores, 0).0;
        let mut path = vec![Tag::Outside; emissions.len()];
        for (slot, source) in path.iter_mut().zip(&sources).rev() {
            (*slot, tag) = (TAGS[tag], source[tag].into());
        }
        path
    }

    fn path_score(&self, emissions: &[TagScores], path: &[Tag]) -> f64 {
        let emitted = emissions.iter().zip(path).map(|(scores, &tag)| scores[tag as usize]);
        emitted.chain(steps(path).map(|(from, to)| self.transitions[from][to])).map(f64::from).sum()
    }

    /// The forward-backward algorithm, on probabilities that are rescaled at each word.
    pub fn loss(&self, emissions: &[TagScores], path: &[Tag]) -> PathLoss {
        let tags = 0..self.tags;
        let exp = |scores: &TagScores| scores.map(|score| f64::from(score).exp());
        let step = self.transitions.each_ref().map(exp);
        let edge = [1.0, 0.0, 0.0, 0.0, 0.0];
        let emitted: Vec<_> = emissions.iter().map(exp).chain([edge]).collect();

        let (mut forward, mut scales) = (vec![edge], Vec::new());
        for (i, emission) in emitted.iter().enumerate() {
            let mut next = [0.0; MOST];
            for to in tags.clone() {
                next[to] = emission[to] * tags.clone().map(|from| forward[i][from] * step[from][to]).sum::<f64>();
            }
            let scale: f64 = next.iter().sum();
            forward.push(next.map(|p| p / scale));
            scales.push(scale);
        }

        let (mut by_word, mut by_step) = (vec![[0.0; MOST]; emitted.len()], [[0.0; MOST]; MOST]);
        let mut backward = edge;
        for (i, emission) in emitted.iter().enumerate().rev() {
            let after = std::mem::take(&mut backward);
            for (from, to) in tags.clone().flat_map(|from| tags.clone().map(move |to| (from, to))) {
                let onward = step[from][to] * emission[to] * after[to] / scales[i];
                backward[from] += onward;
                by_step[from][to] += (forward[i][from] * onward) as f32;
                by_word[i][to] += (forward[i][from] * onward) as f32;
            }
        }
        by_word.pop();
        by_word.iter_mut().zip(path).for_each(|(gradient, &tag)| gradient[tag as usize] -= 1.0);
        steps(path).for_each(|(from, to)| by_step[from][to] -= 1.0);
        let log_partition: f64 = scales.iter().map(|scale| scale.ln()).sum();
        PathLoss {
            loss: (log_partition - self.path_score(emissions, path)) as f32,
            emissions: by_word,
            transitions: by_step,
        }
    }
}

fn steps(path: &[Tag]) -> impl Iterator<Item = (usize, usize)> {
    let tags = path.iter().map(|&tag| tag as usize);
    [0].into_iter().chain(tags.clone()).zip(tags.chain([0]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn all_paths(scheme: Scheme, length: usize) -> Vec<Vec<Tag>> {
        let n = scheme.tag_count();
        let path = |code: usize| (0..length).map(|i| TAGS[code / n.pow(i as u32) % n]).collect::<Vec<_>>();
        (0..n.pow(length as u32)).map(path).filter(|path| scheme.is_valid(path)).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn viterbi_partition_and_gradient_match_brute_force(
            scheme in prop::sample::select(vec![Scheme::Bio, Scheme::Iobe, Scheme::Iobes]),
            emissions in prop::collection::vec(prop::array::uniform5(-3f32..3.0), 0..6),
            transitions in prop::array::uniform5(prop::array::uniform5(-2f32..2.0)),
        ) {
            let chain = Chain::constrained(scheme, |from, to| transitions[from][to]);
            let paths = all_paths(scheme, emissions.len());
            let score = |path: &[Tag]| chain.path_score(&emissions, path);
            let best = chain.best_path(&emissions);
            prop_assert!(scheme.is_valid(&best));
            prop_assert!(paths.iter().all(|path| score(path) <= score(&best) + 1e-4));

            let partition: f64 = paths.iter().map(|path| score(path).exp()).sum();
            let found = chain.loss(&emissions, &best);
            prop_assert!((f64::from(found.loss) - (partition.ln() - score(&best))).abs() < 1e-4);

            let (mut by_word, mut by_step) = (found.emissions, found.transitions);
            let weighted = paths.iter().map(|path| (path, (score(path).exp() / partition) as f32));
            for (path, weight) in weighted.chain([(&best, -1.0)]) {
                path.iter().enumerate().for_each(|(i, &tag)| by_word[i][tag as usize] -= weight);
                steps(path).for_each(|(from, to)| by_step[from][to] -= weight);
            }
            prop_assert!(by_word.iter().chain(&by_step).flatten().all(|rest| rest.abs() < 1e-4));
        }
    }
}
