//! JSON that says what it is, and of which version: case files, progress and urgencies.

use radlabel_core::compare::Urgencies;
use radlabel_formats::Problem;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub trait Stored: Clone + Default + PartialEq + Serialize + DeserializeOwned + 'static {
    /// Such as "case file".
    const NAME: &str;
    const VERSION: u32;

    /// Checks what was read, and fills in what follows from it.
    fn settle(&mut self) -> Result<(), String> {
        Ok(())
    }

    /// Takes in what was kept earlier.
    fn take_in(&mut self, earlier: Self);

    fn write(&self) -> String {
        let file = File { format: format!("radlabel {}", Self::NAME), version: Self::VERSION, content: self };
        serde_json::to_string(&file).expect("what is stored is plain data")
    }

    /// An error is a sentence, which quotes no report.
    fn read(bytes: &[u8]) -> Result<Self, String> {
        let (name, bytes) = (Self::NAME, bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes));
        let damaged = |cause: &dyn std::fmt::Display| format!("The {name} is damaged: {cause}.");
        let marker = format!("\"radlabel {name}\"");
        if memchr::memmem::find(bytes, marker.as_bytes()).is_none() {
            return Err(format!("This is no {name} of radlabel."));
        }
        let Header { version } = serde_json::from_slice(bytes).map_err(|error| damaged(&Problem::from(error)))?;
        if version > Self::VERSION {
            return Err(format!("The {name} is of version {version}, which needs a newer radlabel."));
        }
        let mut file: File<Self> = serde_json::from_slice(bytes).map_err(|error| damaged(&Problem::from(error)))?;
        file.content.settle().map_err(|cause| damaged(&cause))?;
        Ok(file.content)
    }
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct File<Content> {
    format: String,
    version: u32,
    content: Content,
}

impl Stored for Urgencies {
    const NAME: &str = "list of urgencies";
    const VERSION: u32 = 1;

    fn take_in(&mut self, mut earlier: Self) {
        earlier.append(self);
        *self = earlier;
    }
}

#[cfg(test)]
mod tests {
    use radlabel_core::Urgency;

    use super::*;

    #[test]
    fn urgencies_of_version_one_are_read_and_newer_ones_refused() {
        let sample = r#"{"format":"radlabel list of urgencies","version":1,"content":{"hernia":"urgent"}}"#;
        let urgencies = Urgencies::read(sample.as_bytes()).unwrap();
        assert_eq!((urgencies["hernia"], urgencies.write().as_str()), (Urgency::Urgent, sample));
        assert!(Urgencies::read(sample.replace(":1,", ":2,").as_bytes()).unwrap_err().contains("newer"));
    }
}
