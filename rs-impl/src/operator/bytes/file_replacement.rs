//! Replaces a file in one step, by a rename, so that it is always either the old or the whole new.

use std::{
    fs::{File, Metadata},
    io, iter,
    path::{self, Path, PathBuf},
};

use rs_api::Error;
use tempfile::{NamedTempFile, TempPath};

use super::file_error::cannot;

/// What looks like a regular file in these is a setting or an open descriptor, as is `/dev/stdout`
/// when it is redirected. A rename would fail, or take the file from those who have it open.
const KERNEL_FOLDERS: [&str; 3] = ["/dev/fd", "/proc", "/sys"];

/// Whether `path` leads to an ordinary file.
pub fn is_replaceable(path: &Path) -> bool {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    path.is_file()
        && !iter::successors(path::absolute(path).ok(), follow)
            .filter_map(|step| step.parent()?.canonicalize().ok())
            .any(|folder| KERNEL_FOLDERS.iter().any(|kernel| folder.starts_with(kernel)))
}

/// A temporary file beside the one that it is to replace. A drop deletes it.
pub struct Replacement {
    temporary: TempPath,
    original: PathBuf,
}

impl Replacement {
    /// Also returns the temporary file, open for writing.
    pub fn begin(path: &Path) -> Result<(File, Self), Error> {
        // A rename would not ask whether the file may be written.
        let inspect = || Ok((File::options().write(true).open(path)?, path.canonicalize()?));
        let (old, original) = inspect().map_err(|error| cannot("open", path, error))?;
        let create = || {
            let new = NamedTempFile::new_in(original.parent().unwrap_or(&original))?;
            copy_access(&old.metadata()?, new.as_file())?;
            Ok(new.into_parts())
        };
        let (file, temporary) =
            create().map_err(|error| cannot("create a temporary file beside", &original, error))?;
        Ok((file, Self { temporary, original }))
    }

    pub fn commit(self, file: &File) -> Result<(), Error> {
        let Self { temporary, original } = self;
        // Or a crash, or an error that only the disk reports, could lose the old and the new.
        file.sync_all().map_err(|error| cannot("write", &original, error))?;
        temporary.persist(&original).map_err(|failure| cannot("replace", &original, failure.error))
    }
}

fn copy_access(old: &Metadata, new: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Any member may keep the group, and only root may keep another's ownership.
        _ = fchown(new, None, Some(old.gid()));
        _ = fchown(new, Some(old.uid()), None);
    }
    new.set_permissions(old.permissions())
}
