//! Operators that depend on Tokio's clock.

mod debounce;
mod delay;
mod grouped_within;
mod initial_delay;
mod keep_alive;
mod skip_within;
mod timeout;
mod timer;

use std::time::Duration;

use debounce::Debounce;
use delay::Delay;
use grouped_within::GroupedWithin;
use initial_delay::InitialDelay;
use keep_alive::KeepAlive;
use skip_within::SkipWithin;
use timeout::{Awaited, Timed, timed};
pub use timer::Timer;

use crate::{
    Operators,
    blueprint::{at_least_one, picture::Label},
    engine::{Arbitrated, Inline, Staged},
};

impl<B: Operators> TimeOps for B {}

/// The [`Operators`] that depend on Tokio's clock, paused or not. All but `skip_within` need a
/// runtime.
///
/// A time-out is an [`ErrorKind::TimedOut`](rs_api::ErrorKind::TimedOut).
pub trait TimeOps: Operators {
    /// Keeps the elements that arrive within `time` of the start.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does, or when the time is up, and then cancels upstream.
    /// - **Fails** when upstream does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let ticks = Source::tick(Duration::ZERO, Duration::from_secs(2), 'x');
    /// assert_eq!(ticks.take_within(Duration::from_secs(5)).run_collect::<Vec<_>>().await?, ['x'; 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "takeWithin")]
    fn take_within(self, time: Duration) -> Self::With<Self::Item, Timed> {
        self.then(Label::seeding("take_within"), timed("take_within", Awaited::Nothing, time))
    }

    /// Drops the elements that arrive within `time` of the start.
    ///
    /// - **Emits** when upstream does, once the time is up.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let numbers = Source::from_iter(0..4).throttle(1, Duration::from_secs(2));
    /// assert_eq!(numbers.skip_within(Duration::from_secs(3)).run_collect::<Vec<_>>().await?, [2, 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "dropWithin")]
    fn skip_within(self, time: Duration) -> Self::With<Self::Item, Inline<SkipWithin>> {
        self.then("skip_within", Inline(SkipWithin { time, until: None }))
    }

    /// Gathers elements into groups of at most `size`, and closes a group early once `wait` has
    /// passed since its first element.
    ///
    /// - **Emits** when a group is full or its time is up. No group is empty.
    /// - **Backpressures** when a closed group is waiting for demand.
    /// - **Completes** after upstream does and the last group is out.
    /// - **Fails** likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let pairs = Source::from_iter(1..=3).grouped_within(2, Duration::from_secs(60));
    /// assert_eq!(pairs.run_collect::<Vec<_>>().await?, [vec![1, 2], vec![3]]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    #[doc(alias("groupedWithin", "bufferTimeout", "chunks_timeout"))]
    #[track_caller]
    fn grouped_within(
        self,
        size: usize,
        wait: Duration,
    ) -> Self::With<Vec<Self::Item>, Staged<Self::Item, (usize, Duration), GroupedWithin<Self::Item>>>
    {
        let size = at_least_one("grouped_within", "size", size);
        self.then("grouped_within", Staged((size, wait), GroupedWithin::new))
    }

    /// Holds each element for `time` from its arrival. The delays overlap, for [up to
    /// 64](crate::Attributes::prefetch) elements.
    ///
    /// - **Emits** when the oldest element's time is up.
    /// - **Backpressures** when the buffer is full.
    /// - **Completes** after upstream does and the last element is out.
    /// - **Fails** likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let start = tokio::time::Instant::now();
    /// Source::from_iter(0..3).delay(Duration::from_secs(5)).run_for_each(drop).await?;
    /// assert_eq!(start.elapsed().as_secs(), 5);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "delayElements")]
    fn delay(
        self,
        time: Duration,
    ) -> Self::With<Self::Item, Staged<Self::Item, Duration, Delay<Self::Item>>> {
        self.then("delay", Staged(time, Delay::new))
    }

    /// Requests nothing from upstream until `time` has passed.
    ///
    /// - **Emits** when upstream does, once the time is up.
    /// - **Backpressures** until then, and when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let start = tokio::time::Instant::now();
    /// Source::single(1).initial_delay(Duration::from_secs(5)).run_for_each(drop).await?;
    /// assert_eq!(start.elapsed().as_secs(), 5);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "initialDelay")]
    fn initial_delay(
        self,
        time: Duration,
    ) -> Self::With<Self::Item, Arbitrated<Duration, InitialDelay>> {
        self.then("initial_delay", Arbitrated(time, InitialDelay::new))
    }

    /// Keeps only the elements that are followed by `quiet` with no other, or by the end.
    ///
    /// - **Emits** when upstream has been quiet for long enough, or has ended.
    /// - **Backpressures** while such an element waits for demand.
    /// - **Completes** after upstream does and the last element is out.
    /// - **Fails** likewise.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let typed = Source::from_iter(["r", "ru", "rust"]).debounce(Duration::from_millis(300));
    /// assert_eq!(typed.run_collect::<Vec<_>>().await?, ["rust"]);
    /// # Ok(()) }
    /// ```
    fn debounce(
        self,
        quiet: Duration,
    ) -> Self::With<Self::Item, Staged<Self::Item, Duration, Debounce<Self::Item>>> {
        self.then("debounce", Staged(quiet, Debounce::new))
    }

    /// Emits an element from `filler` whenever nothing has been emitted for `idle`. It holds one
    /// element from upstream.
    ///
    /// - **Emits** when upstream does, or the time is up.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or `filler` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let late = Source::single("data").initial_delay(Duration::from_secs(5));
    /// assert_eq!(late.keep_alive(Duration::from_secs(2), || "ping").run_collect::<Vec<_>>().await?, ["ping", "ping", "data"]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `idle` is 0.
    #[doc(alias = "keepAlive")]
    #[track_caller]
    fn keep_alive<F>(
        self,
        idle: Duration,
        filler: F,
    ) -> Self::With<Self::Item, Staged<Self::Item, (Duration, F), KeepAlive<Self::Item, F>>>
    where
        F: FnMut() -> Self::Item + Send + 'static,
    {
        assert!(!idle.is_zero(), "`keep_alive` needs an idle time longer than 0");
        self.then(Label::seeding("keep_alive"), Staged((idle, filler), KeepAlive::new))
    }

    /// Fails unless upstream emits or ends within `limit` of the first request.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or the time is up.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let silent = Source::<u8>::never().initial_timeout(Duration::from_secs(1));
    /// assert_eq!(silent.run_collect::<Vec<_>>().await.unwrap_err().to_string(), "no first element within 1s");
    /// # Ok(()) }
    /// ```
    #[doc(alias = "initialTimeout")]
    fn initial_timeout(self, limit: Duration) -> Self::With<Self::Item, Timed> {
        self.then(
            Label::seeding("initial_timeout"),
            timed("initial_timeout", Awaited::First, limit),
        )
    }

    /// Fails if upstream owes an element for `limit`. Time in which downstream has no demand does
    /// not count.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or the time is up.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let stalls = Source::single(1).concat(Source::never()).idle_timeout(Duration::from_secs(1));
    /// assert_eq!(stalls.run_collect::<Vec<_>>().await.unwrap_err().kind(), ErrorKind::TimedOut);
    /// # Ok(()) }
    /// ```
    #[doc(alias("idleTimeout", "timeout"))]
    fn idle_timeout(self, limit: Duration) -> Self::With<Self::Item, Timed> {
        self.then(Label::seeding("idle_timeout"), timed("idle_timeout", Awaited::Next, limit))
    }

    /// Fails unless the stream ends within `limit` of the start.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or the time is up.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let endless = Source::tick(Duration::ZERO, Duration::from_secs(1), ()).completion_timeout(Duration::from_secs(5));
    /// assert_eq!(endless.run_collect::<Vec<_>>().await.unwrap_err().kind(), ErrorKind::TimedOut);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "completionTimeout")]
    fn completion_timeout(self, limit: Duration) -> Self::With<Self::Item, Timed> {
        self.then(
            Label::seeding("completion_timeout"),
            timed("completion_timeout", Awaited::End, limit),
        )
    }

    /// Fails if downstream has no demand for `limit`.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or the time is up.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let impatient = Source::from_iter(0..9).backpressure_timeout(Duration::from_secs(1));
    /// assert_eq!(impatient.initial_delay(Duration::from_secs(5)).run_collect::<Vec<_>>().await.unwrap_err().kind(), ErrorKind::TimedOut);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "backpressureTimeout")]
    fn backpressure_timeout(self, limit: Duration) -> Self::With<Self::Item, Timed> {
        self.then("backpressure_timeout", timed("backpressure_timeout", Awaited::Demand, limit))
    }
}
