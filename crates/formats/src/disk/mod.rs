//! What the command line and the trainer both do with a file system. The page has none.

mod output;

use std::fs;
use std::path::Path;

use radlabel_core::Ontology;

pub use self::output::{Output, PARTIAL, is_stream, write_whole};
use crate::{Error, Place, Problem};

/// A built-in ontology by its name, or a TOML file.
pub fn read_ontology(path: &Path) -> Result<Ontology, Error> {
    let name = path.to_string_lossy();
    if let Some(built_in) = Ontology::named(&name) {
        return Ok(built_in.clone());
    }
    let fault = |cause: String| Error::of_file(Place::new(&name, None), Problem::Invalid(cause));
    let source = fs::read_to_string(path).map_err(|error| {
        fault(format!("an ontology is chest, es-entities or a TOML file, and this cannot be read: {error}"))
    })?;
    Ontology::from_toml(&source).map_err(|error| fault(error.to_string()))
}
