//! The settings that a part of a stream runs under: its materializer's, and its sections'.

use std::{
    any::Any,
    sync::{Arc, Weak},
    time::Duration,
};

use rs_api::{Error, ErrorKind};
use tokio::{runtime::Handle, sync::mpsc::WeakUnboundedSender};
use tracing::{Level, Span};

use crate::engine::{
    Handler, Home, Loop, Member, Membership, Shutdown, Switch, guarded, sync::Mutex,
};

/// What a decider says about an element that has failed. See
/// [`supervised`](crate::Attributes::supervised).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    /// Fail the stream.
    Stop,
    /// Drop the element, and go on.
    Resume,
    /// Drop the element, and go on from the operator's initial state.
    Restart,
}

/// Where the stages run that do not need a task of their own.
#[derive(Clone, Copy, PartialEq)]
pub enum Executor {
    Caller,
    Runtime,
    BlockingPool,
}

/// Which sources of a zip's second input go on after a graceful stop.
#[derive(Clone, Copy, PartialEq)]
pub enum Partner {
    IfFinite,
    /// Endless ones too, since the zip ends with its first input.
    IfSelfSufficient,
}

#[derive(Clone, Default)]
pub struct Scope {
    /// `None` is the default, so that a plain stream allocates nothing for it.
    settings: Option<Arc<Settings>>,
    /// How many streams enclose this one.
    pub(super) depth: usize,
}

/// What is kept until an inner stream has ended, and its elements have been passed on.
pub type Guards = Arc<Mutex<Vec<Box<dyn Any + Send>>>>;

#[derive(Clone)]
pub struct Settings {
    pub name: Option<String>,
    pub span: Span,
    pub level: Level,
    pub decider: Option<Arc<dyn Fn(&Error) -> Directive + Send + Sync>>,
    /// Whether the decider is that of an enclosing stream.
    pub is_decider_inherited: bool,
    /// The nearest one downstream, in this stream.
    pub handler: Option<Arc<Handler>>,
    pub runtime: Option<Handle>,
    pub executor: Executor,
    pub buffer: usize,
    pub prefetch: usize,
    pub shutdown: Option<Arc<Shutdown>>,
    /// Triggered by the first failure that reaches a sink of the graph.
    pub graph: Option<Arc<Switch>>,
    /// The loop of its graph that the stream is part of.
    pub in_loop: Option<Arc<Loop>>,
    /// Whether it is part of a flow or a sink that is restarted, and would lose what it holds.
    pub is_restarted: bool,
    /// Each sink keeps one of these until it has finished, and sends its failure.
    pub sinks: Option<WeakUnboundedSender<Error>>,
    /// How long a substream may hold up its stream before something subscribes to it.
    pub substream_timeout: Duration,
    pub guards: Option<Guards>,
    /// How many inner streams and partners deep it is.
    pub nesting: u16,
    /// Whether it is an [inner](Scope::inner) stream or in one, which a shutdown lets finish.
    is_inner: bool,
    /// Whether it is zipped to another stream, whose elements need partners also after a stop.
    pub partner: Option<Partner>,
}

static DEFAULT: Settings = Settings {
    name: None,
    span: Span::none(),
    level: Level::DEBUG,
    decider: None,
    is_decider_inherited: false,
    handler: None,
    runtime: None,
    executor: Executor::Caller,
    buffer: 64,
    prefetch: 256,
    shutdown: None,
    graph: None,
    in_loop: None,
    is_restarted: false,
    sinks: None,
    substream_timeout: Duration::from_secs(5),
    guards: None,
    nesting: 0,
    is_inner: false,
    partner: None,
};

impl Scope {
    /// Runs `job` where this section's stages run.
    pub fn execute(&self, job: impl FnOnce() + Send + 'static) {
        match (self.get().executor, self.runtime()) {
            (Executor::Runtime, Some(runtime)) => _ = runtime.spawn(async { job() }),
            (Executor::BlockingPool, Some(runtime)) => _ = runtime.spawn_blocking(job),
            _ => job(),
        }
    }

    #[inline]
    pub fn get(&self) -> &Settings {
        self.settings.as_deref().unwrap_or(&DEFAULT)
    }

    pub fn with(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = self.get().clone();
        change(&mut settings);
        Self { settings: Some(Arc::new(settings)), depth: self.depth }
    }

    /// Keeps the current runtime, for streams that start later.
    pub fn pinned(&self) -> Self {
        match self.get().runtime.is_none().then(Handle::try_current) {
            Some(Ok(current)) => self.with(|settings| settings.runtime = Some(current)),
            _ => self.clone(),
        }
    }

    /// Borrows the runtime of `other`, if there is none here.
    pub fn or_runtime_of(&self, other: &Self) -> Self {
        match self.runtime() {
            Some(_) => self.clone(),
            None => self.with(|settings| settings.runtime = other.runtime()),
        }
    }

    /// For streams that are the work on an element, or that a stage feeds itself.
    pub fn inner(&self) -> Self {
        self.with(|settings| {
            (settings.nesting, settings.graph, settings.sinks) =
                (settings.nesting.saturating_add(1), None, None);
            (settings.is_inner, settings.partner) = (true, None);
            (settings.in_loop, settings.is_restarted, settings.guards) = (None, false, None);
            (settings.is_decider_inherited, settings.handler) = (true, None);
            if settings.executor == Executor::Runtime {
                settings.executor = Executor::Caller;
            }
        })
    }

    /// For the second input of a zip.
    pub fn partner(&self, partner: Partner) -> Self {
        self.with(|settings| {
            (settings.nesting, settings.partner) =
                (settings.nesting.saturating_add(1), Some(partner))
        })
    }

    /// The most that a stage which joins or hands over streams takes from an input in advance.
    #[inline]
    pub fn prefetch(&self) -> usize {
        self.get().prefetch
    }

    /// How many elements are held where the user has named no size.
    #[inline]
    pub fn buffer(&self) -> usize {
        self.get().buffer
    }

    #[inline]
    pub fn span(&self) -> &Span {
        &self.get().span
    }

    pub fn runtime(&self) -> Option<Handle> {
        self.get().runtime.clone().or_else(|| Handle::try_current().ok())
    }

    pub fn may_block(&self) -> bool {
        self.get().executor == Executor::BlockingPool
    }

    pub(crate) fn home(&self, preferred: Home) -> Home {
        match (preferred, self.get().executor) {
            (Home::Caller, Executor::Runtime) => Home::Task("on_runtime"),
            (Home::Caller, Executor::BlockingPool) => Home::Task("on_blocking_pool"),
            _ => preferred,
        }
    }

    pub fn can_stop(&self) -> bool {
        self.get().shutdown.is_some() || self.get().graph.is_some()
    }

    /// Makes `member` one of the parts that the materializer shuts down and waits for, and that
    /// the graph's failure reaches.
    #[inline]
    pub fn join<M: Member + 'static>(&self, member: impl Fn() -> Weak<M>) -> Option<Membership> {
        let Settings { shutdown, graph, is_inner, .. } = self.get();
        let mut membership = shutdown.as_ref().map(|shutdown| shutdown.join(member(), !is_inner));
        graph.as_ref().inspect(|graph| membership.get_or_insert_default().join(graph, member()));
        membership
    }

    pub fn has_materializer_of(&self, other: &Self) -> bool {
        let shutdowns = self.get().shutdown.as_ref().zip(other.get().shutdown.as_ref());
        shutdowns.is_some_and(|(ours, theirs)| Arc::ptr_eq(ours, theirs))
    }

    /// How to go on after an element has failed, or the error to stop with.
    #[cold]
    pub fn supervise(&self, error: Error) -> Result<Directive, Error> {
        let decider = self.get().decider.as_ref().filter(|_| is_recoverable(&error));
        match decider.map_or(Ok(Directive::Stop), |decide| guarded(|| decide(&error)))? {
            Directive::Stop => Err(error),
            directive => {
                tracing::warn!(parent: self.span(), %error, ?directive, "an element was dropped");
                Ok(directive)
            }
        }
    }

    /// Says that `error` arose in this section.
    #[cold]
    pub fn blame(&self, error: Error) -> Error {
        match &self.get().name {
            Some(name) if error.section().is_none() => {
                tracing::debug!(parent: self.span(), %error, "the section failed");
                error.in_section(name)
            }
            _ => error,
        }
    }
}

/// A subscriber's breach of rule 3.9 and an abort are not the stream's to handle.
pub fn is_fatal(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::InvalidDemand | ErrorKind::Aborted)
}

/// Whether the stream may go on after it. After a stop, it may only end in another way.
pub fn is_recoverable(error: &Error) -> bool {
    !is_fatal(error) && error.kind() != ErrorKind::Stopped
}
