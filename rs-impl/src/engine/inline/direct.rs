//! The subscriber of a transform that gives at most one output for each input, and nothing else.
//! Downstream gets upstream's own subscription, so a chain of these has no lock.

use std::{any::Any, mem, sync::Arc};

use rs_api::{Error, Subscriber, Subscription};

use crate::engine::{
    Ending, FusedInline, Operator, Scope, Steps, Transform, Verdict, Vertex, fold_by_find_map,
    guarded,
    sync::{AtomicU64, Ordering::Relaxed},
};

/// A [`Transform`] as an operator. Only its `apply` is used.
#[derive(Clone)]
pub struct Inline<X>(pub X);

impl<I, X: Transform<I>> Operator<I> for Inline<X> {
    type Item = X::Item;
    type Input<S: Subscriber<X::Item>> = Transforming<X, S>;
    const IS_AT_HAND: bool = true;

    #[inline]
    fn fuse<U: Steps<I>>(self, upstream: U) -> impl Steps<X::Item> {
        FusedInline::new(upstream, self.0)
    }

    fn wrap<S: Subscriber<X::Item>>(self, downstream: S, scope: &Scope) -> Transforming<X, S> {
        Transforming {
            transform: Scoped(self.0, scope.clone()),
            downstream: Some(downstream),
            upstream: None,
        }
    }
}

struct Scoped<X>(X, Scope);

pub struct Transforming<X, S> {
    transform: Scoped<X>,
    /// Gone once the transform has ended the stream.
    downstream: Option<S>,
    upstream: Option<Arc<dyn Subscription>>,
}

/// What a transform leaves to be done after a signal.
#[derive(Default)]
struct Deferrals {
    skipped: u64,
    end: Option<Result<(), Error>>,
}

impl Deferrals {
    #[inline]
    fn apply<I, X: Transform<I>>(&mut self, transform: &mut Scoped<X>, item: I) -> Option<X::Item> {
        let Scoped(transform, scope) = transform;
        match guarded(|| transform.apply(item)) {
            Ok(Ok(Verdict::Emit(item))) => return Some(item),
            Ok(Ok(Verdict::Last(item))) => {
                self.end = Some(Ok(()));
                return Some(item);
            }
            Ok(Ok(Verdict::Skip | Verdict::Swap)) => self.skipped += 1,
            Ok(Ok(Verdict::End(end))) => self.end = Some(end),
            Ok(Err(error)) | Err(error) => match scope.supervise(error) {
                Ok(_) => self.skipped += 1,
                Err(error) => self.end = Some(Err(error)),
            },
        }
        None
    }
}

impl<X, S> Transforming<X, S> {
    #[inline]
    fn follow<T>(&mut self, deferrals: Deferrals)
    where
        S: Subscriber<T>,
    {
        match (deferrals.end, &self.upstream) {
            (Some(end), _) => self.end_early(end),
            (None, Some(upstream)) if deferrals.skipped > 0 => upstream.request(deferrals.skipped),
            (None, _) => {}
        }
    }

    #[cold]
    fn end_early<T>(&mut self, end: Result<(), Error>)
    where
        S: Subscriber<T>,
    {
        let ending = Ending::from(end.map_err(|error| self.transform.1.blame(error)));
        self.upstream.as_ref().inspect(|upstream| ending.cancel(&***upstream));
        if let Some(downstream) = self.downstream.take() {
            ending.signal(downstream);
        }
    }
}

impl<I, X: Transform<I>, S: Subscriber<X::Item>> Subscriber<I> for Transforming<X, S> {
    fn on_subscribe(&mut self, upstream: Arc<dyn Subscription>) {
        let (None, Some(downstream)) = (&self.upstream, &mut self.downstream) else {
            return upstream.cancel(); // 2.5
        };
        self.upstream = Some(upstream.clone());
        let Scoped(transform, scope) = &mut self.transform;
        transform.start(scope);
        if X::CUTS {
            Vertex::of(&*upstream).inspect(|vertex| vertex.mark_as_limited());
        }
        let Some(limit) = transform.limit() else { return downstream.on_subscribe(upstream) };
        downstream.on_subscribe(Arc::new(Limited { upstream, left: AtomicU64::new(limit) }));
        if limit == 0 {
            self.end_early(Ok(()));
        }
    }

    #[inline]
    fn on_next(&mut self, item: I) {
        let Some(downstream) = &mut self.downstream else { return };
        let mut deferrals = Deferrals::default();
        if let Some(item) = deferrals.apply(&mut self.transform, item) {
            downstream.on_next(item);
        }
        self.follow(deferrals);
    }

    #[inline]
    fn on_next_batch(&mut self, items: impl Iterator<Item = I>) {
        let Some(downstream) = &mut self.downstream else { return };
        let (transform, upstream) = (&mut self.transform, &self.upstream);
        let mut deferrals = Deferrals::default();
        downstream.on_next_batch(Transformed {
            items,
            transform,
            upstream,
            deferrals: &mut deferrals,
        });
        self.follow(deferrals);
    }

    fn on_error(self, error: Error) {
        if let Some(downstream) = self.downstream {
            downstream.on_error(error);
        }
    }

    fn on_complete(self) {
        if let Some(downstream) = self.downstream {
            downstream.on_complete();
        }
    }
}

/// A named struct, because a closure here would carry the downstream type in its name, and so
/// double the name at every operator of a chain.
struct Transformed<'a, It, X> {
    items: It,
    transform: &'a mut Scoped<X>,
    upstream: &'a Option<Arc<dyn Subscription>>,
    deferrals: &'a mut Deferrals,
}

impl<It: Iterator, X: Transform<It::Item>> Iterator for Transformed<'_, It, X> {
    type Item = X::Item;

    #[inline]
    fn next(&mut self) -> Option<X::Item> {
        while self.deferrals.end.is_none() {
            if let Some(output) = self.deferrals.apply(self.transform, self.items.next()?) {
                return Some(output);
            }
            // R2: a request inside the batch lets it go on.
            if self.items.size_hint().1 == Some(0)
                && self.deferrals.end.is_none()
                && let Some(upstream) = self.upstream
            {
                upstream.request(mem::take(&mut self.deferrals.skipped));
            }
        }
        None
    }

    /// The loop is upstream's, and each operator only adds to its body. With `next` alone, every
    /// operator that may skip nests one more loop, at twice the time.
    #[inline]
    fn find_map<B, F: FnMut(X::Item) -> Option<B>>(&mut self, f: F) -> Option<B> {
        if self.deferrals.end.is_some() {
            return None;
        }
        self.items.find_map(body(self.transform, self.deferrals, f))?
    }

    #[inline]
    fn fold<A, F: FnMut(A, X::Item) -> A>(mut self, initial: A, f: F) -> A {
        fold_by_find_map(&mut self, initial, f)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.items.size_hint().1)
    }
}

/// One pass of a batch's loop. `Some` leaves the loop, with what `f` has found, if anything. The
/// closure is made out here, so that its type does not name the iterator's.
#[inline]
fn body<I, X: Transform<I>, B>(
    transform: &mut Scoped<X>,
    deferrals: &mut Deferrals,
    mut f: impl FnMut(X::Item) -> Option<B>,
) -> impl FnMut(I) -> Option<Option<B>> {
    move |item| {
        let found = deferrals.apply(transform, item).and_then(&mut f);
        (found.is_some() || deferrals.end.is_some()).then_some(found)
    }
}

/// Passes on requests up to a total, so that upstream gives up no element that would be dropped.
struct Limited {
    upstream: Arc<dyn Subscription>,
    left: AtomicU64,
}

impl Subscription for Limited {
    fn request(&self, n: u64) {
        let left = self.left.update(Relaxed, Relaxed, |left| left.saturating_sub(n));
        // 3.9: a request for 0 is upstream's to answer.
        if left > 0 || n == 0 {
            self.upstream.request(n.min(left));
        }
    }

    fn cancel(&self) {
        self.upstream.cancel();
    }

    fn cancel_with(&self, cause: Error) {
        self.upstream.cancel_with(cause);
    }

    fn context(&self) -> Option<&dyn Any> {
        self.upstream.context()
    }
}
