//! Two stages: one joins the chunks that arrive during a write, and one writes. So a busy stream
//! makes few large writes, and an idle one has nothing left in a buffer.

use std::{
    fs::{File, OpenOptions},
    io::Write,
    mem,
    path::PathBuf,
};

use bytes::Bytes;
use rs_api::{BoxSubscriber, Error, Subscriber};

use super::{CHUNK, file_error::cannot, window::Window};
use crate::{
    Completion, Sink, SinkDef,
    blueprint::Plan,
    engine::{Chain, Context, Deferred, Executor, Home, Inlet, Logic, Scope, Scoped, Staged, Step},
};

type FileSink<T> = Sink<T, Plan<Target, BoxSubscriber<T>, Completion<u64>>>;

impl<T: Into<Bytes> + Send + 'static> Sink<T> {
    /// Writes the bytes to a file, which it creates or replaces. Materializes a [`Completion`] of
    /// their count, which comes once the operating system has them all and the file is closed. It
    /// does not wait for the disk, as [`File::sync_all`] does.
    ///
    /// The file is opened at the first byte, or when an empty stream completes. So a stream that
    /// fails before that leaves it as it was. After a later failure it has all the bytes so far.
    /// Writes are made on Tokio's blocking pool, as soon as there is something to write.
    ///
    /// - **Backpressures** while a write is under way and 64 KiB wait for the next.
    /// - **Cancels** if the file cannot be opened or written, which fails the result with an
    ///   [`io::Error`](std::io::Error) that names the path, as for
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

    /// Like [`file`](Self::file), and keeps what the file has. The result counts the new bytes.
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

fn build<T>(target: Target, scope: &Scope) -> (BoxSubscriber<T>, Completion<u64>)
where
    T: Into<Bytes> + Send + 'static,
{
    let pool = scope.with(|settings| settings.executor = Executor::BlockingPool);
    let stages = Chain(Scoped(Staged(Joiner), scope.clone()), Scoped(Staged(Writer(target)), pool));
    let (last, count) = Sink::<u64>::last().def.build(scope);
    (BoxSubscriber::new(Deferred::new(stages, last)), count)
}

#[derive(Clone)]
pub struct Target {
    path: PathBuf,
    append: bool,
}

impl Target {
    fn open(&self) -> Result<File, Error> {
        let mut options = OpenOptions::new();
        options.create(true).write(true).append(self.append).truncate(!self.append);
        options.open(&self.path).map_err(|error| cannot("open", &self.path, error))
    }
}

struct Joiner;

#[derive(Default)]
struct Joined {
    window: Window,
    small: Vec<u8>,
    /// A chunk that is not worth copying. It follows `small`.
    large: Option<Bytes>,
}

impl<T: Into<Bytes> + Send + 'static> Logic<T> for Joiner {
    type Item = Bytes;
    type State = Joined;

    fn step(
        &mut self,
        Joined { window, small, large }: &mut Joined,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<Bytes>>,
    ) -> Result<Step, Error> {
        window.pull(input, cx);
        while small.len() < CHUNK
            && large.is_none()
            && let Some(chunk) = window.next(input)
        {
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
struct Writer(Target);

impl Logic<Bytes> for Writer {
    type Item = u64;
    type State = (Option<File>, u64);

    fn step(
        &mut self,
        (file, count): &mut Self::State,
        input: &mut Inlet<Bytes>,
        cx: &mut Context<'_, impl Subscriber<u64>>,
    ) -> Result<Step, Error> {
        input.pull_up_to(cx, 2);
        let chunk = input.next();
        if file.is_none() && (chunk.is_some() || input.is_complete()) {
            *file = Some(self.0.open()?);
        }
        if let Some((file, chunk)) = file.as_mut().zip(chunk) {
            file.write_all(&chunk).map_err(|error| cannot("write", &self.0.path, error))?;
            *count += chunk.len() as u64;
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
