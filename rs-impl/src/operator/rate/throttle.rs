use std::time::Duration;

use rs_api::{Error, ErrorKind, Subscriber};
use tokio::time::Instant;

use crate::{
    blueprint::at_least_one,
    engine::{Alarm, Context, Home, Inlet, Logic, Step, after},
};

/// Timers are late by a millisecond or more. Up to this much of that is made up for.
const LATENESS: Duration = Duration::from_millis(10);

/// How fast [`throttle_with`](crate::RateOps::throttle_with) lets elements pass: a bucket that
/// fills steadily, starts full, and pays for each element.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Rate {
    cost: u64,
    period: Duration,
    burst: Option<u64>,
    enforcing: bool,
}

impl Rate {
    /// Allows elements that cost `cost` in total in each `period`.
    ///
    /// # Panics
    ///
    /// If `cost` or `period` is 0.
    #[track_caller]
    pub fn new(cost: u64, period: Duration) -> Self {
        assert!(!period.is_zero(), "`Rate::new` needs a period longer than 0");
        Self {
            cost: at_least_one("Rate::new", "cost", cost),
            period,
            burst: None,
            enforcing: false,
        }
    }

    /// Sets the size of the bucket: how much may pass at once after a pause. An element that costs
    /// more waits for the difference.
    ///
    /// The default is what the rate allows in 10 ms, and at least 1. For an enforced rate it is one
    /// period's worth.
    ///
    /// # Panics
    ///
    /// If `cost` is 0.
    #[track_caller]
    pub fn burst(self, cost: u64) -> Self {
        Self { burst: Some(at_least_one("Rate::burst", "cost", cost)), ..self }
    }

    /// Fails the stream with [`ErrorKind::LimitExceeded`] when an element comes too early, in place
    /// of making it wait.
    pub fn enforcing(self) -> Self {
        Self { enforcing: true, ..self }
    }

    // Credit is counted in cost times nanoseconds, so that no rate is rounded.

    fn price(&self, cost: u64) -> u128 {
        self.period.as_nanos().saturating_mul(cost.into())
    }

    fn earned_in(&self, time: Duration) -> u128 {
        time.as_nanos().saturating_mul(self.cost.into())
    }

    fn time_to_earn(&self, credit: u128) -> Duration {
        credit.div_ceil(self.cost.into()).try_into().map_or(Duration::MAX, Duration::from_nanos)
    }

    fn capacity(&self) -> u128 {
        match self.burst {
            Some(burst) => self.price(burst),
            None if self.enforcing => self.price(self.cost),
            None => self.price(1).max(self.earned_in(LATENESS)),
        }
    }
}

#[derive(Clone)]
pub struct Throttle<F> {
    rate: Rate,
    cost: F,
    credit: u128,
    counted: Option<Instant>,
}

impl<F> Throttle<F> {
    pub fn new(rate: Rate, cost: F) -> Self {
        Self { rate, cost, credit: rate.capacity(), counted: None }
    }

    /// `owed` is the price of the element that has been waiting for credit, if one has.
    fn earn(&mut self, now: Instant, owed: Option<u128>) {
        let time = now - self.counted.replace(now).unwrap_or(now);
        let late = owed.map_or(0, |price| price.saturating_add(self.rate.earned_in(LATENESS)));
        let most = self.rate.capacity().max(late).max(self.credit);
        self.credit = self.credit.saturating_add(self.rate.earned_in(time)).min(most);
    }
}

impl<T: Send + 'static, F: FnMut(&T) -> u64 + Send + 'static> Logic<T> for Throttle<F> {
    type Item = T;
    /// The next element with its price.
    type State = (Option<(u128, T)>, Alarm);

    fn step(
        &mut self,
        (next, alarm): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        let (scope, now) = (cx.scope(), Instant::now());
        input.pull(cx);
        self.earn(now, next.as_ref().map(|(price, _)| *price));

        let Self { rate, cost, credit, .. } = self;
        cx.emit_each(|| {
            if next.is_none() {
                *next = input.next_with(scope, |item| (rate.price(cost(&item)), item));
            }
            let (price, item) = next.take_if(|(price, _)| price <= credit)?;
            *credit -= price;
            Some(item)
        });

        let Some((price, _)) = next else { return Ok(input.outcome()) };
        if rate.enforcing {
            let message = format!("the stream is faster than {} in {:?}", rate.cost, rate.period);
            return Err(Error::with_kind(ErrorKind::LimitExceeded, message));
        }
        let due = after(now, rate.time_to_earn(price.saturating_sub(*credit)));
        Ok(if cx.demand() > 0 && alarm.has_reached(cx, due) { Step::Again } else { input.wait() })
    }

    fn home(&self) -> Home {
        Home::Task("throttle")
    }
}
