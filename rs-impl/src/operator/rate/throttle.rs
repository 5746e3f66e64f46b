use std::{sync::Arc, time::Duration};

use rs_api::{Error, ErrorKind};
use tokio::time::Instant;

use crate::{
    blueprint::at_least_one,
    engine::{Arbiter, Arbitrated, Next, Progress, Schedulable, Scope, Transform, Verdict},
    operator::time::Timer,
    stage::after,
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

    // Tokens are counted in cost times nanoseconds, so that no rate is rounded.

    fn price(&self, cost: u64) -> u128 {
        self.period.as_nanos().saturating_mul(cost.into())
    }

    fn earned_in(&self, time: Duration) -> u128 {
        time.as_nanos().saturating_mul(self.cost.into())
    }

    fn time_to_earn(&self, tokens: u128) -> Duration {
        tokens.div_ceil(self.cost.into()).try_into().map_or(Duration::MAX, Duration::from_nanos)
    }

    fn capacity(&self) -> u128 {
        match self.burst {
            Some(burst) => self.price(burst),
            None if self.enforcing => self.price(self.cost),
            None => self.price(1).max(self.earned_in(LATENESS)),
        }
    }
}

pub type Throttled<T, F> = Arbitrated<(Rate, Option<F>), Throttle<T, F>>;

pub struct Throttle<T, F> {
    rate: Rate,
    /// `None` if each element costs 1, which shows how many can be paid for.
    cost: Option<F>,
    tokens: u128,
    counted: Option<Instant>,
    /// Whether the stream may have waited since the tokens were counted.
    is_stale: bool,
    /// The element that waits for tokens, with its price.
    held: Option<(u128, T)>,
    timer: Timer,
}

impl<T, F> Throttle<T, F> {
    pub fn new((rate, cost): (Rate, Option<F>)) -> Self {
        let (tokens, timer) = (rate.capacity(), Timer::default());
        Self { rate, cost, tokens, counted: None, is_stale: true, held: None, timer }
    }

    fn earn(&mut self) -> Instant {
        let now = self.timer.now();
        let time = now - self.counted.replace(now).unwrap_or(now);
        let owed = self.held.as_ref().map(|(price, _)| price);
        let late = owed.map_or(0, |price| price.saturating_add(self.rate.earned_in(LATENESS)));
        let most = self.rate.capacity().max(late).max(self.tokens);
        self.tokens = self.tokens.saturating_add(self.rate.earned_in(time)).min(most);
        now
    }
}

impl<T: Send + 'static, F: FnMut(&T) -> u64 + Send + 'static> Transform<T> for Throttle<T, F> {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        if std::mem::take(&mut self.is_stale) {
            self.earn();
        }
        let price = self.rate.price(self.cost.as_mut().map_or(1, |cost| cost(&item)));
        let Some(left) = self.tokens.checked_sub(price) else {
            self.held = Some((price, item));
            return Ok(Verdict::Swap);
        };
        self.tokens = left;
        Ok(Verdict::Emit(item))
    }

    #[inline]
    fn demand(&self, outputs: u64) -> u64 {
        let paid = if self.cost.is_none() { self.tokens / self.rate.price(1) } else { 1 };
        paid.clamp(1, outputs.into()) as u64
    }

    #[inline]
    fn more(&mut self) -> Result<Option<T>, Error> {
        let paid = self.held.take_if(|(price, _)| *price <= self.tokens);
        Ok(paid.map(|(price, item)| {
            self.tokens -= price;
            item
        }))
    }

    fn swap(&mut self, arbiter: impl Arbiter<T>) -> Result<(), Error> {
        if self.held.is_some() {
            arbiter.then(Next::Wait);
        }
        Ok(())
    }

    fn attach(&mut self, scope: &Scope, arbiter: Arc<dyn Schedulable>) -> Result<(), Error> {
        self.timer.start("throttle", scope, arbiter)
    }

    fn watch(&mut self, _: Progress) -> Option<Result<(), Error>> {
        self.is_stale = true;
        let price = self.held.as_ref()?.0;
        let (now, Rate { cost, period, enforcing, .. }) = (self.earn(), self.rate);
        let missing = price.checked_sub(self.tokens).filter(|&missing| missing > 0)?;
        self.timer.has_reached(now, after(now, self.rate.time_to_earn(missing)));
        enforcing.then(|| {
            let message = format!("the stream is faster than {cost} in {period:?}");
            Err(Error::with_kind(ErrorKind::LimitExceeded, message))
        })
    }
}
