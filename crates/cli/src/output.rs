//! Files that take their name only once they are whole, and never an input's.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use radlabel_formats::ReadOptions;
use same_file::{Handle, is_same_file};

use crate::folders::{STANDARD_INPUT, has_extension, holds_reports};

const PARTIAL: &str = "partial";
pub const CHECKPOINT: &str = "resume";

/// Whether this is one of the files that a run keeps beside its output.
pub fn is_unfinished(path: &Path) -> bool {
    has_extension(path, PARTIAL) || has_extension(path, CHECKPOINT)
}

/// Writes a file whole or not at all, or standard output if there is no path. It refuses to replace one of `inputs`.
pub fn write_atomically(
    path: Option<&Path>,
    inputs: &[PathBuf],
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    if let Some(path) = path {
        refuse_inputs(path, inputs, &ReadOptions::default())?;
    }
    let mut output = Output::create(path)?;
    write(&mut output)?;
    output.commit()
}

/// Fails if writing `path` would replace a file that is read, under any of its names.
pub fn refuse_inputs(path: &Path, inputs: &[PathBuf], options: &ReadOptions) -> Result<()> {
    for written in [path.to_owned(), path.with_added_extension(PARTIAL), path.with_added_extension(CHECKPOINT)] {
        let Some(real) = written.canonicalize().ok().filter(|real| real.is_file()) else { continue };
        let is_read_in = |folder: &Path| {
            let is_read = |path: &Path| holds_reports(path, options) || has_extension(path, "ann");
            // A link in the folder may lead anywhere, so only a walk can tell.
            let mut entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter().flatten();
            let length = real.metadata().map(|file| file.len()).ok();
            entries.any(|entry| {
                let is_alike = entry.file_type().is_file() && entry.metadata().map(|file| file.len()).ok() == length;
                is_alike && is_same_file(entry.path(), &real).unwrap_or(false) && is_read(entry.path())
            })
        };
        let is_input = |input: &PathBuf| match input {
            _ if input == STANDARD_INPUT => {
                Handle::stdin().ok().is_some_and(|h| Handle::from_path(&real).ok() == Some(h))
            }
            _ if input.is_dir() => is_read_in(input),
            _ => {
                let is_pair = has_extension(input, "ann") || has_extension(input, "txt");
                let halves = ["txt", "ann"].into_iter().filter(|_| is_pair).map(|half| input.with_extension(half));
                halves.chain([input.clone()]).any(|file| file.is_file() && is_same_file(file, &real).unwrap_or(false))
            }
        };
        ensure!(!inputs.iter().any(is_input), "{} is an input, and is never overwritten", written.display());
    }
    Ok(())
}

/// Standard output, a device or pipe, or a file that is written as `NAME.partial` and then renamed.
pub struct Output {
    writer: BufWriter<Box<dyn Write>>,
    name: String,
    partial: Option<Partial>,
}

struct Partial {
    file: File,
    path: PathBuf,
    target: PathBuf,
    /// It stays if the run fails, because it has been renamed or a later run can go on with it.
    is_kept: bool,
}

impl Drop for Partial {
    fn drop(&mut self) {
        if !self.is_kept {
            _ = fs::remove_file(&self.path);
        }
    }
}

impl Output {
    pub fn create(path: Option<&Path>) -> Result<Self> {
        Self::keeping(path, 0)
    }

    /// Keeps this many bytes of what an earlier run left.
    pub fn keeping(path: Option<&Path>, bytes: u64) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != "-") else {
            return Ok(Self::new(io::stdout(), "standard output".to_owned(), None));
        };
        let name = path.display().to_string();
        let open = || {
            if is_stream(path) {
                return Ok(Self::new(File::options().write(true).open(path)?, name.clone(), None));
            }
            let partial = Partial::open(path, bytes)?;
            anyhow::Ok(Self::new(partial.file.try_clone()?, name.clone(), Some(partial)))
        };
        open().with_context(|| format!("cannot write {name}"))
    }

    fn new(writer: impl Write + 'static, name: String, partial: Option<Partial>) -> Self {
        Self { writer: BufWriter::with_capacity(1 << 16, Box::new(writer)), name, partial }
    }

    /// Puts all that was written on the disk, to stay there if the run fails, and returns its length.
    pub fn keep(&mut self) -> io::Result<u64> {
        self.flush()?;
        let Some(partial) = &mut self.partial else { return Ok(0) };
        partial.file.sync_data()?;
        partial.is_kept = true;
        Ok(partial.file.metadata()?.len())
    }

    /// Forgets what has not been passed on yet.
    pub fn discard(&mut self) {
        _ = std::mem::replace(&mut self.writer, BufWriter::new(Box::new(io::sink()))).into_parts();
    }

    pub fn commit(mut self) -> Result<()> {
        self.flush()?;
        let Some(partial) = &mut self.partial else { return Ok(()) };
        let rename = partial.file.sync_data().and_then(|()| fs::rename(&partial.path, &partial.target));
        partial.is_kept |= rename.is_ok();
        Ok(rename.map_err(|error| self.named(error))?)
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
    }
}

/// A device or a pipe, which renaming would destroy.
pub fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name));
    is_descriptor || path.metadata().is_ok_and(|file| !file.is_file())
}

impl Partial {
    fn open(path: &Path, bytes: u64) -> Result<Self> {
        // A link stays a link, and the file behind it is replaced.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let (path, earlier) = (target.with_added_extension(PARTIAL), target.metadata().ok());
        ensure!(!earlier.as_ref().is_some_and(|file| file.permissions().readonly()), "the file is read-only");
        ensure!(!path.is_symlink(), "{} is in the way", path.display());
        let mut file = File::options().create(true).write(true).truncate(false).open(&path)?;
        // Some network file systems have no locks, which is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another run is writing it");
        }
        ensure!(file.metadata()?.len() >= bytes, "{} is shorter than it was; run without --resume", path.display());
        file.set_len(bytes)?;
        io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
        if let Some(earlier) = earlier {
            file.set_permissions(earlier.permissions())?;
        }
        Ok(Self { file, path, target, is_kept: bytes > 0 })
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.named(error))
    }
}
