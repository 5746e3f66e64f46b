//! Sources that open something, and always close it.

use std::{panic::AssertUnwindSafe, pin::Pin};

use futures_util::{FutureExt, future::BoxFuture, stream};
use rs_api::{Error, Subscriber};
use tokio::{runtime::Handle, sync::oneshot};

use super::polled::Polled;
use crate::{
    Attributes, Source,
    blueprint::Plan,
    engine::{Context, Driven, Home, Stage, Step, WindDown, guarded},
    running::{Relocated, Within},
};

type Close<R> = Box<dyn FnOnce(R) -> BoxFuture<'static, Result<(), Error>> + Send>;

impl<T: Send + 'static> Source<T> {
    /// Opens a resource, emits what `read` gives until that is `None`, and closes it. All three may
    /// block: they run on Tokio's blocking pool, and [prefetch](crate::Attributes::prefetch) up
    /// to 64 elements.
    ///
    /// Once `open` has succeeded, `close` is called exactly once, however the stream ends.
    /// Completion and failure wait for it. If it fails, so does a stream that would have completed;
    /// otherwise its error is logged.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let lines = Source::unfold_resource(
    ///     || Ok::<_, std::io::Error>(std::io::BufRead::lines("a\nb".as_bytes())),
    ///     |lines| lines.next().transpose(),
    ///     |_| Ok(()),
    /// );
    /// assert_eq!(lines.run_collect::<Vec<_>>().await?, ["a", "b"]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("unfoldResource", "using"))]
    pub fn unfold_resource<R, E, O, F, C>(
        open: O,
        read: F,
        close: C,
    ) -> Source<T, Within<Plan<(O, F, C), Driven<Blocking<R, T>>>, Relocated>>
    where
        R: Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
        O: FnOnce() -> Result<R, E> + Send + 'static,
        F: FnMut(&mut R) -> Result<Option<T>, E> + Send + 'static,
        C: FnOnce(R) -> Result<(), E> + Send + 'static,
    {
        let plan = Plan::new(
            "unfold_resource",
            (open, read, close),
            |(open, mut read, close): (O, F, C)| {
                let stage = Blocking {
                    open: Some(Box::new(|| open().map_err(Error::new))),
                    read: Box::new(move |resource| read(resource).map_err(Error::new)),
                    close: Some(Box::new(|resource| close(resource).map_err(Error::new))),
                    resource: None,
                };
                (Driven(stage), ())
            },
        );
        Source::from_def(plan).on_blocking_pool()
    }

    /// Like [`unfold_resource`](Self::unfold_resource), with asynchronous functions, which are
    /// called only on demand. A cancel drops the future that is running, and closes the resource on
    /// a task of its own. Only a runtime that shuts down keeps `close` from running; the resource
    /// is then dropped.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let countdown = Source::unfold_resource_async(
    ///     async || Ok::<u8, Error>(2),
    ///     |left| Box::pin(async { Ok(left.checked_sub(1).inspect(|less| *left = *less)) }),
    ///     async |_| Ok(()),
    /// );
    /// assert_eq!(countdown.run_collect::<Vec<_>>().await?, [1, 0]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("unfoldResourceAsync", "usingWhen"))]
    pub fn unfold_resource_async<R, E, O, OFut, F, C, CFut>(
        open: O,
        read: F,
        close: C,
    ) -> Source<T, Plan<(O, F, C), Driven<Asynchronous<T>>>>
    where
        R: Send + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
        O: FnOnce() -> OFut + Send + 'static,
        OFut: Future<Output = Result<R, E>> + Send + 'static,
        F: FnMut(&mut R) -> BoxFuture<'_, Result<Option<T>, E>> + Send + 'static,
        C: FnOnce(R) -> CFut + Send + 'static,
        CFut: Future<Output = Result<(), E>> + Send + 'static,
    {
        Source::from_def(Plan::new(
            "unfold_resource_async",
            (open, read, close),
            |(open, read, close)| {
                let (report, closed) = oneshot::channel();
                let mut guard = Guard { open: None, report: Some(report) };
                let opened = async {
                    let resource = open().await.map_err(Error::new)?;
                    let close: Close<R> =
                        Box::new(|it| async { close(it).await.map_err(Error::new) }.boxed());
                    guard.open = Some((resource, close, Handle::current()));
                    Ok(stream::try_unfold((guard, read), read_next))
                };
                let items = futures_util::TryFutureExt::try_flatten_stream(opened);
                let Driven(reads) = Polled::on_demand(items, HOME);
                (Driven(Asynchronous { closed, reads: Some(reads), end: Ok(()) }), ())
            },
        ))
    }
}

/// A failure to close must not hide the failure that led to it.
fn first_failure(read: Result<(), Error>, closed: Result<(), Error>) -> Result<(), Error> {
    if read.is_err() {
        log_failure(closed);
        return read;
    }
    closed
}

fn log_failure(closed: Result<(), Error>) {
    if let Err(error) = closed {
        tracing::error!(%error, "a stream's resource could not be closed");
    }
}

pub struct Blocking<R, T> {
    open: Option<Box<dyn FnOnce() -> Result<R, Error> + Send>>,
    read: Box<dyn FnMut(&mut R) -> Result<Option<T>, Error> + Send>,
    close: Option<Box<dyn FnOnce(R) -> Result<(), Error> + Send>>,
    resource: Option<R>,
}

impl<R, T> Blocking<R, T> {
    fn close(&mut self) -> Result<(), Error> {
        let Some((resource, close)) = self.resource.take().zip(self.close.take()) else {
            return Ok(());
        };
        guarded(|| close(resource))?
    }
}

impl<R: Send + 'static, T: Send + 'static> Stage for Blocking<R, T> {
    type Item = T;
    const GENERATES: bool = true;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        if cx.is_draining() {
            return self.close().map(|()| Step::Complete);
        }
        if let Some(open) = self.open.take() {
            self.resource = Some(open()?);
        }
        if cx.demand() > 0
            && let Some(resource) = &mut self.resource
        {
            match (self.read)(resource)? {
                None => return self.close().map(|()| Step::Complete),
                mut item => _ = cx.emit_held(&mut item),
            }
        }
        Ok(Step::Wait)
    }

    /// The step does it, because a close may fail.
    fn wind_down(&mut self, _: &Result<(), Error>) -> WindDown {
        WindDown::Drain
    }
}

impl<R, T> Drop for Blocking<R, T> {
    fn drop(&mut self) {
        log_failure(self.close());
    }
}

const HOME: Home = Home::Task("Source::unfold_resource_async");

/// Reads until any end, drops the reads with their [`Guard`], and waits for that to report.
pub struct Asynchronous<T> {
    /// Dropped first, so that after a cancel the guard finds nobody to report to.
    closed: oneshot::Receiver<Result<(), Error>>,
    reads: Option<Polled<T>>,
    end: Result<(), Error>,
}

impl<T: Send + 'static> Stage for Asynchronous<T> {
    type Item = T;
    const GENERATES: bool = true;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        if let Some(reads) = self.reads.as_mut().filter(|_| !cx.is_draining()) {
            match reads.step(cx) {
                Ok(Step::Wait) => return Ok(Step::Wait),
                end => self.end = end.map(drop),
            }
        }
        self.reads = None;
        let Some(closed) = cx.poll(Pin::new(&mut self.closed)) else { return Ok(Step::Wait) };
        let closed = closed.unwrap_or_else(|_| Err(Error::abandoned()));
        first_failure(self.end.clone(), closed).map(|()| Step::Complete)
    }

    fn home(&self) -> Home {
        HOME
    }

    /// The step does it, because a close takes time.
    fn wind_down(&mut self, _: &Result<(), Error>) -> WindDown {
        WindDown::Drain
    }
}

/// Closes the resource when dropped: on a task, so that a cancel cannot cut that short.
struct Guard<R> {
    open: Option<(R, Close<R>, Handle)>,
    report: Option<oneshot::Sender<Result<(), Error>>>,
}

impl<R> Drop for Guard<R> {
    fn drop(&mut self) {
        let Some(report) = self.report.take() else { return };
        let report = |closed| report.send(closed).unwrap_or_else(log_failure);
        match self.open.take() {
            Some((resource, close, runtime)) => {
                _ = runtime.spawn(caught(close(resource)).map(report))
            }
            None => report(Ok(())),
        }
    }
}

async fn caught<T>(future: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    AssertUnwindSafe(future).catch_unwind().await.map_err(Error::from_panic)?
}

async fn read_next<R, T, E: Into<Box<dyn std::error::Error + Send + Sync>>, F>(
    (mut guard, mut read): (Guard<R>, F),
) -> Result<Option<(T, (Guard<R>, F))>, Error>
where
    F: FnMut(&mut R) -> BoxFuture<'_, Result<Option<T>, E>>,
{
    let Some((resource, ..)) = &mut guard.open else { return Ok(None) };
    let item = caught(async { read(resource).await.map_err(Error::new) }).await?;
    Ok(item.map(|item| (item, (guard, read))))
}
