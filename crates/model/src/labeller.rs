//! The engine: tokenise, encode, segment, pool, classify.

use std::ops::Range;

use radlabel_core::crf::Chain;
use radlabel_core::report::MAX_REPORT_BYTES;
use radlabel_core::words::{span_of, words_in};
use radlabel_core::{Entity, Ontology, Report, Segment, Span, tags};

use crate::backend::FullBackend;
use crate::batch::Batch;
use crate::classify::{classify, out_of_scope};
use crate::file::ModelFile;
use crate::int8::Int8;
use crate::matrix::{Matrix, end_to_end};
use crate::network::{Network, Reading};
use crate::tokenise::{Tokeniser, Tokens};
use crate::{Card, Error, Result};

/// Enough rows to repay fetching the weights, and few enough that the activations stay in the processor's cache.
const BATCH_ROWS: usize = 128;
/// Texts are tokenised and scored this many bytes at a time, so that memory does not grow with their number.
const GROUP_BYTES: usize = 1 << 14;

/// Labels reports with one model. A report's result depends on nothing but its text.
pub struct Labeller<B: FullBackend = Int8> {
    card: Card,
    version: String,
    tokeniser: Tokeniser,
    network: Network<B>,
    chains: Vec<Chain>,
    backend: B,
}

impl Labeller {
    /// Loads a model file, such as one from `radlabel train`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_file(&ModelFile::parse(bytes)?)
    }

    pub fn from_file(file: &ModelFile) -> Result<Self> {
        if file.card.ontology.check().is_err() {
            return Err(Error::EncoderOnly);
        }
        let version = format!("{}-{:08x}", file.card.ontology.name, file.checksum);
        Ok(Self { version, ..Self::new(Int8, file, file.card.clone(), &file.tokeniser)? })
    }

    /// The shipped model for English chest X-ray reports.
    #[cfg(feature = "chest")]
    pub fn chest() -> Result<Self> {
        Self::from_bytes(radlabel_chest::MODEL)
    }

    /// The shipped model for entities in Spanish reports.
    #[cfg(feature = "es-entities")]
    pub fn spanish() -> Result<Self> {
        Self::from_bytes(radlabel_es_entities::MODEL)
    }
}

impl<B: FullBackend> Labeller<B> {
    /// A labeller on any back end.
    pub fn new(backend: B, weights: &B::Source<'_>, card: Card, tokeniser: &str) -> Result<Self> {
        let network = Network::load(weights, &card)?;
        let (chains, tokeniser) = (network.chains(&backend, &card)?, Tokeniser::new(tokeniser, &card.encoder)?);
        Ok(Self { version: card.ontology.name.clone(), card, tokeniser, network, chains, backend })
    }

    pub fn card(&self) -> &Card {
        &self.card
    }

    pub fn ontology(&self) -> &Ontology {
        &self.card.ontology
    }

    /// The ontology's name and the file's checksum, such as `chest-1a2b3c4d`.
    pub fn version(&self) -> &str {
        &self.version
    }

    pub fn label(&self, text: &str) -> Result<Report> {
        Ok(self.label_batch(&[text])?.swap_remove(0))
    }

    /// Gives the same as [`Self::label`] on each text, somewhat faster.
    pub fn label_batch(&self, texts: &[&str]) -> Result<Vec<Report>> {
        let mut reports = Vec::with_capacity(texts.len());
        let mut rest = texts;
        while !rest.is_empty() {
            let fitting = end_to_end(rest.iter().map(|text| text.len())).take_while(|bytes| bytes.end <= GROUP_BYTES);
            let group;
            (group, rest) = rest.split_at(fitting.count().max(1));
            let tokens = self.tokenise(group)?;
            reports.extend(self.decode(group, &tokens, self.read(&tokens)?, None)?);
        }
        Ok(reports)
    }

    /// Labels with the encoder's layers run elsewhere, such as on a GPU. `layers` is given about `rows` embedded rows at
    /// a time, with the lengths of their windows. The model must have a single encoder.
    pub async fn label_through(
        &self,
        texts: &[&str],
        rows: usize,
        mut layers: impl AsyncFnMut(Matrix, &[usize]) -> Result<Matrix>,
    ) -> Result<Vec<Report>> {
        let ([tagger], backend) = (&self.network.taggers[..], &self.backend) else {
            return Err(Error::Backend("a model with an encoder for each type runs only on the CPU".into()));
        };
        let tokens = self.tokenise(texts)?;
        let mut all = Reading { scores: Matrix::default(), vectors: Matrix::default() };
        for batch in Batch::all(&tokens, &self.card.encoder, rows) {
            let encoded = layers(backend.read(&tagger.encoder.embed(backend, &batch)?)?, &batch.lengths).await?;
            self.keep(&tagger.read_encoded(backend, &backend.write(encoded)?, &batch)?, &mut all)?;
        }
        self.decode(texts, &tokens, all, None)
    }

    /// Classifies segments that were found some other way. They must be in order and must not overlap.
    pub fn label_segments(&self, text: &str, segments: &[Span]) -> Result<Report> {
        let tokens = self.tokenise(&[text])?;
        Ok(self.decode(&[text], &tokens, self.read(&tokens)?, Some(segments))?.swap_remove(0))
    }

    fn tokenise<'a>(&self, texts: &[&'a str]) -> Result<Vec<Tokens<'a>>> {
        if let Some(long) = texts.iter().find(|text| text.len() > MAX_REPORT_BYTES) {
            return Err(Error::TooLong(long.len()));
        }
        texts.iter().map(|text| self.tokeniser.tokenise(text)).collect()
    }

    fn read(&self, tokens: &[Tokens]) -> Result<Reading<Matrix>> {
        let mut all = Reading { scores: Matrix::default(), vectors: Matrix::default() };
        for batch in Batch::all(tokens, &self.card.encoder, BATCH_ROWS) {
            self.keep(&self.network.forward(&self.backend, &batch)?, &mut all)?;
        }
        Ok(all)
    }

    fn keep(&self, batch: &Reading<B::Tensor>, all: &mut Reading<Matrix>) -> Result<()> {
        all.scores.append(&self.backend.read(&batch.scores)?);
        if self.network.pooler.is_some() {
            all.vectors.append(&self.backend.read(&batch.vectors)?);
        }
        Ok(())
    }

    fn decode(
        &self,
        texts: &[&str],
        tokens: &[Tokens],
        reading: Reading<Matrix>,
        given: Option<&[Span]>,
    ) -> Result<Vec<Report>> {
        let (ontology, columns, scores) = (self.ontology(), &self.network.columns, &reading.scores);
        let vectors = self.network.pooler.is_some().then(|| self.backend.write(reading.vectors)).transpose()?;
        let mut reports = Vec::with_capacity(texts.len());
        for ((text, Tokens { words, .. }), rows) in
            texts.iter().zip(tokens).zip(end_to_end(tokens.iter().map(|t| t.words.len())))
        {
            let runs = |layer: usize| {
                tags::decode(&self.chains[layer].best_path(&columns.emissions(scores, rows.clone(), layer)))
            };
            let mut report = Report { text: (*text).to_owned(), ..Report::default() };
            if ontology.tags_entities() {
                let entities = report.entities.insert(Vec::new());
                for (layer, term) in ontology.entities.iter().enumerate() {
                    for Span { start, end } in runs(layer).iter().map(|run| span_of(words, run)) {
                        entities.push(Entity { start, end, kind: term.name.clone(), text: String::new() });
                    }
                }
            } else {
                let runs = if let Some(spans) = given {
                    spans.iter().map(|&span| words_in(words, span)).filter(|run| !run.is_empty()).collect()
                } else {
                    report.out_of_scope = out_of_scope(&columns.scope_logits(scores, rows.clone()), &self.card);
                    if report.out_of_scope.is_some() { Vec::new() } else { runs(0) }
                };
                let in_group: Vec<_> = runs.iter().map(|run| rows.start + run.start..rows.start + run.end).collect();
                let logits = self.pool(scores, vectors.as_ref(), &in_group)?;
                let segment = |(index, run)| {
                    let Span { start, end } = span_of(words, run);
                    Segment { start, end, ..classify(logits.row(index), columns, &self.card) }
                };
                report.segments = Some(runs.iter().enumerate().map(segment).collect());
            }
            ontology.roll_up(&mut report);
            reports.push(report);
        }
        Ok(reports)
    }

    /// Segments × their columns.
    fn pool(&self, scores: &Matrix, vectors: Option<&B::Tensor>, segments: &[Range<usize>]) -> Result<Matrix> {
        let columns = &self.network.columns;
        match self.network.pooler.as_ref().zip(vectors) {
            Some((pooler, vectors)) if !segments.is_empty() => {
                self.backend.read(&pooler.forward(&self.backend, vectors, segments)?)
            }
            _ => {
                let cells = segments.iter().flat_map(|run| columns.best_cells(scores, run.clone()));
                Ok(Matrix::new(columns.segment_width(), cells.map(|cell| scores.data[cell]).collect()))
            }
        }
    }
}
