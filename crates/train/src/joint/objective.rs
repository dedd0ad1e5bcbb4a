//! The joint objective: one weighted loss over tags, scope and the labels of segments.

use std::ops::Range;

use anyhow::{Context, Result};
use candle_core::Tensor;
use radlabel_core::align::align;
use radlabel_core::crf::Chain;
use radlabel_core::tags::{self, TAGS};
use radlabel_core::words::{Word, words_in};
use radlabel_core::{Report, Segment, Span};
use radlabel_model::backend::{Activation, Backend, FullBackend};
use radlabel_model::batch::Batch;
use radlabel_model::card::Decoding;
use radlabel_model::classify::softmax_or_none;
use radlabel_model::kernels::rows::add_scaled;
use radlabel_model::matrix::{Matrix, end_to_end};
use radlabel_model::network::{Network, Reading};
use radlabel_model::tokenise::Tokeniser;
use rand::RngExt;

use super::data::{Data, Example};
use super::loss::{Target, cross_entropy, merge};
use super::report_loss::report_loss;
use super::{Scores, score};
use crate::backend::{Candle, Linear, Source};
use crate::config::{Config, TeacherForcing};
use crate::run::{Loss, Objective, Shard};
use crate::weights::{Model, TOKEN_HEAD, Weights};

pub struct Joint<'a> {
    /// Its card and tokeniser. The weights are the optimiser's.
    pub model: Model,
    pub tokeniser: Tokeniser,
    pub config: &'a Config,
    pub data: &'a Data,
}

pub struct Loaded {
    network: Network<Candle>,
    /// The head of the token-level loss.
    token_head: Option<Linear>,
}

/// A report of the shard, with its words and their rows among the shard's.
struct Item<'a> {
    example: &'a Example<'a>,
    words: &'a [Word<'a>],
    rows: Range<usize>,
}

impl Item<'_> {
    /// Spans as runs of words. A word that two of them cut in half goes to the first.
    fn runs(&self, spans: impl Iterator<Item = Span>) -> Vec<Range<usize>> {
        let clip = |taken: &mut usize, span| {
            let run = words_in(self.words, span);
            let start = run.start.max(*taken);
            *taken = run.end.max(start);
            Some(start..*taken)
        };
        spans.scan(0, clip).collect()
    }

    fn report(&self) -> &Report {
        &self.example.report
    }

    fn segment_runs(&self) -> Vec<Range<usize>> {
        self.runs(self.report().segments().iter().map(Segment::span))
    }
}

/// A segment to classify: its words among the shard's, and what it should say if that is known.
struct Question {
    words: Range<usize>,
    answer: Option<Segment>,
}

impl Objective for Joint<'_> {
    type Network = Loaded;

    fn load(&self, source: &Source) -> Result<Loaded> {
        let network = Network::load(source, &self.model.card)?;
        let token_head =
            || Candle::load_linear(source, TOKEN_HEAD, network.columns.labels, self.model.card.encoder.width);
        let token_head = (self.config.loss.token > 0.0 && network.columns.labels > 0).then(token_head).transpose()?;
        Ok(Loaded { network, token_head })
    }

    fn loss(&self, loaded: &Loaded, pass: &Candle, mut shard: Shard) -> Result<Loss> {
        let examples = shard.fill(|rng| self.data.draw(rng), |example| &example.report.text);
        let tokens = examples
            .iter()
            .map(|example| self.tokeniser.tokenise(&example.report.text))
            .collect::<Result<Vec<_>, _>>()?;
        let batch = Batch::all(&tokens, &self.model.card.encoder, usize::MAX).next().context("the batch is empty")?;
        let rows = end_to_end(tokens.iter().map(|tokens| tokens.words.len()));
        let items: Vec<_> = examples
            .iter()
            .zip(&tokens)
            .zip(rows)
            .map(|((example, t), rows)| Item { example, words: &t.words, rows })
            .collect();

        let network = &loaded.network;
        let reading = network.forward(pass, &batch)?;
        let (scores, chains) = (pass.read(&reading.scores)?, network.chains(pass, &self.model.card)?);
        let mut by_word = Matrix::zeros(scores.rows(), scores.width);
        let mut by_step = Matrix::zeros(network.columns.layers, TAGS.len().pow(2));
        let mut graphs = Vec::new();
        let mut value = items
            .iter()
            .map(|item| self.word_losses(item, network, &chains, &scores, [&mut by_word, &mut by_step]))
            .sum();
        if network.columns.labels > 0 {
            let questions: Vec<_> =
                items.iter().map(|item| self.questions(item, network, &chains[0], &scores, &mut shard)).collect();
            value +=
                self.classify(&items, &questions, (network, pass, &reading), &scores, &mut by_word, &mut graphs)?;
        }
        if let Some(head) = &loaded.token_head {
            let logits = pass.linear(&reading.vectors, head, Activation::None)?;
            let (loss, gradient) = self.token_loss(&items, &pass.read(&logits)?);
            value += loss;
            graphs.push(pass.pull(&logits, gradient)?);
        }
        graphs.push(pass.pull(&reading.scores, by_word)?);
        graphs.extend(network.transitions.as_ref().map(|steps| pass.pull(steps, by_step)).transpose()?);
        Ok(Loss { value, graph: Tensor::stack(&graphs, 0)?.sum_all()?, rows: batch.rows.iter().len() })
    }

    fn validate(&self, weights: &Weights) -> Result<(Scores, Option<f64>)> {
        let scores = score(&self.model.with_weights(weights).labeller()?, &self.data.validation())?;
        let goals = ["f1_segment", "f1_report", "f1_strict", "f1_status", "f1_lenient", "f1_exact"];
        let goal = match self.config.loss.segmentation {
            1.0 if !self.model.card.ontology.tags_entities() => scores.get("mr_at_b").copied(),
            // With no trained segmenter, the scores of the whole say nothing.
            0.0 => None,
            _ => Some(goals.iter().filter_map(|&goal| scores.get(goal)).sum()),
        };
        Ok((scores, goal.filter(|_| self.data.can_choose_step())))
    }
}

impl Joint<'_> {
    /// The losses of the scope and of the tags.
    fn word_losses(
        &self,
        item: &Item,
        network: &Network<Candle>,
        chains: &[Chain],
        scores: &Matrix,
        [by_word, by_step]: [&mut Matrix; 2],
    ) -> f32 {
        let (card, columns, report) = (&self.model.card, &network.columns, item.report());
        let kind = card.ontology.out_of_scope.iter().position(|kind| Some(kind) == report.out_of_scope.as_ref());
        let (scopes, mut by_scope) =
            (softmax_or_none(&columns.scope_logits(scores, item.rows.clone())), vec![0.0; columns.scopes().len()]);
        let mut total = cross_entropy(&scopes, kind.map_or(0, |kind| kind + 1), 1.0, &mut by_scope);
        for row in item.rows.clone() {
            add_scaled(&mut by_word.row_mut(row)[columns.scopes()], (item.rows.len() as f32).recip(), &by_scope);
        }
        if kind.is_some() || report.segments.is_none() && report.entities.is_none() {
            return total;
        }

        // Without a CRF the tags are trained one by one, even where decoding is constrained.
        let free = Chain::free(card.heads.tags);
        for (layer, chain) in chains.iter().enumerate() {
            let (runs, weight) = match card.ontology.entities.get(layer) {
                Some(term) => {
                    let entities = report.entities().iter().filter(|entity| entity.kind == term.name);
                    (item.runs(entities.map(|entity| entity.span())), item.example.absence[layer])
                }
                None => (item.segment_runs(), self.config.loss.segmentation),
            };
            let chain = if card.heads.decoding == Decoding::Crf { chain } else { &free };
            let path = card.heads.tags.encode(&runs, item.rows.len());
            let found = chain.loss(&columns.emissions(scores, item.rows.clone(), layer), &path);
            total += weight * found.loss;
            add_scaled(by_step.row_mut(layer), weight, found.transitions.as_flattened());
            for (row, gradient) in item.rows.clone().zip(&found.emissions) {
                add_scaled(&mut by_word.row_mut(row)[columns.tags(layer)], weight, gradient);
            }
        }
        total
    }

    /// The segments that the classifier sees: the reference ones under teacher forcing, and otherwise the predicted ones.
    fn questions(
        &self,
        item: &Item,
        network: &Network<Candle>,
        chain: &Chain,
        scores: &Matrix,
        shard: &mut Shard,
    ) -> Vec<Question> {
        let report = item.report();
        if report.out_of_scope.is_some() || item.rows.is_empty() {
            return Vec::new();
        }
        let path = chain.best_path(&network.columns.emissions(scores, item.rows.clone(), 0));
        let (predicted, reference) = (tags::decode(&path), item.segment_runs());
        let invalid = predicted.is_empty() || !self.model.card.heads.tags.is_valid(&path);
        let forced = match self.config.loss.teacher_forcing {
            TeacherForcing::Always => true,
            TeacherForcing::Invalid => invalid,
            TeacherForcing::InvalidDecay => invalid || shard.rng.random::<f64>() * self.data.epoch > shard.step as f64,
        };
        let question = |run: &Range<usize>, answer| Question {
            words: item.rows.start + run.start..item.rows.start + run.end,
            answer,
        };
        match &report.segments {
            None if predicted.is_empty() => vec![Question { words: item.rows.clone(), answer: None }],
            None => predicted.iter().map(|run| question(run, None)).collect(),
            Some(segments) if forced => {
                let whole = reference.iter().zip(segments).filter(|(run, _)| !run.is_empty());
                whole.map(|(run, segment)| question(run, Some(segment.clone()))).collect()
            }
            Some(segments) => {
                let answers = align(&predicted, &reference)
                    .into_iter()
                    .map(|aligned| merge(aligned.iter().map(|&i| &segments[i])));
                predicted.iter().zip(answers).map(|(run, answer)| question(run, Some(answer))).collect()
            }
        }
    }

    /// The losses of the segments' labels, and of the reports'.
    fn classify(
        &self,
        items: &[Item],
        questions: &[Vec<Question>],
        (network, pass, reading): (&Network<Candle>, &Candle, &Reading<Tensor>),
        scores: &Matrix,
        by_word: &mut Matrix,
        graphs: &mut Vec<Tensor>,
    ) -> Result<f32> {
        let (ontology, columns) = (&self.model.card.ontology, &network.columns);
        let runs: Vec<_> = questions.iter().flatten().map(|question| question.words.clone()).collect();
        if runs.is_empty() {
            return Ok(0.0);
        }
        let pooled = network.pooler.as_ref().map(|pooler| pooler.forward(pass, &reading.vectors, &runs)).transpose()?;
        let cells: Vec<_> =
            runs.iter().filter(|_| pooled.is_none()).flat_map(|run| columns.best_cells(scores, run.clone())).collect();
        let logits = match &pooled {
            Some(pooled) => pass.read(pooled)?,
            None => Matrix::new(columns.segment_width(), cells.iter().map(|&cell| scores.data[cell]).collect()),
        };

        let (mut total, mut gradient) = (0.0, Matrix::zeros(logits.rows(), logits.width));
        let weight = 1.0 - self.config.loss.segmentation;
        for ((item, questions), rows) in items.iter().zip(questions).zip(end_to_end(questions.iter().map(Vec::len))) {
            for (row, segment) in
                rows.clone().zip(questions).filter_map(|(row, question)| Some((row, question.answer.as_ref()?)))
            {
                let target = Target { segment, ontology, absence: item.example.absence };
                total += target.loss(logits.row(row), columns, weight, gradient.row_mut(row));
            }
            let share = if item.report().segments.is_some() { self.config.loss.report } else { 1.0 };
            if share > 0.0 {
                total += report_loss(
                    &logits,
                    rows,
                    &item.report().labels,
                    (columns, ontology),
                    weight * share,
                    &mut gradient,
                );
            }
        }
        cells.iter().zip(&gradient.data).for_each(|(&cell, slope)| by_word.data[cell] += slope);
        graphs.extend(pooled.map(|pooled| pass.pull(&pooled, gradient)).transpose()?);
        Ok(total)
    }

    /// Asks each word for its segment's labels. A segment counts the same however long it is.
    fn token_loss(&self, items: &[Item], logits: &Matrix) -> (f32, Matrix) {
        let (mut total, mut gradient) = (0.0, Matrix::zeros(logits.rows(), logits.width));
        for item in items {
            for (run, segment) in item.segment_runs().into_iter().zip(item.report().segments()) {
                let target = Target { segment, ontology: &self.model.card.ontology, absence: item.example.absence };
                let weight = self.config.loss.token / run.len() as f32;
                for row in run.map(|word| item.rows.start + word) {
                    total += target.label_loss(logits.row(row), weight, gradient.row_mut(row));
                }
            }
        }
        (total, gradient)
    }
}
