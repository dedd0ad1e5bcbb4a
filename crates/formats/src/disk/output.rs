//! Files that take their name only once they are whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Error, Result, Write};
use std::path::{Path, PathBuf};

/// The extension that is added to a file's name while it is written.
pub const PARTIAL: &str = "partial";

/// Replaces `path` only once all the bytes are on the disk.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut output = Output::create(Some(path))?;
    output.write_all(bytes)?;
    output.commit()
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
            Ok(Self::new(partial.file.try_clone()?, name.clone(), Some(partial)))
        };
        open().map_err(|error| named(&name, error))
    }

    fn new(writer: impl Write + 'static, name: String, partial: Option<Partial>) -> Self {
        Self { writer: BufWriter::with_capacity(1 << 16, Box::new(writer)), name, partial }
    }

    /// Puts all that was written on the disk, to stay there if the run fails, and returns its length.
    pub fn keep(&mut self) -> Result<u64> {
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
        rename.map_err(|error| named(&self.name, error))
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
        if earlier.as_ref().is_some_and(|file| file.permissions().readonly()) {
            return Err(Error::other("the file is read-only"));
        }
        if path.is_symlink() {
            return Err(Error::other(format!("{} is in the way", path.display())));
        }
        let mut file = File::options().create(true).write(true).truncate(false).open(&path)?;
        // Some network file systems have no locks, which is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::other("another run is writing it"));
        }
        if file.metadata()?.len() < bytes {
            return Err(Error::other(format!("{} is shorter than it was; run without --resume", path.display())));
        }
        file.set_len(bytes)?;
        io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
        if let Some(earlier) = earlier {
            file.set_permissions(earlier.permissions())?;
        }
        Ok(Self { file, path, target, is_kept: bytes > 0 })
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.writer.write(bytes).map_err(|error| named(&self.name, error))
    }

    fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(|error| named(&self.name, error))
    }
}

fn named(name: &str, error: Error) -> Error {
    Error::new(error.kind(), format!("cannot write {name}: {error}"))
}
