//! A transform with outputs or streams of its own, behind a stream that is at hand.

use std::ops::ControlFlow::{self, Break, Continue};

use rs_api::Error;

use super::{Stepped, discard};
use crate::engine::{Directive, Transform, Verdict, guarded};

type End = Result<(), Error>;

pub struct FusedArbiter<U, X, N, O> {
    /// Gone once it has ended, or is cancelled.
    upstream: Option<U>,
    own: Own<X, N, O>,
}

/// All that knows no upstream.
struct Own<X, N, O> {
    transform: X,
    /// [`Transform::at_hand`], whose result has no name.
    open: O,
    /// The rest of an inner stream, if the reader has paused in it.
    inner: Option<N>,
    /// How the stream ends, once all that the transform holds is out.
    end: Option<End>,
    has_emitted: bool,
    /// The transform is not called again.
    is_finished: bool,
}

impl<U, X, N, O: Fn(&mut X, Option<&mut End>, bool) -> Option<N>> FusedArbiter<U, X, N, O> {
    #[inline]
    pub fn new(upstream: U, transform: X, open: O) -> Self {
        let (inner, end, has_emitted, is_finished) = (None, None, false, false);
        let own = Own { transform, open, inner, end, has_emitted, is_finished };
        Self { upstream: Some(upstream), own }
    }
}

/// One at a time, since a panic during another would abort.
impl<U, X, N, O> Drop for FusedArbiter<U, X, N, O> {
    #[inline]
    fn drop(&mut self) {
        _ = (discard(self.own.inner.take()), discard(self.upstream.take()));
    }
}

impl<I, U, X, N, O> Iterator for FusedArbiter<U, X, N, O>
where
    U: Iterator<Item = Stepped<I>>,
    X: Transform<I>,
    N: Iterator<Item = Stepped<X::Item>>,
    O: Fn(&mut X, Option<&mut End>, bool) -> Option<N>,
{
    type Item = Stepped<X::Item>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.find_map(Some)
    }

    #[inline]
    fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, mut f: F) -> Option<B> {
        let Self { upstream, own } = self;
        loop {
            if let Some(inner) = own.inner.take()
                && let Break(found @ Some(_)) = own.drain(inner, &mut f)
            {
                return found;
            }
            if own.end.is_some() {
                _ = discard(upstream.take());
            }
            let step = if own.is_finished {
                Err(own.end.replace(Ok(()))?.err()?)
            } else if let output @ Some(_) = own.more() {
                Ok(output)
            } else if own.is_finished || own.open_between_elements() {
                Ok(None)
            } else if let Some(stream) = upstream {
                match stream.find_map(own.body(&mut f)) {
                    Some(Some(found)) => return Some(found),
                    Some(None) => {}
                    None => own.end = Some(discard(upstream.take())),
                }
                continue;
            } else {
                Ok(own.finish())
            };
            if let found @ Some(_) = f(step) {
                return found;
            }
        }
    }
}

impl<X, N, O: Fn(&mut X, Option<&mut End>, bool) -> Option<N>> Own<X, N, O> {
    /// One pass of upstream's loop. `Some` leaves it, with what `f` has found, or else because the
    /// end is known.
    #[inline]
    fn body<I, B>(
        &mut self,
        f: &mut impl FnMut(Stepped<X::Item>) -> Option<B>,
    ) -> impl FnMut(Stepped<I>) -> Option<Option<B>>
    where
        X: Transform<I>,
        N: Iterator<Item = Stepped<X::Item>>,
    {
        move |step| {
            let mut answer = match step {
                Ok(Some(item)) => guarded(|| self.transform.apply(item)).flatten(),
                Ok(None) => Ok(Verdict::Skip),
                Err(error) => {
                    self.end = Some(Err(error));
                    return Some(None);
                }
            };
            if matches!(answer, Ok(Verdict::Swap)) {
                match self.open(None).map(|inner| inner.map(|inner| self.drain(inner, f))) {
                    Ok(Some(Break(found))) => return Some(found),
                    Ok(_) => {}
                    Err(panic) => answer = Err(panic),
                }
            }
            loop {
                let (output, goes_on) = self.settle(answer);
                let found = (*f)(Ok(output));
                if found.is_some() || !goes_on {
                    return Some(found);
                }
                answer =
                    guarded(|| self.transform.more()).flatten().transpose()?.map(Verdict::Emit);
            }
        }
    }

    /// Gives `f` an inner stream. It breaks with what `f` has found, or else at a failure.
    #[inline(always)]
    fn drain<T, B>(
        &mut self,
        mut inner: N,
        f: &mut impl FnMut(Stepped<T>) -> Option<B>,
    ) -> ControlFlow<Option<B>>
    where
        N: Iterator<Item = Stepped<T>>,
    {
        let end = match inner.find_map(until_a_failure(f)) {
            Some(Ok(found)) => {
                self.inner = Some(inner);
                return Break(Some(found));
            }
            end => end.transpose().and(discard(inner)),
        };
        if end.is_ok() {
            return Continue(());
        }
        self.end = Some(end);
        Break(None)
    }

    #[inline(always)]
    fn open(&mut self, end: Option<&mut End>) -> Result<Option<N>, Error> {
        guarded(|| (self.open)(&mut self.transform, end, self.has_emitted))
    }

    /// False if nothing has happened.
    #[inline(always)]
    fn open_between_elements<I>(&mut self) -> bool
    where
        X: Transform<I>,
    {
        let mut end = self.end.take();
        let opened = self.open(end.as_mut());
        self.end = end;
        match opened {
            Ok(None) => return false,
            Ok(inner) => self.inner = inner,
            Err(panic) => _ = self.settle(Err(panic)),
        }
        true
    }

    /// An output that needs no element.
    #[inline]
    fn more<I>(&mut self) -> Option<X::Item>
    where
        X: Transform<I>,
    {
        let output = guarded(|| self.transform.more()).flatten().transpose()?;
        self.settle(output.map(Verdict::Emit)).0
    }

    /// The output of a call, and whether the transform goes on.
    #[inline(always)]
    fn settle<I>(&mut self, answer: Result<Verdict<X::Item>, Error>) -> (Option<X::Item>, bool)
    where
        X: Transform<I>,
    {
        let (output, end) = match answer {
            Ok(Verdict::Emit(output)) => {
                self.has_emitted = true;
                return (Some(output), true);
            }
            Ok(Verdict::Skip | Verdict::Swap) => return (None, true),
            Ok(Verdict::Last(output)) => (Some(output), Ok(())),
            Ok(Verdict::End(end)) => (None, end),
            Err(error) => {
                (guarded(|| self.transform.failed(Directive::Stop)).ok().flatten(), Err(error))
            }
        };
        (self.end, self.is_finished) = (Some(end), true);
        (output, false)
    }

    /// The last output. The end follows it.
    #[inline]
    fn finish<I>(&mut self) -> Option<X::Item>
    where
        X: Transform<I>,
    {
        let mut end = self.end.take().unwrap_or(Ok(()));
        let last = guarded(|| self.transform.finish(&mut end));
        let last = last.map_err(|panic| end = Err(panic));
        (self.end, self.is_finished) = (Some(end), true);
        last.ok()?
    }
}

#[inline]
fn until_a_failure<T, B>(
    f: &mut impl FnMut(Stepped<T>) -> Option<B>,
) -> impl FnMut(Stepped<T>) -> Option<Result<B, Error>> {
    move |step| match step {
        Ok(element) => (*f)(Ok(element)).map(Ok),
        Err(error) => Some(Err(error)),
    }
}
