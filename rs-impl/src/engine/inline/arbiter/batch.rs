//! The batch that an arbiter passes down. It requests from inside upstream's batch, so that one
//! batch can serve many small requests (R2).

use std::mem;

use rs_api::{Error, ErrorKind, Subscriber, Subscription};

use super::{Progress, Shared};
use crate::engine::{Directive, Lent, Scope, Transform, Verdict, guarded};

/// An arbiter's accounts.
#[derive(Default)]
pub struct Ledger {
    /// What downstream has requested and not been given.
    pub demand: u64,
    /// What the current stream has been asked for and not delivered.
    pub awaited: u64,
    pub emitted: u64,
    /// How the stream ends, once all that the transform holds is out.
    pub end: Option<Result<(), Error>>,
    /// The transform is not called again.
    pub is_finished: bool,
    /// No stream is under way, so the transform is asked even if there is no demand.
    pub is_between_streams: bool,
}

impl Ledger {
    pub fn progress(&self, is_draining: bool) -> Progress {
        let (has_demand, has_ended) = (self.demand > 0, self.end.is_some());
        Progress { emitted: self.emitted, has_demand, has_ended, is_draining }
    }

    pub fn finish(&mut self, end: Result<(), Error>) {
        (self.end, self.is_finished) = (Some(end), true);
    }

    /// Takes a verdict that ends the stream, or a failed call. Returns the output for it.
    #[cold]
    pub fn take<I, X: Transform<I>>(
        &mut self,
        answer: Result<Verdict<X::Item>, Error>,
        transform: &mut X,
        scope: &Scope,
    ) -> Option<X::Item> {
        let (output, end) = match answer {
            Ok(Verdict::Last(output)) => (Some(output), Some(Ok(()))),
            Ok(Verdict::End(end)) => (None, Some(end)),
            Ok(_swap_with_elements_awaited) => (None, Some(Err(flooded()))),
            Err(error) => {
                let directive = if X::SUPERVISED { scope.supervise(error) } else { Err(error) };
                let output =
                    guarded(|| transform.failed(directive.clone().unwrap_or(Directive::Stop)));
                let failure = directive.err().or(output.as_ref().err().cloned());
                (output.ok().flatten(), failure.map(Err))
            }
        };
        end.into_iter().for_each(|end| self.finish(end.map_err(|error| scope.blame(error))));
        output
    }
}

pub fn flooded() -> Error {
    let message = "more elements came than there is room for: upstream broke rule 1.1, or a \
                   transform's `demand` is too high";
    Error::with_kind(ErrorKind::Protocol, message)
}

/// What a batch needs only now and then.
pub struct Surroundings<'a> {
    pub shared: &'a Shared,
    /// `None` outside upstream's signals.
    pub upstream: Option<&'a dyn Subscription>,
    /// The most outputs in a row that need no element. A batch must be finite.
    pub limit: usize,
}

struct Answers<'a, It, X> {
    items: It,
    transform: &'a mut X,
    around: &'a Surroundings<'a>,
    ledger: &'a mut Ledger,
    // Taken out of the ledger, so that the compiler can keep them in registers.
    demand: u64,
    awaited: u64,
    emitted: u64,
    left: usize,
    is_closed: bool,
}

/// Passes the answers to `items` on to `subscriber`, as a batch or one by one.
#[inline]
pub fn emit<It: Iterator, X: Transform<It::Item>, const AS_BATCH: bool>(
    items: It,
    transform: &mut X,
    subscriber: &mut impl Subscriber<X::Item>,
    ledger: &mut Ledger,
    around: &Surroundings<'_>,
) {
    let (demand, awaited, left) = (mem::take(&mut ledger.demand), ledger.awaited, around.limit);
    let mut answers = Answers {
        items,
        transform,
        around,
        ledger,
        demand,
        awaited,
        emitted: 0,
        left,
        is_closed: false,
    };
    // Each kind of batch that starts here is compiled anew for every operator downstream.
    if const { AS_BATCH || X::EXPANDS } {
        subscriber.on_next_batch(Lent(&mut answers));
    } else {
        for output in Lent(&mut answers) {
            subscriber.on_next(output);
        }
    }
    let Answers { ledger, demand, awaited, emitted, .. } = answers;
    (ledger.demand, ledger.awaited) = (ledger.demand + demand, awaited);
    ledger.emitted += emitted;
}

impl<It: Iterator, X: Transform<It::Item>> Answers<'_, It, X> {
    /// `None` at the end of the batch. Upstream's `next` is called in one place only: in a chain,
    /// each further call would multiply the code that is inlined.
    #[inline]
    fn answer(&mut self) -> Result<Option<Verdict<X::Item>>, Error> {
        if self.demand > 0 && (self.awaited > 0 || self.left > 0) {
            if let Some(output) = self.transform.more()? {
                self.left = self.left.saturating_sub(1);
                return Ok(Some(Verdict::Emit(output)));
            }
            if self.awaited == 0
                && let Some(upstream) = self.around.upstream
            {
                (self.awaited, self.left) = (self.transform.demand(self.demand), self.around.limit);
                if self.awaited > 0 {
                    upstream.request(self.awaited);
                }
            }
        }
        // R2: upstream's batch is read to its end, even if nothing is awaited.
        let Some(item) = self.items.next() else { return Ok(None) };
        if self.awaited == 0 || self.demand == 0 {
            return Ok(Some(Verdict::End(Err(flooded()))));
        }
        self.awaited -= 1;
        self.transform.apply(item).map(Some)
    }

    #[inline]
    fn close(&mut self) {
        self.ledger.demand += mem::take(&mut self.demand);
        self.is_closed = true;
    }
}

impl<It: Iterator, X: Transform<It::Item>> Iterator for Answers<'_, It, X> {
    type Item = X::Item;

    #[inline]
    fn next(&mut self) -> Option<X::Item> {
        loop {
            if self.demand == 0 {
                if self.is_closed {
                    return None;
                }
                self.demand = self.around.shared.take_requested();
            }
            let answer = match guarded(|| self.answer()) {
                Ok(Ok(Some(Verdict::Emit(output)))) => {
                    (self.demand, self.emitted) = (self.demand - 1, self.emitted + 1);
                    return Some(output);
                }
                Ok(Ok(Some(Verdict::Skip))) => continue,
                Ok(Ok(Some(Verdict::Swap))) if self.awaited == 0 => {
                    self.left = 0;
                    continue;
                }
                Ok(Ok(None)) => {
                    self.close();
                    return None;
                }
                Ok(Ok(Some(end))) => Ok(end),
                Ok(Err(error)) | Err(error) => Err(error),
            };
            let output = self.ledger.take(answer, self.transform, &self.around.shared.scope);
            let count = u64::from(output.is_some());
            (self.demand, self.emitted) = (self.demand - count, self.emitted + count);
            if self.ledger.is_finished {
                self.close();
            }
            if output.is_some() {
                return output;
            }
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.demand.try_into().ok())
    }
}
