//! Two stages: one joins the chunks that arrive during a write, and one writes. So a busy stream
//! makes few large writes, and an idle one has nothing left in a buffer.

use std::{
    fs::{File, OpenOptions},
    io::Write,
    mem,
    path::PathBuf,
    sync::Arc,
};

use bytes::Bytes;
use rs_api::{Error, ErrorKind, Subscriber};

use super::{
    CHUNK,
    file_error::cannot,
    file_replacement::{Replacement, is_replaceable},
};
use crate::{
    Completion, Sink, SinkDef,
    blueprint::{
        Plan,
        part::{Chain, Section},
    },
    engine::{Context, Executor, Home, Inlet, Stage, Staged, Step, Stopped},
    sink::Last,
};

type FileSink<T> = Sink<T, Plan<Target, Stages<T>, Completion<u64>>>;
type Stages<T> = Chain<
    Chain<Staged<T, (), Joiner<T>>, Section<Staged<Bytes, Target, Writer>>>,
    <Last<u64, u64> as SinkDef<u64>>::Part,
>;

impl<T: Into<Bytes> + Send + 'static> Sink<T> {
    /// Writes the bytes to a file, which it creates or replaces. Materializes a [`Completion`] of
    /// their count, which comes once the operating system has them all and the file is closed.
    /// Nothing is opened before the first byte, or the completion of an empty stream. Writes are
    /// made on Tokio's blocking pool, as soon as there is something to write.
    ///
    /// **An existing file is replaced only when the stream completes**, so a stream may read the
    /// file that it writes. Until then the bytes go to a temporary file in the same folder, which
    /// must be writable. That is synced to the disk and renamed, or deleted if the stream fails or
    /// is cancelled. If a graceful stop comes before the first byte, or leaves a file or a
    /// collection partly read, the old content stays too, and the result is
    /// [`Stopped`](ErrorKind::Stopped). Symbolic links are followed, and the permissions are kept, as are the owner and group
    /// where the system allows it. Extended attributes are not, and other hard links keep the old
    /// content.
    ///
    /// A new file, a pipe, a device and `/dev/stdout` are written directly, and not synced. After a
    /// failure they have all the bytes so far.
    ///
    /// - **Backpressures** while a write is under way and 64 KiB wait for the next.
    /// - **Cancels** if the file cannot be opened, written or replaced, which fails the result with
    ///   an [`io::Error`](std::io::Error) that names the path, as for
    ///   [`Source::file`](crate::Source::file).
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("names.txt");
    /// assert_eq!(Source::from_iter(["Ada\n", "Grace\n"]).run_with(Sink::file(&path)).await?, 10);
    /// assert_eq!(std::fs::read_to_string(&path)?, "Ada\nGrace\n");
    /// # Ok(()) }
    /// ```
    #[doc(alias("FileIO", "toPath"))]
    pub fn file(path: impl Into<PathBuf>) -> FileSink<T> {
        Sink::from_def(Plan::new("file", Target { path: path.into(), append: false }, build))
    }

    /// Like [`file`](Self::file), and writes directly, after what the file has. The result counts
    /// the new bytes.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("names.txt");
    /// std::fs::write(&path, "Ada\n")?;
    /// assert_eq!(Source::single("Grace\n").run_with(Sink::append_file(&path)).await?, 6);
    /// assert_eq!(std::fs::read_to_string(&path)?, "Ada\nGrace\n");
    /// # Ok(()) }
    /// ```
    pub fn append_file(path: impl Into<PathBuf>) -> FileSink<T> {
        Sink::from_def(Plan::new("append_file", Target { path: path.into(), append: true }, build))
    }
}

fn build<T: Into<Bytes> + Send + 'static>(target: Target) -> (Stages<T>, Completion<u64>) {
    let joiner =
        Staged((), |(), input| Joiner { input, expected: CHUNK, small: Vec::new(), large: None });
    let writer = Staged(target, |target, input| Writer {
        input,
        target,
        file: None,
        replacement: None,
        count: 0,
    });
    let writer = Section(writer, Arc::new(|settings| settings.executor = Executor::BlockingPool));
    let (last, count) = Sink::<u64>::last().def.build();
    (Chain(Chain(joiner, writer), last), count)
}

#[derive(Clone)]
pub struct Target {
    path: PathBuf,
    append: bool,
}

impl Target {
    fn open(&self) -> Result<(File, Option<Replacement>), Error> {
        if !self.append && is_replaceable(&self.path) {
            let (file, replacement) = Replacement::begin(&self.path)?;
            return Ok((file, Some(replacement)));
        }
        let mut options = OpenOptions::new();
        options.create(true).write(true).append(self.append).truncate(!self.append);
        let file = options.open(&self.path).map_err(|error| cannot("open", &self.path, error))?;
        Ok((file, None))
    }

    /// Keeps what a file has from being replaced by what a stop has left incomplete.
    fn spare(&self) -> Result<(), Error> {
        if self.path.metadata().is_ok_and(|it| it.len() == 0) {
            return Ok(());
        }
        let path = self.path.display();
        let message = format!("{path} is unchanged: the stream was stopped before its end");
        Err(Error::with_kind(ErrorKind::Stopped, message))
    }
}

pub struct Joiner<T> {
    input: Inlet<T>,
    /// The size to expect of a chunk. It rises at once, and falls by halves.
    expected: usize,
    small: Vec<u8>,
    /// A chunk that is not worth copying. It follows `small`.
    large: Option<Bytes>,
}

impl<T: Into<Bytes> + Send + 'static> Stage for Joiner<T> {
    type Item = Bytes;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Bytes>>) -> Result<Step, Error> {
        let Self { input, expected, small, large } = self;
        // The prefetch is measured in bytes: 64 chunks of a file would be megabytes.
        input.pull_up_to(cx, (2 * CHUNK / *expected).max(2).min(cx.scope().buffer()));
        while small.len() < CHUNK
            && large.is_none()
            && let Some(chunk) = input.next().map(T::into)
        {
            *expected = chunk.len().max(expected.div_ceil(2));
            if chunk.len() < CHUNK / 2 {
                small.extend_from_slice(&chunk);
            } else {
                *large = Some(chunk);
            }
        }
        if !small.is_empty() && cx.demand() > 0 {
            cx.emit_held(&mut Some(mem::take(small).into()));
        }
        Ok(if small.is_empty() && cx.emit_held(large) { input.outcome() } else { input.wait() })
    }

    /// So that the writer's requests do not draw upstream's work to the blocking pool.
    fn home(&self) -> Home {
        Home::Task("Sink::file")
    }
}

/// Emits the count at the end.
pub struct Writer {
    input: Inlet<Bytes>,
    target: Target,
    file: Option<File>,
    replacement: Option<Replacement>,
    count: u64,
}

impl Stage for Writer {
    type Item = u64;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<u64>>) -> Result<Step, Error> {
        let Self { input, target, file, replacement, count } = self;
        input.pull_up_to(cx, 2);
        let chunk = input.next();
        if file.is_none() && (chunk.is_some() || input.is_complete()) {
            (*file, *replacement) = target.open().map(|(file, it)| (Some(file), it))?;
        }
        if let Some((file, chunk)) = file.as_mut().zip(chunk) {
            file.write_all(&chunk).map_err(|error| cannot("write", &target.path, error))?;
            *count += chunk.len() as u64;
        }
        if let Some((file, replacement)) =
            file.as_ref().zip(replacement.take_if(|_| input.is_complete()))
        {
            if cx.stopped() == Stopped::Partway || cx.stopped() == Stopped::Live && *count == 0 {
                target.spare()?;
            }
            replacement.commit(file)?;
        }
        if input.is_complete() && !cx.emit_held(&mut Some(*count)) {
            return Ok(Step::Wait);
        }
        Ok(input.outcome())
    }

    fn home(&self) -> Home {
        Home::Task("Sink::file")
    }
}
