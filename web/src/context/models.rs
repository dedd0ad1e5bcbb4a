//! The models that are open, each in its workers.

use std::rc::Rc;

use radlabel_core::{Ontology, Report};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;
use yew::prelude::*;

use super::{ProviderProps, use_notices};
use crate::host::{ModelHandle, host, settled, strings};
use crate::wording::sentence;

#[derive(Clone, PartialEq)]
pub enum Source {
    Chest,
    Spanish,
    File(File),
}

impl Source {
    pub fn title(&self) -> String {
        match self {
            Self::Chest => "Chest X-ray, English".to_owned(),
            Self::Spanish => "Entities, Spanish".to_owned(),
            Self::File(file) => file.name(),
        }
    }
}

pub struct Model {
    pub source: Source,
    /// Such as "chest-1a2b3c4d".
    pub version: Rc<str>,
    pub ontology: Rc<Ontology>,
    handle: ModelHandle,
    on_backend: Callback<String>,
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.handle.close();
    }
}

impl Model {
    async fn open(source: Source, on_backend: Callback<String>) -> Result<Self, String> {
        let argument = match &source {
            Source::Chest => "chest".into(),
            Source::Spanish => "es-entities".into(),
            Source::File(file) => JsValue::from(file),
        };
        let handle: ModelHandle = settled(host().open_model(&argument)).await?.unchecked_into();
        let ontology = serde_wasm_bindgen::from_value(handle.ontology()).map_err(|error| error.to_string())?;
        on_backend.emit(handle.backend());
        Ok(Self { source, version: handle.version().into(), ontology: Rc::new(ontology), handle, on_backend })
    }

    /// Labels one text at once, on a worker that batches do not use.
    pub async fn label(&self, text: &str) -> Result<Report, String> {
        parse(&self.ask(&[text], false).await?.concat())
    }

    /// Labels many texts on all workers. To show progress, call it with a few hundred at a time.
    pub async fn label_batch(&self, texts: &[&str]) -> Result<Vec<Report>, String> {
        self.ask(texts, true).await?.iter().map(|json| parse(json)).collect()
    }

    pub fn workers(&self) -> usize {
        self.handle.workers()
    }

    async fn ask(&self, texts: &[&str], batch: bool) -> Result<Vec<String>, String> {
        let answer = settled(self.handle.label(texts.iter().copied().map(JsValue::from).collect(), batch)).await;
        self.on_backend.emit(self.handle.backend());
        answer.map(strings).map_err(|error| sentence(&error))
    }
}

fn parse(json: &str) -> Result<Report, String> {
    serde_json::from_str(json).map_err(|_| "The model's answer could not be read.".to_owned())
}

#[derive(Clone, Default, PartialEq)]
pub struct Models {
    /// Those that have been opened, the most recently chosen last.
    pub open: Vec<Rc<Model>>,
    pub loading: Option<Source>,
    /// The back end that last ran: "cpu" or "webgpu".
    pub backend: String,
    pub choose: Callback<Source>,
}

impl Models {
    /// The model that the user chose. There is none until the first has loaded.
    pub fn current(&self) -> Option<Rc<Model>> {
        self.open.last().cloned()
    }

    /// The most recently chosen model that gives findings, for views that make no sense of entities.
    pub fn of_findings(&self) -> Option<Rc<Model>> {
        self.open.iter().rfind(|model| !model.ontology.tags_entities()).cloned()
    }
}

pub enum Step {
    Loading(Source),
    Opened(Rc<Model>),
    Failed(Source),
    Backend(String),
}

impl Reducible for Models {
    type Action = Step;

    fn reduce(self: Rc<Self>, step: Step) -> Rc<Self> {
        let mut models = (*self).clone();
        match step {
            Step::Loading(source) => models.loading = Some(source),
            Step::Backend(backend) if backend == self.backend => return self,
            Step::Backend(backend) => models.backend = backend,
            Step::Failed(source) => drop(models.loading.take_if(|loading| *loading == source)),
            Step::Opened(model) => {
                // The user may have chosen another model while this one loaded.
                let wanted = models.loading.take_if(|loading| *loading == model.source).is_some();
                let is_namesake = |other: &Rc<Model>| other.source.title() == model.source.title();
                // A model that was chosen twice as it loaded arrives twice, and the second must not move the first.
                if !wanted && models.open.iter().any(is_namesake) {
                    return self;
                }
                models.open.retain(|other| !is_namesake(other));
                models.open.insert(if wanted { models.open.len() } else { 0 }, model);
            }
        }
        Rc::new(models)
    }
}

#[hook]
pub fn use_models() -> Models {
    use_context().expect("the shell provides the models")
}

#[component]
pub fn ModelsProvider(props: &ProviderProps) -> Html {
    let (models, notices) = (use_reducer(Models::default), use_notices());
    let dispatcher = models.dispatcher();
    let choose = use_callback(models.open.clone(), move |source: Source, open| {
        dispatcher.dispatch(Step::Loading(source.clone()));
        if let Some(model) = open.iter().find(|model| model.source == source) {
            return dispatcher.dispatch(Step::Opened(model.clone()));
        }
        let (dispatcher, notices, backends) = (dispatcher.clone(), notices.clone(), dispatcher.clone());
        let on_backend = Callback::from(move |backend| backends.dispatch(Step::Backend(backend)));
        spawn_local(async move {
            match Model::open(source.clone(), on_backend).await {
                Ok(model) => dispatcher.dispatch(Step::Opened(Rc::new(model))),
                Err(error) => {
                    notices.error(format!("The model “{}” was not opened. {}", source.title(), sentence(&error)));
                    dispatcher.dispatch(Step::Failed(source));
                }
            }
        });
    });
    let first = choose.clone();
    use_effect_with((), move |()| first.emit(Source::Chest));
    let context = Models { choose, ..(*models).clone() };
    html! { <ContextProvider<Models> {context}>{ props.children.clone() }</ContextProvider<Models>> }
}

/// A report with the ontology of the model that labelled it, or why there is none.
pub type Labelled = Result<(Rc<Report>, Rc<Ontology>), String>;

/// Labels a text whenever it changes. Until the answer comes it gives the one before, and it skips texts that were
/// replaced while the model was busy.
#[hook]
pub fn use_labelled(model: Option<Rc<Model>>, text: AttrValue) -> Option<Labelled> {
    let answer = use_state(|| None);
    let (next, busy) = (use_mut_ref(|| None), use_mut_ref(|| false));
    let setter = answer.setter();
    use_effect_with((model, text), move |(model, text)| {
        *next.borrow_mut() = model.clone().zip(Some(text.clone()));
        if !busy.replace(true) {
            spawn_local(async move {
                while let Some((model, text)) = next.take() {
                    let report = model.label(&text).await;
                    setter.set(Some(report.map(|report| (Rc::new(report), model.ontology.clone()))));
                }
                busy.replace(false);
            });
        }
    });
    (*answer).clone()
}
