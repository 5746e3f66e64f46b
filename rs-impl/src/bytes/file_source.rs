use std::{
    fs::File,
    io::{self, Read},
    path::PathBuf,
};

use bytes::Bytes;
use rs_api::BoxPublisher;

use super::{CHUNK, file_error::cannot};
use crate::{Source, SourceDef, blueprint::Plan};

/// In chunks. Enough for the disk and the stream to work side by side.
const READ_AHEAD: usize = 4;

impl Source<Bytes> {
    /// Emits a file in chunks of up to 64 KiB. Each run opens it anew, reads it on Tokio's blocking
    /// pool, up to four chunks ahead, and closes it however the stream ends.
    ///
    /// - **Emits** when a chunk has been read. No chunk is empty.
    /// - **Completes** at the end of the file.
    /// - **Fails** if the file cannot be opened or read, with an [`io::Error`] that names the path.
    ///   Its kind is that of the original, which is its `source`.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("names.txt");
    /// std::fs::write(&path, "Ada\nGrace\n")?;
    /// assert_eq!(Source::file(&path).lines().run_collect::<Vec<_>>().await?, ["Ada", "Grace"]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("FileIO", "fromPath"))]
    pub fn file(path: impl Into<PathBuf>) -> Source<Bytes, Plan<PathBuf, BoxPublisher<Bytes>>> {
        Source::from_def(Plan(path.into(), |path, scope| {
            let chunks = Source::unfold_resource(
                || match File::open(&path) {
                    Ok(file) => Ok((file, path)),
                    Err(error) => Err(cannot("open", &path, error)),
                },
                |(file, path)| read_chunk(file).map_err(|error| cannot("read", path, error)),
                |_| Ok(()),
            );
            let scope = scope.with(|settings| settings.buffer = settings.buffer.min(READ_AHEAD));
            (BoxPublisher::new(chunks.def.build(&scope).0), ())
        }))
    }
}

/// One read, so that what a pipe has is emitted without waiting for more.
fn read_chunk(file: &mut File) -> io::Result<Option<Bytes>> {
    let mut chunk = vec![0; CHUNK];
    let len = loop {
        match file.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => break result?,
        }
    };
    chunk.truncate(len);
    Ok((len > 0).then(|| chunk.into_boxed_slice().into()))
}
