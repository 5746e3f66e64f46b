use std::time::Duration;

use rs_api::{Error, Subscriber};
use tokio::time::Instant;

use crate::{
    KillSwitch, Source,
    blueprint::{Plan, part::Chain},
    engine::{Context, Driven, Home, Hooked, Length, Stage, Step},
    running::Switched,
    stage::{Alarm, after},
};

type Ticks<T> = Chain<Driven<Tick<T>>, Hooked<Switched>>;

impl<T: Clone + Send + 'static> Source<T> {
    /// Emits `item` after `first`, and then at every `interval` from that. Materializes a
    /// [`KillSwitch`]. It runs on a Tokio task.
    ///
    /// A tick that finds no demand waits for it. Those that fall due meanwhile are skipped.
    ///
    /// - **Emits** when a tick is due.
    /// - **Completes** when the switch is shut down.
    /// - **Fails** when it aborts.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() -> Result<(), Error> {
    /// let ticks = Source::tick(Duration::ZERO, Duration::from_secs(2), ());
    /// let (switch, count) = ticks.to_mat(Sink::count(), Keep::both).run();
    /// tokio::time::sleep(Duration::from_secs(5)).await;
    /// switch.shutdown();
    /// assert_eq!(count.await?, 3);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `interval` is 0.
    #[doc(alias = "interval")]
    #[track_caller]
    pub fn tick(
        first: Duration,
        interval: Duration,
        item: T,
    ) -> Source<T, Plan<(Duration, Duration, T), Ticks<T>, KillSwitch>> {
        assert!(!interval.is_zero(), "`Source::tick` needs an interval longer than 0");
        Source::from_def(Plan::new("tick", (first, interval, item), |(first, interval, item)| {
            let tick = Tick { first, interval, item, due: None, alarm: Alarm::default() };
            let (stop, switch) = KillSwitch::new().build();
            (Chain(Driven(tick), stop), switch)
        }))
    }
}

pub struct Tick<T> {
    first: Duration,
    interval: Duration,
    item: T,
    due: Option<Instant>,
    alarm: Alarm,
}

impl<T: Clone + Send + 'static> Stage for Tick<T> {
    type Item = T;
    const GENERATES: bool = true;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let due = *self.due.get_or_insert_with(|| after(Instant::now(), self.first));
        if cx.demand() > 0 && self.alarm.has_reached(cx, due) {
            let now = Instant::now();
            let into_interval = (now - due).as_nanos() % self.interval.as_nanos();
            self.due = Some(after(now, self.interval - Duration::from_nanos(into_interval as u64)));
            cx.emit_held(&mut Some(self.item.clone()));
        }
        Ok(Step::Wait)
    }

    fn length(&self) -> Length {
        Length::Endless
    }

    fn home(&self) -> Home {
        Home::Task("Source::tick")
    }
}
