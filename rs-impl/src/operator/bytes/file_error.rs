use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use rs_api::Error;

/// Still an `io::Error` of the same kind, whose source is the original. `action` is a verb.
pub fn cannot(action: &'static str, path: &Path, cause: io::Error) -> Error {
    io::Error::new(cause.kind(), FileError { action, path: path.to_owned(), cause }).into()
}

#[derive(Debug)]
struct FileError {
    action: &'static str,
    path: PathBuf,
    cause: io::Error,
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot {} {}: {}", self.action, self.path.display(), self.cause)
    }
}

impl std::error::Error for FileError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.cause)
    }
}
