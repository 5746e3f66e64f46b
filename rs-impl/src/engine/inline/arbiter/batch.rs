//! The batch that an arbiter passes down. It requests from inside upstream's batch, so that one
//! batch can serve many small requests (R2).

use std::ops::ControlFlow::{self, Break, Continue};

use rs_api::{Error, ErrorKind, Subscriber, Subscription};

use super::{Progress, Shared, Stops};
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
    pub fn progress(&self, stops: Stops) -> Progress {
        let (has_demand, has_ended) = (self.demand > 0, self.end.is_some());
        Progress { emitted: self.emitted, has_demand, has_ended, stops }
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
    answering: Answering<'a, X>,
}

/// All of a batch but its iterator, whose type must not go into the name of a closure.
struct Answering<'a, X> {
    transform: &'a mut X,
    around: &'a Surroundings<'a>,
    ledger: &'a mut Ledger,
    // Taken out of the ledger, so that the compiler can keep them in registers.
    demand: u64,
    awaited: u64,
    /// How many more outputs may come before the next element.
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
    let (demand, awaited, left) = (ledger.demand, ledger.awaited, around.limit);
    // All demand counts as emitted, until what is left of it is put back.
    ledger.emitted = ledger.emitted.wrapping_add(demand);
    let answering =
        Answering { transform, around, ledger, demand, awaited, left, is_closed: false };
    let mut answers = Answers { items, answering };
    // Each kind of batch that starts here is compiled anew for every operator downstream.
    if const { AS_BATCH || X::EXPANDS } {
        subscriber.on_next_batch(Lent(&mut answers));
    } else {
        for output in Lent(&mut answers) {
            subscriber.on_next(output);
        }
    }
    let Answering { ledger, demand, awaited, .. } = answers.answering;
    (ledger.demand, ledger.awaited) = (demand, awaited);
    ledger.emitted = ledger.emitted.wrapping_sub(demand);
}

impl<X> Answering<'_, X> {
    #[inline(always)]
    fn settle<I>(&mut self, answer: Result<Verdict<X::Item>, Error>) -> Option<X::Item>
    where
        X: Transform<I>,
    {
        let output = self.ledger.take(answer, self.transform, &self.around.shared.scope);
        self.is_closed = self.ledger.is_finished;
        output
    }

    /// An output that needs no element. If there is none, it sees that one has been requested.
    #[inline(always)]
    fn more<I>(&mut self) -> Option<X::Item>
    where
        X: Transform<I>,
    {
        if self.demand == 0 {
            self.demand = self.around.shared.take_requested();
            self.ledger.emitted = self.ledger.emitted.wrapping_add(self.demand);
        }
        while self.demand > 0 && (self.awaited > 0 || self.left > 0) && !self.is_closed {
            let answer = match guarded(|| self.transform.more()) {
                Ok(Ok(Some(output))) => {
                    self.left = self.left.saturating_sub(1);
                    return Some(output);
                }
                Ok(Ok(None)) => {
                    let upstream = self.around.upstream.filter(|_| self.awaited == 0)?;
                    let requested = guarded(|| {
                        self.awaited = self.transform.demand(self.demand);
                        (self.awaited > 0).then(|| upstream.request(self.awaited));
                    });
                    self.left = self.around.limit;
                    Ok(Verdict::End(Err(requested.err()?)))
                }
                Ok(Err(error)) | Err(error) => Err(error),
            };
            self.left = self.left.saturating_sub(1);
            if let Some(output) = self.settle(answer) {
                return Some(output);
            }
        }
        None
    }

    /// One pass of the loop over upstream's batch. It stops with what `f` has found, or else with an
    /// output for `f` or with nothing, whenever the next element is not a matter of course.
    #[inline(always)]
    fn body<I, B>(
        &mut self,
        f: &mut impl FnMut(X::Item) -> Option<B>,
    ) -> impl FnMut(I) -> Option<ControlFlow<B, Option<X::Item>>>
    where
        X: Transform<I>,
    {
        let is_expected = self.awaited > 0 && self.demand > 0;
        move |item| {
            if !is_expected {
                return Some(Continue(self.settle(Ok(Verdict::End(Err(flooded()))))));
            }
            self.awaited -= 1;
            match guarded(|| self.transform.apply(item)) {
                Ok(Ok(Verdict::Emit(output))) => {
                    self.demand -= 1;
                    if let Some(found) = f(output) {
                        return Some(Break(found));
                    }
                }
                Ok(Ok(Verdict::Skip)) => {}
                Ok(Ok(Verdict::Swap)) if self.awaited == 0 => self.left = 0,
                Ok(answer) => return Some(Continue(self.settle(answer))),
                Err(panic) => return Some(Continue(self.settle(Err(panic)))),
            }
            if X::EXPANDS || self.awaited == 0 || self.demand == 0 {
                return Some(Continue(None));
            }
            match guarded(|| self.transform.more()) {
                Ok(Ok(output)) => output.map(|output| Continue(Some(output))),
                Ok(Err(error)) | Err(error) => Some(Continue(self.settle(Err(error)))),
            }
        }
    }
}

impl<It: Iterator, X: Transform<It::Item>> Iterator for Answers<'_, It, X> {
    type Item = X::Item;

    #[inline]
    fn next(&mut self) -> Option<X::Item> {
        self.find_map(Some)
    }

    /// Upstream's batch is read in one place only: in a chain, each further one would multiply the
    /// code. It is read to its end even if nothing is awaited (R2).
    #[inline]
    fn find_map<B, F: FnMut(X::Item) -> Option<B>>(&mut self, mut f: F) -> Option<B> {
        let Self { items, answering } = self;
        while !answering.is_closed {
            let mut output = answering.more();
            if output.is_none() && !answering.is_closed {
                let body = answering.body(&mut f);
                match if const { X::EXPANDS } {
                    items.next().and_then(body)
                } else {
                    items.find_map(body)
                } {
                    Some(Break(found)) => return Some(found),
                    Some(Continue(answer)) => output = answer,
                    None => answering.is_closed = true,
                }
            }
            if let Some(output) = output {
                answering.demand -= 1;
                if let Some(found) = f(output) {
                    return Some(found);
                }
            }
        }
        None
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.answering.demand.try_into().ok())
    }
}
