use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use rs_api::Error;
use tokio::time::Instant;

use crate::engine::is_recoverable;

/// When a [source](crate::Source::restart), [flow](crate::Flow::restart) or
/// [sink](crate::Sink::restart) is started again.
///
/// The first wait is `min`, and each is twice the last, up to `max`. After a run that has lasted
/// `max` or longer, they begin again at `min`.
#[derive(Clone, Copy, Debug)]
#[must_use]
#[doc(alias = "RestartSettings")]
pub struct Backoff {
    delays: ExponentialBuilder,
    max: Duration,
    max_restarts: u64,
    healthy_after: Duration,
    on_completion: bool,
}

impl Backoff {
    /// Restarts after every failure, with no limit.
    ///
    /// # Panics
    ///
    /// If `min` is 0, or longer than `max`.
    #[track_caller]
    pub fn new(min: Duration, max: Duration) -> Self {
        assert!(!min.is_zero() && min <= max, "`Backoff` needs a min above 0 and at most max");
        let delays = ExponentialBuilder::new().with_min_delay(min).with_max_delay(max);
        Self {
            delays: delays.without_max_times(),
            max,
            max_restarts: u64::MAX,
            healthy_after: min,
            on_completion: false,
        }
    }

    /// Adds a random time of up to its own length to each wait, so that many streams do not come
    /// back at once.
    pub fn jitter(self) -> Self {
        Self { delays: self.delays.with_jitter(), ..self }
    }

    /// Gives up after this many restarts with no healthy run between them, and passes the last end
    /// on. A run is healthy if it lasts `min`, or what [`healthy_after`](Self::healthy_after) says.
    pub fn max_restarts(self, max_restarts: u64) -> Self {
        Self { max_restarts, ..self }
    }

    /// Sets how long a run must last for [`max_restarts`](Self::max_restarts) to count from 0 again.
    /// Make it longer than an attempt takes to fail, such as the time-out of a connection. With
    /// `Duration::MAX`, every restart counts.
    #[doc(alias = "maxRestartsWithin")]
    pub fn healthy_after(self, healthy_after: Duration) -> Self {
        Self { healthy_after, ..self }
    }

    /// Restarts after a completion too.
    pub fn also_on_completion(self) -> Self {
        Self { on_completion: true, ..self }
    }
}

/// The restarts of one stream.
pub struct Attempts {
    backoff: Backoff,
    delays: Option<ExponentialBackoff>,
    restarts: u64,
    started: Option<Instant>,
}

impl Attempts {
    pub fn new(backoff: Backoff) -> Self {
        Self { backoff, delays: None, restarts: 0, started: None }
    }

    pub fn has_no_limit(&self) -> bool {
        self.backoff.max_restarts == u64::MAX || self.backoff.on_completion
    }

    pub fn start(&mut self, now: Instant) {
        self.started = Some(now);
    }

    /// How long to wait after a run that has ended with this result, unless that is the end.
    pub fn next_delay(&mut self, end: &Result<(), Error>, now: Instant) -> Option<Duration> {
        let Self { backoff, delays, restarts, started } = self;
        let is_restarted = end.as_ref().map_or_else(is_recoverable, |()| backoff.on_completion);
        let lasted = started.map_or(Duration::ZERO, |at| now - at);
        if lasted >= backoff.healthy_after {
            *restarts = 0;
        }
        if !is_restarted || *restarts == backoff.max_restarts {
            return None;
        }
        *restarts += 1;
        delays.take_if(|_| lasted >= backoff.max);
        let delay = delays.get_or_insert_with(|| backoff.delays.build()).next()?;
        let error = end.as_ref().err().map(tracing::field::display);
        tracing::warn!(error, ?delay, "a stream ended, and is restarted");
        Some(delay)
    }
}
