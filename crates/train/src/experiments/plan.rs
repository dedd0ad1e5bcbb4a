//! Which systems each table compares.

/// What a model is given as one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Segmented,
    /// A report with only its report-level labels.
    Report,
    /// A segment with no text around it.
    Segment,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Recipe {
    /// TOML, laid over the base config.
    pub settings: String,
    pub unit: Unit,
    /// Whether masked language modelling on the training reports comes first.
    pub pretrained: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Segmenter {
    Reference,
    Whole,
    Sentences,
    Model(Recipe),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Classifier {
    /// The segmenter's own labels stand.
    Same,
    Model(Recipe),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct System {
    pub segmenter: Segmenter,
    pub classifier: Classifier,
}

pub struct Row {
    pub name: String,
    pub system: System,
}

pub struct Table {
    pub title: &'static str,
    pub measures: &'static [&'static str],
    pub rows: Vec<Row>,
}

pub const SWEEP: [f32; 5] = [0.05, 0.25, 0.5, 0.75, 0.95];

fn recipe(settings: &str) -> Recipe {
    Recipe { settings: settings.to_owned(), unit: Unit::Segmented, pretrained: false }
}

fn segmenter(tags: &str, head: &str, decoding: &str) -> Recipe {
    recipe(&format!(
        "heads = {{ tags = '{tags}', segmenter = '{head}', decoding = '{decoding}' }}\nloss.segmentation = 1.0"
    ))
}

fn classifier(pooling: &str, unit: Unit) -> Classifier {
    let settings = format!(
        "heads = {{ segmenter = 'linear', pooling = '{pooling}' }}\nloss = {{ segmentation = 0.0, teacher_forcing = 'always' }}"
    );
    Classifier::Model(Recipe { unit, ..recipe(&settings) })
}

fn alone(recipe: Recipe) -> System {
    System { segmenter: Segmenter::Model(recipe), classifier: Classifier::Same }
}

/// The joint model with this weight on segmentation.
pub fn weighted(weight: f32) -> System {
    alone(recipe(&format!("loss.segmentation = {weight}")))
}

pub fn tables() -> Vec<Table> {
    let row = |name: &str, system| Row { name: name.to_owned(), system };
    let joint = |name: &str, settings: &str| row(name, alone(recipe(settings)));
    let parts = |name: &str, segmenter, classifier| row(name, System { segmenter, classifier });
    let tagger = |name: &str, tags, head, decoding| row(name, alone(segmenter(tags, head, decoding)));
    let best_segmenter = || Segmenter::Model(segmenter("iobes", "lstm", "crf"));
    let all = &["windiff", "mr_at_b", "f1_segment", "f1_report", "f1_strict"];

    let segmentation = vec![
        parts("Sentence splitter", Segmenter::Sentences, Classifier::Same),
        tagger("BIO, linear", "bio", "linear", "free"),
        row("BIO, linear, pre-trained", alone(Recipe { pretrained: true, ..segmenter("bio", "linear", "free") })),
        tagger("IOBE, linear", "iobe", "linear", "free"),
        tagger("IOBES, linear", "iobes", "linear", "free"),
        tagger("IOBES, LSTM", "iobes", "lstm", "free"),
        tagger("IOBES, LSTM, constrained", "iobes", "lstm", "constrained"),
        tagger("IOBES, LSTM, CRF", "iobes", "lstm", "crf"),
        tagger("IOBES, BiLSTM, CRF", "iobes", "bilstm", "crf"),
    ];
    let poolers = ["mean", "mean_sqrt", "max", "attention", "lstm", "bilstm", "label_max"];
    let mut classification =
        vec![parts("Single segments, max", Segmenter::Reference, classifier("max", Unit::Segment))];
    classification.extend(poolers.map(|pooling| {
        parts(&format!("Pooled, {pooling}"), Segmenter::Reference, classifier(pooling, Unit::Segmented))
    }));
    let systems = vec![
        parts("Report classifier, max", Segmenter::Whole, classifier("max", Unit::Report)),
        parts("Pipeline, single segments", best_segmenter(), classifier("max", Unit::Segment)),
        parts("Pipeline, pooled", best_segmenter(), classifier("bilstm", Unit::Segmented)),
        joint("Joint", ""),
        joint("Joint, with the report-level loss", "loss.report = 0.3"),
        joint("Joint, with the token-level loss", "loss.token = 0.5"),
        joint("Joint, per-label maximum", "heads = { pooling = 'label_max', skip = true }"),
    ];
    let forcing =
        ["always", "invalid", "invalid_decay"].map(|when| joint(when, &format!("loss.teacher_forcing = '{when}'")));
    let sweep = SWEEP.map(|weight| row(&weight.to_string(), weighted(weight)));
    let seeds = [1, 2, 3].map(|seed| joint(&format!("Seed {seed}"), &format!("training.seed = {seed}")));
    vec![
        Table { title: "Segmentation alone", measures: &all[..2], rows: segmentation },
        Table { title: "Classification of the reference segments", measures: &all[2..4], rows: classification },
        Table { title: "Whole systems", measures: all, rows: systems },
        Table { title: "Teacher forcing", measures: all, rows: forcing.into() },
        Table { title: "The weight of segmentation in the loss", measures: all, rows: sweep.into() },
        Table { title: "The joint model over seeds", measures: all, rows: seeds.into() },
    ]
}
