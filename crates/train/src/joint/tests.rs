//! The whole trainer, on tiny random networks.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use candle_core::Device;
use radlabel_core::{Status, markup};
use radlabel_model::matrix::Matrix;
use rand::RngExt;
use tempfile::TempDir;

use super::*;
use crate::backend::Gradients;
use crate::run::{Event, gradients};
use crate::start::tests::{checkpoint, furthest};
use crate::weights::{Weights, generator};

const CHEST: [&str; 4] = [
    "findings: {no air.|-pneumothorax} {big heart.|cardiomegaly @large}",
    "{left fluid,|pleural_effusion @left} {no gas.|-pneumothorax} {ap.|other}",
    "{air.|pneumothorax} {no fluid.|-pleural_effusion}",
    "{maybe fluid.|?pleural_effusion} {all is well, and this goes on for longer than one window of the encoder holds.|normal}",
];
const SPANISH: [&str; 2] =
    ["[sin|Negation] [gas|Finding].", "[[rd|Abbreviation] alto|Anatomical_Entity] con [gas|Finding]"];

/// Between them, every option.
const OPTIONS: [&str; 8] = [
    "loss = { report = 0.5, token = 0.5 }",
    "heads = { tags = 'bio', segmenter = 'linear', decoding = 'free', pooling = 'mean' }",
    "heads = { tags = 'iobe', segmenter = 'lstm', decoding = 'constrained', pooling = 'mean_sqrt' }",
    "heads.pooling = 'max'\nloss.teacher_forcing = 'invalid'",
    "heads.pooling = 'attention'\nencoder.pieces = 'separate'",
    "heads.pooling = 'lstm'\nloss.teacher_forcing = 'invalid_decay'",
    "heads = { pooling = 'bilstm', skip = false }",
    "ontology = 'es-entities'\nheads.encoder_per_type = true",
];

fn config(start: &TempDir, settings: &str) -> Config {
    let base = "encoder.trigrams = 64\nheads.lstm_width = 32\naugmentation = { recombine = 0.0, swap = 0.0, layout = 0.0, noise = 0.0 }
        training = { batch_words = 60, precision = 'f32', encoder_rate = 3e-3, head_rate = 2e-2, embedding_rate = 1e-2 }";
    let config = Config { from: start.path().to_string_lossy().into_owned(), ..Config::default() };
    config.with(base).unwrap().with(settings).unwrap()
}

fn reports(ontology: &Ontology) -> Result<Vec<Report>> {
    let marked: &[_] = if ontology.tags_entities() { &SPANISH } else { &CHEST };
    Ok(marked.iter().map(|text| markup::parse(text, ontology)).collect::<Result<_, _>>()?)
}

/// Gives `check` the first weights, and a way to the loss and gradients of the first step.
fn at_first_step(settings: &str, check: impl Fn(&Weights, &dyn Fn(&Weights, &Engine) -> (f32, Gradients))) {
    let start = checkpoint("bert");
    let config = config(&start, settings);
    let ontology = config.ontology(None).unwrap();
    let data = Data::new(reports(&ontology).unwrap(), "none", &ontology, &config).unwrap();
    let mut model = Start::Pretrained(start.path().into()).into_model(&config, &[], "").unwrap();
    fit_heads(&mut model, ontology, config.heads.clone().unwrap());
    let joint = prepare(&mut model, &config, &data).unwrap();
    check(&model.weights, &|weights, engine| {
        let (loss, gradients, _) = gradients(&joint, weights, engine, &config.training, 1).unwrap();
        (loss, gradients)
    });
}

fn dense(gradients: &Gradients, name: &str, like: &Matrix) -> Vec<f32> {
    let mut values = vec![0.0; like.data.len()];
    for (&start, run) in gradients.0.get(name).into_iter().flatten() {
        values[start..][..run.len()].copy_from_slice(run);
    }
    values
}

#[test]
fn every_parameter_gets_a_gradient_and_fused_and_composed_ops_give_the_same() {
    for settings in OPTIONS {
        at_first_step(settings, |weights, step| {
            let [(loss, fused), (other_loss, composed)] =
                [Engine::reference(), Engine::composed()].map(|engine| step(weights, &engine));
            assert!((loss - other_loss).abs() < 1e-3, "{settings}");
            for (name, matrix) in weights {
                let [fused, composed] = [&fused, &composed].map(|gradients| dense(gradients, name, matrix));
                // A softmax is the same whatever is added to all its logits.
                assert!(
                    fused.iter().any(|&slope| slope != 0.0) || name == "pooler.attention.bias",
                    "{settings}: {name}"
                );
                assert!(furthest(&fused, &composed) < 1e-3, "{settings}: {name}");
            }
        });
    }
}

#[test]
fn gradients_match_finite_differences() {
    // Smooth losses only: a maximum or a predicted boundary would jump.
    for settings in
        ["heads.pooling = 'bilstm'\nloss.token = 0.5", "heads.pooling = 'attention'", "ontology = 'es-entities'"]
    {
        at_first_step(settings, |weights, step| {
            let (gradients, mut rng) = (step(weights, &Engine::reference()).1, generator(1, "directions"));
            for (name, matrix) in weights {
                let direction: Vec<_> = matrix.data.iter().map(|_| rng.random_range(-2e-3..2e-3)).collect();
                let [after, before] = [1.0, -1.0].map(|sign| {
                    let moved = matrix.data.iter().zip(&direction).map(|(weight, step)| weight + sign * step).collect();
                    let mut weights = weights.clone();
                    weights.insert(name.clone(), Arc::new(Matrix::new(matrix.width, moved)));
                    step(&weights, &Engine::reference()).0
                });
                let expected: f32 = dense(&gradients, name, matrix)
                    .iter()
                    .zip(&direction)
                    .map(|(slope, step)| 2.0 * slope * step)
                    .sum();
                assert!(
                    (after - before - expected).abs() < 1e-5 + 0.02 * expected.abs(),
                    "{name}: {} for {expected}",
                    after - before
                );
            }
        });
    }
}

fn run(
    config: &Config,
    read: impl FnOnce(&Ontology) -> Result<Vec<Report>>,
    output: &Path,
    stop_at: usize,
) -> Result<Labeller> {
    let observe = &mut |event: Event| match event {
        Event::Step { step, .. } if step == stop_at => anyhow::bail!("stopped"),
        _ => Ok(()),
    };
    train(config, read, &mut Run { output, device: Device::Cpu, observe })?;
    Ok(Labeller::from_bytes(&fs::read(output)?)?)
}

#[test]
fn every_option_learns_its_reports_and_runs_quantised() {
    let start = checkpoint("bert");
    for settings in OPTIONS {
        let config = config(&start, settings).with("training = { steps = 200, dropout = 0.0 }").unwrap();
        let labeller = run(&config, reports, &start.path().join("out.gguf"), 0).unwrap();
        let reports = reports(labeller.ontology()).unwrap();
        for (reference, predicted) in reports.iter().zip(predict(&labeller, &reports).unwrap()) {
            let tags = |report: &Report| {
                Vec::from_iter(report.segments().iter().map(|s| (s.span(), markup::tags(s, labeller.ontology()))))
            };
            assert_eq!((tags(&predicted), predicted.entities()), (tags(reference), reference.entities()), "{settings}");
        }
    }
}

#[test]
fn a_run_that_was_stopped_ends_with_the_same_file() {
    let start = checkpoint("bert");
    let config =
        config(&start, "training = { steps = 30, validate_every = 10, batch_words = 600 }\naugmentation.noise = 1.0");
    let [whole, stopped] = ["whole.gguf", "stopped.gguf"].map(|name| start.path().join(name));
    run(&config, reports, &whole, 0).unwrap();
    assert!(run(&config, reports, &stopped, 25).is_err() && !stopped.exists());
    let other = run(&config.with("training.seed = 2").unwrap(), reports, &stopped, 0);
    assert!(format!("{:#}", other.err().unwrap()).contains("other data or settings"));
    // Step 5 would stop it again if it began anew.
    run(&config, reports, &stopped, 5).unwrap();
    assert!(fs::read(&whole).unwrap() == fs::read(&stopped).unwrap());
    assert!(!stopped.with_added_extension("checkpoint").exists());
}

#[test]
fn a_loss_that_is_not_finite_stops_the_run_and_spares_the_model_and_checkpoint() {
    let start = checkpoint("bert");
    let output = start.path().join("out.gguf");
    fs::write(&output, "the old model").unwrap();
    let config = config(&start, "training = { steps = 30, validate_every = 1, head_rate = 1e30 }");
    assert!(run(&config, reports, &output, 0).err().unwrap().to_string().contains("not finite"));
    assert_eq!(fs::read(&output).unwrap(), b"the old model");
    assert!(output.with_added_extension("checkpoint").exists());
}

#[test]
fn report_level_labels_alone_teach_a_finding() {
    let start = checkpoint("bert");
    let with_coded = |ontology: &Ontology| {
        let coded = Report { text: "crooked back.".into(), labels: vec!["scoliosis".into()], ..Report::default() };
        Ok([reports(ontology)?, vec![coded]].concat())
    };
    let labeller = run(&config(&start, "training.steps = 200"), with_coded, &start.path().join("out.gguf"), 0).unwrap();
    assert_eq!(labeller.label("crooked back.").unwrap().labels, ["scoliosis"]);
}

#[test]
fn a_new_ontology_keeps_what_the_model_knows_of_shared_labels() {
    let mut model = Model::from_bytes(radlabel_model::shipped("chest").unwrap()).unwrap();
    let ontology = Ontology::from_toml(
        "name = 'ours'\n[[findings]]\nname = 'wug'\n[[findings]]\nname = 'pneumothorax'\n[[notes]]\nname = 'normal'",
    );
    let heads = model.card.heads.clone();
    fit_heads(&mut model, ontology.unwrap(), heads);
    let report = model.labeller().unwrap().label("Possible left pneumothorax. Lungs are clear.").unwrap();
    assert_eq!(report.labels, ["normal", "pneumothorax"]);
    assert_eq!(
        (report.status("pneumothorax"), report.segments()[0].side),
        (Some(Status::Uncertain), Some(radlabel_core::Side::Left))
    );
}

#[test]
fn the_shipped_models_fit_their_presets() {
    for name in ["chest", "es-entities"] {
        let model = Model::from_bytes(radlabel_model::shipped(name).unwrap()).unwrap();
        assert_eq!(Config::load(name).unwrap().encoder.conflict(&model.card.encoder), None, "{name}");
    }
}

#[test]
fn the_shipped_models_agree_with_their_f32_reference() {
    for name in ["chest", "es-entities"] {
        let model = Model::from_bytes(radlabel_model::shipped(name).unwrap()).unwrap();
        let mut reports = corpus::built_in(name);
        reports.retain(|report| corpus::is_validation(&report.text));
        assert!(agreement(&model, &model.labeller().unwrap(), &reports).unwrap() >= 0.99, "{name}");
    }
}

#[test]
fn pretraining_lowers_perplexity_and_gives_a_start() {
    let start = checkpoint("bert");
    let (encoder, mut stages) = (start.path().join("encoder.gguf"), Vec::new());
    let mut texts: Vec<_> =
        (0..100).map(|i| format!("no air, no fluid. {}", ".,".repeat(i % 10) + &":,".repeat(i / 10))).collect();
    texts.push("NO AIR,  no fluid.".into());
    let observe = &mut |event: Event| {
        if let Event::Stage(stage) = event {
            stages.push(stage.to_owned());
        }
        Ok(())
    };
    let config = config(&start, "training.steps = 100");
    let outcome =
        crate::pretrain::pretrain(&config, &texts, &mut Run { output: &encoder, device: Device::Cpu, observe })
            .unwrap();
    assert!(outcome.after["perplexity"] < outcome.before.unwrap()["perplexity"] / 2.0);
    assert!(stages[0].ends_with(", 1 repeated or empty"), "{stages:?}");
    assert!(matches!(Labeller::from_bytes(&fs::read(&encoder).unwrap()), Err(radlabel_model::Error::EncoderOnly)));
    let config = Config { from: encoder.to_string_lossy().into_owned(), ..config };
    let reshaped = run(&config.with("encoder.trigrams = 32").unwrap(), reports, &start.path().join("out.gguf"), 0);
    assert!(reshaped.err().unwrap().to_string().starts_with("`trigrams` in [encoder] does not fit"));
    let labeller = run(&config, reports, &start.path().join("out.gguf"), 0).unwrap();
    assert_eq!(labeller.label("air. no fluid.").unwrap().status("pneumothorax"), Some(Status::Present));
}

#[test]
fn the_experiments_fill_every_table_and_go_on_where_they_were_stopped() {
    let (start, ontology) = (checkpoint("bert"), Ontology::chest());
    let config = config(&start, "training.steps = 2");
    // Pre-training holds some reports out, so it needs more than a handful.
    let varied = |i: usize| markup::parse(&format!("{} {}", ".,".repeat(i / 4), CHEST[i % 4]), ontology).unwrap();
    let data: Vec<_> = (0..40).map(varied).collect();
    let experiment = |folder: &str, most_steps: usize| {
        let (output, mut steps) = (start.path().join(folder), 0);
        let observe = &mut |event: Event| {
            steps += usize::from(matches!(event, Event::Step { .. }));
            if steps > most_steps { Err(anyhow::anyhow!("stopped")) } else { Ok(()) }
        };
        let run = &mut Run { output: &output, device: Device::Cpu, observe };
        crate::experiments::experiments(&config, ontology.clone(), data.clone(), data[..4].to_vec(), run)?;
        anyhow::Ok((fs::read_to_string(output.join("tables.md"))?, steps))
    };
    let (tables, steps) = experiment("whole", usize::MAX).unwrap();
    let has_score = |row: &&str| row.split('|').skip(2).any(|cell| cell.trim().parse::<f64>().is_ok());
    assert_eq!(tables.lines().filter(has_score).count(), 35, "{tables}");
    assert!(fs::read_to_string(start.path().join("whole/sweep.svg")).unwrap().starts_with("<svg"));
    assert!(experiment("stopped", 20).is_err());
    assert_eq!(experiment("stopped", usize::MAX).unwrap(), (tables, steps - 20));
}
