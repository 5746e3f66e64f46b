//! The state of one subscription: its demand, and whether it has been told to stop.

use rs_api::Error;

use super::{RUNAWAY_LIMIT, end::End};

/// From here on, demand is not counted down (3.17).
const UNBOUNDED: u64 = i64::MAX as u64;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// A request overwrites the demand.
    Replaces,
    /// The demand becomes the larger of itself and the request.
    KeepsLarger,
    /// The sum wraps at 2^64.
    Wraps,
    /// The sum overflows with a panic, as `+` does in a debug build.
    OverflowPanics,
    /// A request is cast to `i64`, so that the largest ones count as negative.
    CastToSigned,
    /// Each request is clamped to `i64`, but their sum wraps.
    SignedSumWraps,
    /// A request is cast to `u32`.
    CastTo32Bits,
    /// The demand is clamped to the size of a buffer, 1024.
    Clamped,
    /// A request that is large and not unbounded is cut to 100,000.
    ClampedWhenLarge,
    /// A request that equals the demand that is left is taken for a repeat.
    RepeatIgnored,
    /// The demand shares a word with other fields, and its sum wraps at 2^40.
    PackedSumWraps,
    /// A request of `u16::MAX` means "no limit".
    SentinelIs65535,
    /// Requests wait in a queue of 64, and those that find it full are dropped.
    QueueOverflows,
    /// The demand starts at 1.
    StartsAtOne,
    /// A request of more than a page of 32 is rounded up to whole pages.
    RoundsUpToPages,
    /// Every request but the first gets one more, for a look-ahead that is counted twice.
    LaterRequestsGetOneMore,
    /// A request of 4096 or more takes a fast path that does not count.
    LargeMeansUnbounded,
    /// Any request opens the gate for good.
    Floods,
    /// `request(0)` does nothing.
    ZeroIgnored,
    /// `request(0)` is only looked for while there is no demand.
    ZeroIgnoredWithDemand,
    /// `request(0)` is only looked for in the first request.
    ZeroIgnoredLater,
    /// `request(0)` means "no limit".
    ZeroMeansUnbounded,
    /// `request(0)` fails an assertion.
    ZeroPanics,
    /// `request(0)` is taken as a cancel.
    ZeroCancels,
    /// `request(0)` fails the stream with an error of the wrong kind.
    ZeroGivesUserError,
    /// `cancel` only sets the demand to 0.
    CancelOnlyPauses,
    /// A cancel is only looked for once the demand has run out.
    CancelWaitsForDemand,
    /// A second `cancel` unwraps what the first one took.
    SecondCancelPanics,
    /// `cancel` unwraps a send to a worker that has finished.
    CancelAfterEndPanics,
    /// `request` unwraps a send to a worker that has finished.
    RequestAfterEndPanics,
    /// `request` unwraps what `cancel` took.
    RequestAfterCancelPanics,
}

/// The answer to "may I deliver one element?".
pub enum Claim {
    Granted,
    Wait,
    End(End),
}

#[derive(Default)]
pub struct Demand {
    fault: Option<Fault>,
    demand: u64,
    requests: u64,
    /// Requests since the last claim.
    queued: u64,
    stop: Option<End>,
    /// How many requested elements may still follow a cancel.
    linger: u64,
    /// How many more claims a runaway gets. At 0 the stream stalls.
    fuse: Option<u64>,
    orphaned: bool,
    finished: bool,
}

impl Demand {
    pub fn new(fault: Option<Fault>, linger: u64) -> Self {
        let demand = u64::from(fault == Some(Fault::StartsAtOne));
        Self { fault, demand, linger, ..Self::default() }
    }

    pub fn request(&mut self, n: u64) {
        match self.fault {
            Some(Fault::RequestAfterEndPanics) if self.finished => panic!("the channel is closed"),
            Some(Fault::RequestAfterCancelPanics) if self.cancelled() => panic!("no stream"),
            _ if self.stop.is_some() || self.finished => return,
            _ if n == 0 => self.request_zero(),
            _ => self.demand = self.sum(n),
        }
        self.requests += 1;
        self.queued += 1;
    }

    fn sum(&mut self, n: u64) -> u64 {
        let demand = self.demand;
        let sum = demand.saturating_add(n);
        let Some(fault) = self.fault else { return sum };
        match fault {
            Fault::Replaces => n,
            Fault::KeepsLarger => demand.max(n),
            Fault::Wraps => demand.wrapping_add(n),
            Fault::OverflowPanics => demand.checked_add(n).expect("attempt to add with overflow"),
            Fault::CastToSigned => (demand as i64).saturating_add(n as i64).max(0) as u64,
            Fault::SignedSumWraps => {
                (demand as i64).wrapping_add(n.min(UNBOUNDED) as i64).max(0) as u64
            }
            Fault::CastTo32Bits => demand.saturating_add(u64::from(n as u32)),
            Fault::Clamped => sum.min(1024),
            Fault::ClampedWhenLarge if (100_000..1 << 31).contains(&sum) => 100_000,
            Fault::RepeatIgnored if n == demand && (9..1 << 15).contains(&n) => demand,
            Fault::PackedSumWraps if n < 1 << 40 && demand < 1 << 40 => sum % (1 << 40),
            Fault::SentinelIs65535 if n == 65_535 => self.flood(),
            Fault::QueueOverflows if self.queued >= 64 => demand,
            Fault::RoundsUpToPages if n > 32 => sum.saturating_add((32 - n % 32) % 32),
            Fault::LaterRequestsGetOneMore if self.requests > 0 => sum.saturating_add(1),
            Fault::LargeMeansUnbounded if (4096..RUNAWAY_LIMIT).contains(&n) => self.flood(),
            Fault::Floods if n < RUNAWAY_LIMIT => self.flood(),
            _ => sum,
        }
    }

    fn request_zero(&mut self) {
        match self.fault {
            Some(Fault::ZeroIgnored) => {}
            Some(Fault::ZeroIgnoredWithDemand) if self.demand > 0 => {}
            Some(Fault::ZeroIgnoredLater) if self.requests > 0 => {}
            Some(Fault::ZeroMeansUnbounded) => self.demand = self.flood(),
            Some(Fault::ZeroPanics) => panic!("assertion failed: n > 0"),
            Some(Fault::ZeroCancels) => self.stop = Some(End::Cancelled),
            Some(Fault::ZeroGivesUserError) => self.stop = Some(End::Failed(Error::new("n is 0"))),
            _ => self.stop = Some(End::Failed(Error::invalid_demand())),
        }
    }

    fn flood(&mut self) -> u64 {
        self.limit_runaway();
        u64::MAX
    }

    pub fn cancel(&mut self) {
        match self.fault {
            Some(Fault::CancelOnlyPauses) => self.demand = 0,
            Some(Fault::SecondCancelPanics) if self.cancelled() => panic!("already taken"),
            Some(Fault::CancelAfterEndPanics) if self.finished => panic!("the channel is closed"),
            _ => self.stop = Some(End::Cancelled),
        }
    }

    /// Takes one unit of demand, if the stream is live and has one.
    pub fn claim(&mut self) -> Claim {
        self.queued = 0;
        if self.cancelled() && self.linger > 0 && self.has_demand() {
            self.linger -= 1;
        } else if let Some(end) = self.stop.clone().filter(|_| !self.overruns_cancel()) {
            return Claim::End(end);
        }
        if !self.has_demand() {
            return if self.orphaned { Claim::End(End::Orphaned) } else { Claim::Wait };
        }
        self.demand -= u64::from(self.demand < UNBOUNDED);
        self.fuse = self.fuse.map(|left| left - 1);
        Claim::Granted
    }

    /// Takes all the demand there is.
    pub fn claim_all(&mut self) -> u64 {
        if self.demand < UNBOUNDED { std::mem::take(&mut self.demand) } else { self.demand }
    }

    /// Whether a claim would get any answer but [`Claim::Wait`].
    pub fn ready(&self) -> bool {
        self.has_demand() || self.stop.is_some() || self.orphaned
    }

    fn has_demand(&self) -> bool {
        self.demand > 0 && self.fuse != Some(0)
    }

    pub fn outstanding(&self) -> u64 {
        self.demand
    }

    pub fn requests(&self) -> u64 {
        self.requests
    }

    /// The end that the subscriber has brought about, if any.
    pub fn stop(&self) -> Option<End> {
        self.stop.clone()
    }

    pub fn cancelled(&self) -> bool {
        matches!(self.stop, Some(End::Cancelled))
    }

    pub fn overruns_cancel(&self) -> bool {
        self.fault == Some(Fault::CancelWaitsForDemand) && self.cancelled() && self.has_demand()
    }

    /// Limits a stream that a fault has set running.
    pub fn limit_runaway(&mut self) {
        self.fuse.get_or_insert(RUNAWAY_LIMIT);
    }

    /// Grants nothing more. A cancel still works.
    pub fn stall(&mut self) {
        self.fuse = Some(0);
    }

    /// Notes that every handle is gone.
    pub fn orphan(&mut self) {
        self.orphaned = true;
    }

    /// Notes that a terminal signal is on its way.
    pub fn finish(&mut self) {
        self.finished = true;
    }
}
