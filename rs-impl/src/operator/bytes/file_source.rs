//! One read is under way while the block before it is emitted.

use std::{
    fs::File,
    io::{self, Read},
    iter,
    path::{Path, PathBuf},
    pin::Pin,
    sync::Arc,
    thread,
};

use bytes::Bytes;
use rs_api::{Error, Subscriber};
use tokio::{sync::oneshot, task::spawn_blocking};

use super::{CHUNK, file_error::cannot};
use crate::{
    Source,
    blueprint::Plan,
    engine::{Context, Driven, Home, Length, Stage, Step, WindDown},
};

/// The size of a read. The trip to the blocking pool costs more than reading a cached chunk.
const BLOCK: usize = 2 * CHUNK;

impl Source<Bytes> {
    /// Emits a file in chunks of up to 64 KiB. Each run opens it anew, reads it on Tokio's blocking
    /// pool, up to 256 KiB ahead, and closes it however the stream ends.
    ///
    /// A pipe or a terminal is read on a thread that does not keep the program from exiting. A read
    /// that is waiting at a cancel drops the next bytes to arrive, and closes the file then.
    ///
    /// - **Emits** when a chunk has been read. No chunk is empty.
    /// - **Completes** at the end of the file.
    /// - **Fails** if the file cannot be opened or read, with an [`io::Error`] that names the path.
    ///   Its kind is that of the original, which is its `source`. A [graceful
    ///   stop](crate::Materializer::shutdown) fails it with [`Stopped`](rs_api::ErrorKind::Stopped),
    ///   which `lines` and `decode_frames` turn into a completion.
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
    pub fn file(path: impl Into<PathBuf>) -> Source<Bytes, Plan<PathBuf, Driven<FileReader>>> {
        Source::from_def(Plan::new("file", path.into(), |path| {
            let reader = FileReader { path: path.into(), reading: None, block: Bytes::new() };
            (Driven(reader), ())
        }))
    }
}

/// The file and its next block, or `None` once it has ended and is closed.
type Reading = oneshot::Receiver<Result<Option<(File, Bytes)>, Error>>;

pub struct FileReader {
    path: Arc<Path>,
    /// It owns the file, so dropping it closes that. `None` before the first step.
    reading: Option<Reading>,
    block: Bytes,
}

impl Stage for FileReader {
    type Item = Bytes;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Bytes>>) -> Result<Step, Error> {
        let Self { path, reading, block } = self;
        let reading = reading.get_or_insert_with(|| start_reading(path.clone(), None));
        if block.is_empty() {
            let Some(read) = cx.poll(Pin::new(reading)) else { return Ok(Step::Wait) };
            let Some((file, next)) = read.map_err(|_| Error::abandoned())?? else {
                return Ok(Step::Complete);
            };
            (*reading, *block) = (start_reading(path.clone(), Some(file)), next);
        }
        let next_chunk = || (!block.is_empty()).then(|| block.split_to(block.len().min(CHUNK)));
        cx.emit(&mut iter::from_fn(next_chunk));
        Ok(Step::Wait)
    }

    fn wind_down(&mut self, _: &Result<(), Error>) -> WindDown {
        WindDown::Cut
    }

    fn length(&self) -> Length {
        if self.path.is_file() { Length::Finite } else { Length::Unknown }
    }

    fn home(&self) -> Home {
        Home::Task("Source::file")
    }
}

fn start_reading(path: Arc<Path>, file: Option<File>) -> Reading {
    let (result, reading) = oneshot::channel();
    spawn_blocking(move || {
        let metadata = file.as_ref().map_or_else(|| path.metadata(), File::metadata);
        let read = move || _ = result.send(read_next(&path, file));
        // A pipe may stay silent for ever, and a runtime that shuts down waits for its pool.
        if metadata.is_ok_and(|it| !it.is_file()) { drop(thread::spawn(read)) } else { read() }
    });
    reading
}

fn read_next(path: &Path, file: Option<File>) -> Result<Option<(File, Bytes)>, Error> {
    let opened = file.map_or_else(|| File::open(path), Ok);
    let mut file = opened.map_err(|error| cannot("open", path, error))?;
    let block = read_block(&mut file).map_err(|error| cannot("read", path, error))?;
    Ok((!block.is_empty()).then_some((file, block)))
}

/// One read, so that what a pipe has is emitted without waiting for more.
fn read_block(file: &mut File) -> io::Result<Bytes> {
    let mut block = vec![0; BLOCK];
    let len = loop {
        match file.read(&mut block) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => break result?,
        }
    };
    block.truncate(len);
    Ok(block.into_boxed_slice().into())
}
