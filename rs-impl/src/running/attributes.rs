use std::{sync::Arc, time::Duration};

use rs_api::Error;
use tokio::runtime::Handle;
use tracing::Level;

use super::relocation::Relocation;
use crate::{
    Directive, Flow, FlowDef, Runnable, RunnableDef, Sink, SinkDef, Source, SourceDef,
    blueprint::{
        at_least_one,
        part::{Change, Section, SinkPart},
        picture::{Draw, Picture},
    },
    engine::{Executor, Settings},
};

/// Settings for a *section*: everything that this blueprint has so far, and the streams that those
/// operators start. Where sections nest, the inner one's setting holds.
///
/// To give a few operators in the middle their own, make a [`Flow`] of them.
pub trait Attributes: Sized {
    /// This blueprint as a section.
    type As<A>;

    #[doc(hidden)]
    fn section<A>(self, attribute: A) -> Self::As<A>;

    /// Names the section. A failure that arises in it [says so](Error::section). Each run of it is
    /// a `tracing` span called `stream`, with the field `section`, which is entered while its
    /// stages work and is the parent of its events. Nested names are joined with `/`.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let parser = Flow::<&str>::new().try_map(str::parse::<u8>).named("parser");
    /// let error = Source::single("x").via(parser).named("import").run_collect::<Vec<_>>().await.unwrap_err();
    /// assert_eq!(error.to_string(), "invalid digit found in string (in `import/parser`)");
    /// # Ok(()) }
    /// ```
    fn named(self, name: impl Into<String>) -> Self::As<Setting> {
        let name = name.into();
        self.section(Setting::titled(&name.clone(), move |settings| {
            let path =
                settings.name.as_ref().map_or(name.clone(), |outer| format!("{outer}/{name}"));
            settings.span = match settings.span.id() {
                Some(outer) => tracing::info_span!(parent: outer, "stream", section = path),
                None => tracing::info_span!("stream", section = path),
            };
            settings.name = Some(path);
        }))
    }

    /// Sets the level at which [`log`](crate::TransformOps::log) logs in the section.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let loud = Source::single(1).log("numbers").log_level(tracing::Level::INFO);
    /// assert_eq!(loud.run_collect::<Vec<_>>().await?, [1]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "logLevels")]
    fn log_level(self, level: Level) -> Self::As<Setting> {
        self.section(Setting::new(move |settings| settings.level = level))
    }

    /// Asks `decider` what to do when an operator's function fails or panics on an element. Each
    /// element that is dropped so is logged as a warning.
    ///
    /// It covers the functions that work on one element: those of `map`, `filter`, `map_concat`,
    /// `map_async`, `flat_map_merge`, `Sink::for_each` and their like. [`Directive::Restart`] also
    /// resets the state of `scan`, `scan_async` and `stateful_map`; a scan then emits its initial
    /// value again.
    ///
    /// It does not cover sources, inner streams that fail, `zip_with`, or the functions that own
    /// their accumulator and so take it with them: those of `fold`, `reduce`, `conflate` and
    /// `batch`.
    ///
    /// It covers the functions of an inner stream, unless a `recover`, `recover_with` or `retry`
    /// follows them in that stream. It never covers those of a stream that `restart` makes. If the
    /// handler of an inner stream gives up, `decider` is asked, and may drop the rest of that stream.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let numbers = Source::from_iter(["1", "x", "3"]).try_map(str::parse::<u8>);
    /// assert_eq!(numbers.supervised(|_| Directive::Resume).run_collect::<Vec<_>>().await?, [1, 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("supervisionStrategy", "onErrorContinue"))]
    fn supervised(
        self,
        decider: impl Fn(&Error) -> Directive + Send + Sync + 'static,
    ) -> Self::As<Setting> {
        let decider = Arc::new(decider);
        self.section(Setting::new(move |settings| {
            settings.decider = Some(decider.clone());
            settings.is_decider_inherited = false;
        }))
    }

    /// Sets how many elements the operators that join or hand over streams may take in advance. It
    /// replaces two defaults: 256 from each input of a merge, a zip, a partition or a `group_by`, and
    /// 64 in `delay`, a substream and the boundaries of a section. It also bounds how many substreams
    /// and producers of a hub may wait with elements, which is 256.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let images = Source::repeat(vec![0_u8; 1 << 20]).zip(Source::from_iter(1..=3)).prefetch(2);
    /// assert_eq!(images.run_with(Sink::count()).await?, 3);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[doc(alias = "inputBuffer")]
    #[track_caller]
    fn prefetch(self, size: usize) -> Self::As<Setting> {
        let size = at_least_one("prefetch", "size", size);
        self.section(Setting::new(move |it| (it.buffer, it.prefetch) = (size, size)))
    }

    /// Sets how long a full [`Substream`](crate::Substream) may go unread before its stream fails.
    /// The default is 5 seconds.
    #[doc(alias = "subscriptionTimeout")]
    fn substream_timeout(self, limit: Duration) -> Self::As<Setting> {
        self.section(Setting::new(move |settings| settings.substream_timeout = limit))
    }

    /// Runs the section on another Tokio runtime, with an asynchronous boundary at each of its open
    /// ends. Each holds [up to 64](Self::prefetch) elements, or one inside a restarted flow or sink.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let other = tokio::runtime::Builder::new_multi_thread().thread_name("other").build()?;
    /// let names = Source::single(()).map(|()| std::thread::current().name().map(String::from));
    /// let names = names.on_runtime(other.handle().clone()).run_collect::<Vec<_>>().await?;
    /// assert_eq!(names, [Some("other".to_owned())]);
    /// # other.shutdown_background();
    /// # Ok(()) }
    /// ```
    #[doc(alias("dispatcher", "subscribeOn"))]
    fn on_runtime(self, runtime: Handle) -> Self::As<Relocated> {
        self.section(Relocated(Setting::titled("on_runtime", move |settings| {
            (settings.runtime, settings.executor) = (Some(runtime.clone()), Executor::Runtime);
        })))
    }

    /// Runs the section on Tokio's blocking pool, with an asynchronous boundary at each of its open
    /// ends, as for [`on_runtime`](Self::on_runtime). Its closures and iterators may block, and within
    /// it elements travel one by one.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let slow = Flow::<u8>::new().inspect(|_| std::thread::sleep(Duration::from_millis(1)));
    /// assert_eq!(Source::from_iter(1..=2).via(slow.on_blocking_pool()).run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "IODispatcher")]
    fn on_blocking_pool(self) -> Self::As<Relocated> {
        self.section(Relocated(Setting::titled("on_blocking_pool", |settings| {
            settings.executor = Executor::BlockingPool
        })))
    }
}

macro_rules! attributes {
    ($($name:ident<$($item:ident),*>),*) => {$(
        impl<$($item,)* D> Attributes for $name<$($item,)* D> {
            type As<A> = $name<$($item,)* Within<D, A>>;

            fn section<A>(self, attribute: A) -> Self::As<A> {
                $name::from_def(Within(self.def, attribute))
            }
        }
    )*};
}

attributes!(Source<T>, Flow<I, O>, Sink<T>, Runnable<>);

/// A part, and an attribute of it.
#[derive(Clone)]
pub struct Within<D, A>(D, A);

/// An attribute that only changes the scope.
#[derive(Clone)]
pub struct Setting {
    change: Change,
    /// What a picture writes on the frame around the section, if it has one.
    title: Option<Arc<str>>,
}

impl Setting {
    fn new(change: impl Fn(&mut Settings) + Send + Sync + 'static) -> Self {
        Self { change: Arc::new(change), title: None }
    }

    fn titled(title: &str, change: impl Fn(&mut Settings) + Send + Sync + 'static) -> Self {
        Self { title: Some(title.into()), ..Self::new(change) }
    }

    fn draw(&self, is_relocated: bool, part: &impl Draw, picture: &mut Picture) {
        match &self.title {
            Some(title) => picture.within(title, is_relocated, part),
            None => part.draw(picture),
        }
    }
}

impl<D: Draw> Draw for Within<D, Setting> {
    fn draw(&self, picture: &mut Picture) {
        self.1.draw(false, &self.0, picture);
    }
}

/// An attribute that moves the section, and so needs boundaries.
#[derive(Clone)]
pub struct Relocated(Setting);

impl<D: Draw> Draw for Within<D, Relocated> {
    fn draw(&self, picture: &mut Picture) {
        self.1.0.draw(true, &self.0, picture);
    }
}

/// The definitions of a section with `$attribute`, whose parts are wrapped in `$part`.
macro_rules! sections {
    ($attribute:ty, $part:ident, |$this:ident| $change:expr) => {
        impl<D> Within<D, $attribute> {
            fn around<P, M>(self, build: fn(D) -> (P, M)) -> ($part<P>, M) {
                let ((part, mat), $this) = (build(self.0), self.1);
                ($part(part, $change), mat)
            }
        }

        impl<D: SourceDef> SourceDef for Within<D, $attribute> {
            type Item = D::Item;
            type Mat = D::Mat;
            type Publisher = $part<D::Publisher>;

            fn build(self) -> (Self::Publisher, D::Mat) {
                self.around(D::build)
            }
        }

        impl<I: Send + 'static, D: FlowDef<I>> FlowDef<I> for Within<D, $attribute> {
            type Item = D::Item;
            type Mat = D::Mat;
            type Operator = $part<D::Operator>;

            fn build(self) -> (Self::Operator, D::Mat) {
                self.around(D::build)
            }
        }

        impl<T: Send + 'static, D: SinkDef<T>> SinkDef<T> for Within<D, $attribute> {
            type Mat = D::Mat;
            type Subscriber = <Self::Part as SinkPart<T>>::Subscriber;
            type Part = $part<D::Part>;

            fn build(self) -> (Self::Part, D::Mat) {
                self.around(D::build)
            }
        }

        impl<D: RunnableDef> RunnableDef for Within<D, $attribute> {
            type Mat = D::Mat;
            type Stream = $part<D::Stream>;

            fn build(self) -> (Self::Stream, D::Mat) {
                self.around(D::build)
            }
        }
    };
}

sections!(Setting, Section, |setting| setting.change);
sections!(Relocated, Relocation, |relocated| relocated.0.change);
