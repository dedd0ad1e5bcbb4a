//! `--model`: a shipped model by its name, or a model file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use radlabel_model::{Labeller, shipped};

#[derive(clap::Args)]
pub struct ModelArg {
    /// chest, es-entities, or a file from `radlabel train`
    #[arg(short, long, default_value = "chest", value_name = "NAME|PATH", value_hint = ValueHint::FilePath)]
    pub model: PathBuf,
}

impl ModelArg {
    pub fn load(&self) -> Result<Labeller> {
        load(&self.model)
    }
}

pub fn load(model: &Path) -> Result<Labeller> {
    let name = model.display();
    let labeller = match model.to_str().and_then(shipped) {
        Some(bytes) => Labeller::from_bytes(bytes),
        None => {
            let hint = || format!("--model takes chest, es-entities or a model file, and {name} cannot be read");
            Labeller::from_bytes(&read(model).with_context(hint)?)
        }
    };
    labeller.with_context(|| name.to_string())
}

/// Looks at the file's start first, so that an archive given by mistake is not read whole.
fn read(path: &Path) -> Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(4).read_to_end(&mut bytes)?;
    ensure!(bytes == b"GGUF", radlabel_model::Error::NotAModel);
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
