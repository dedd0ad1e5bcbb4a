//! Seeded changes to training reports that keep their labels right.

mod phrases;
mod recombine;
mod splice;
mod surface;
mod swap;
#[cfg(test)]
mod tests;

use radlabel_core::{Ontology, Report};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use self::phrases::Phrases;
use self::recombine::Pool;
pub use self::splice::cut;
use self::surface::TellingWords;
use crate::config::Augmentation;

pub struct Augmenter {
    pub reports: Vec<Report>,
    ontology: Ontology,
    chances: Augmentation,
    pool: Pool,
    telling: TellingWords,
}

impl Augmenter {
    /// With `chest_phrases`, sentences are also built from the built-in terms for the chest findings.
    pub fn new(reports: Vec<Report>, ontology: &Ontology, chances: &Augmentation, chest_phrases: bool) -> Self {
        let phrases = chest_phrases.then(|| Phrases::chest(ontology)).flatten();
        let (pool, telling) = (Pool::new(&reports, ontology, phrases), TellingWords::new(&reports));
        Self { reports, ontology: ontology.clone(), chances: chances.clone(), pool, telling }
    }

    /// There must be a report to draw.
    pub fn draw(&self, rng: &mut ChaCha8Rng) -> Report {
        let mut report = self.reports.choose(rng).expect("there are reports").clone();
        if rng.random_bool(self.chances.recombine) {
            report = self.pool.recombine(report, rng);
        }
        if rng.random_bool(self.chances.swap) {
            report = swap::sides_and_sizes(report, rng);
        }
        if rng.random_bool(self.chances.noise) {
            report = surface::noise(report, &self.telling, rng);
        }
        if rng.random_bool(self.chances.layout) {
            report = surface::layout(report, rng);
        }
        self.ontology.roll_up(&mut report);
        report
    }
}
