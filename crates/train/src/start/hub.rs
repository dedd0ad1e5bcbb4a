//! Downloads a checkpoint from Hugging Face, once. Only its name leaves the machine.

use std::path::PathBuf;
use std::{env, fs, io};

use anyhow::{Context, Result, bail};
use ureq::tls::{RootCerts, TlsConfig};

use crate::run::Run;

/// Of each group, the first file that the repository has. The last group may be missing.
const FILES: [&[&str]; 4] = [
    &["config.json"],
    &["model.safetensors", "pytorch_model.bin"],
    &["tokenizer.json", "vocab.txt"],
    &["tokenizer_config.json"],
];

/// Whether this could be `owner/model` or `owner/model@revision`, rather than a mistyped path.
pub fn is_name(from: &str) -> bool {
    let plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@".contains(c))
    };
    !from.ends_with(".gguf") && from.split_once('/').is_some_and(|(owner, model)| plain(owner) && plain(model))
}

pub fn fetch(from: &str, run: &mut Run) -> Result<PathBuf> {
    let (name, revision) = from.split_once('@').unwrap_or((from, "main"));
    let folder = dirs::cache_dir().context("this user has no cache folder")?.join("radlabel").join(name).join(revision);
    if folder.is_dir() {
        return Ok(folder);
    }
    run.stage(&format!("Downloading {name}"))?;
    let parent = folder.parent().context("the cache folder has no parent")?;
    fs::create_dir_all(parent)?;
    let partial = tempfile::tempdir_in(parent)?;
    let endpoint = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let agent = ureq::Agent::config_builder().tls_config(tls).build().new_agent();
    'groups: for (index, group) in FILES.into_iter().enumerate() {
        for file in group {
            match agent.get(format!("{endpoint}/{name}/resolve/{revision}/{file}")).call() {
                Ok(response) => {
                    io::copy(
                        &mut response.into_body().into_reader(),
                        &mut fs::File::create(partial.path().join(file))?,
                    )?;
                    continue 'groups;
                }
                Err(ureq::Error::StatusCode(401 | 403 | 404)) => {}
                Err(error) => return Err(error).with_context(|| format!("cannot download {file} of {name}")),
            }
        }
        if index + 1 < FILES.len() {
            bail!("{from} is no file or folder, and Hugging Face has no public model of that name with a {}", group[0]);
        }
    }
    fs::rename(partial.path(), &folder)?;
    Ok(folder)
}

#[test]
fn paths_are_not_taken_for_names() {
    assert!(is_name("google-bert/bert-base-cased@main"));
    assert!(["models/ours.gguf", "../bert", "/a/b", "bert", "a/b/c", "a/.."].iter().all(|from| !is_name(from)));
}
