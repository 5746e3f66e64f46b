//! What the suites for streams, futures and channels know of something that gives items.

use std::{
    future::poll_fn,
    ops::{Bound, RangeBounds, RangeInclusive},
    pin::Pin,
    sync::Arc,
};

use futures_core::Stream;

use crate::{
    Pollable,
    polling::{
        channel::Seed,
        items::{Identify, Operation, Typing, unknown},
        pollable::Fallible,
        read::{Claims, InOrder, Inputs, Kind, Make, Shape, Subject},
    },
};

pub struct Reading<S: Pollable> {
    make: Make<S>,
    /// For the length of the input.
    pub identify: Box<dyn Fn(u64) -> Identify<S::Item> + Send + Sync>,
    pub is_terminated: fn(&S) -> bool,
    pub operation: Option<Operation<S>>,
    pub claims: Claims,
}

impl<S: Pollable> Reading<S> {
    pub fn new(
        shape: Shape,
        kind: Kind,
        make: impl Fn(&mut Inputs<'_>) -> S + Send + Sync + 'static,
    ) -> Self {
        Self {
            make: Box::new(make),
            identify: Box::new(|_| unknown()),
            is_terminated: |_| false,
            operation: None,
            claims: Claims::new(shape, kind),
        }
    }

    /// The kit's input is sent into a channel, and the subject is its receiver.
    pub fn channel(make: impl Fn() -> (Seed, S) + Send + Sync + 'static) -> Self {
        let reading = Self::new(Shape::Stream, Kind::Channel, move |inputs| {
            let ((sender, receiver), mut feed) = (make(), inputs.feed());
            let sender = sender.here();
            inputs.sending = Some(Box::pin(async move {
                while let Some(element) = poll_fn(|cx| Pin::new(&mut feed).poll_next(cx)).await {
                    sender.send(element).await;
                }
                sender.leave().await;
            }));
            receiver
        });
        reading.with_outputs(|n| n)
    }

    pub fn with_outputs(mut self, count: impl Fn(u64) -> u64 + Send + Sync + 'static) -> Self {
        self.claims.outputs = Some(Arc::new(count));
        self
    }

    pub fn identified_by(self, identify: Identify<S::Item>) -> Self {
        Self { identify: Box::new(move |_| identify.clone()), ..self }
    }

    pub fn typing(&self, length: u64) -> Arc<Typing<S>> {
        let (identify, operation) = ((self.identify)(length), self.operation.clone());
        Arc::new(Typing { identify, is_terminated: self.is_terminated, operation })
    }

    pub fn subject(self) -> Subject {
        let claims = self.claims.clone();
        let make = Box::new(move |inputs: &mut Inputs<'_>| {
            let (length, claims) = (inputs.elements.length(), &self.claims);
            let items = self.typing(length).erase((self.make)(inputs));
            let due = claims.outputs.as_ref().filter(|_| !claims.is_endless).map(|it| it(length));
            Box::new(InOrder::new(items, due).or_any_order_if(claims.is_unordered)) as _
        });
        Subject { make, claims }
    }
}

impl<S> Reading<Fallible<S>>
where
    Fallible<S>: Pollable,
{
    pub fn fallible(
        shape: Shape,
        kind: Kind,
        make: impl Fn(&mut Inputs<'_>) -> S + Send + Sync + 'static,
    ) -> Self {
        let mut reading = Self::new(shape, kind, move |inputs| Fallible(Box::pin(make(inputs))));
        reading.claims.is_fallible = true;
        reading
    }
}

/// Panics if there is none.
#[track_caller]
pub fn counts(counts: impl RangeBounds<usize>) -> RangeInclusive<usize> {
    let least = match counts.start_bound() {
        Bound::Included(&least) => least,
        Bound::Excluded(&before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let most = match counts.end_bound() {
        Bound::Included(&most) => most,
        Bound::Excluded(&beyond) => beyond.saturating_sub(1),
        Bound::Unbounded => usize::MAX,
    };
    assert!(counts.contains(&least), "`inputs` needs a range that is not empty");
    least..=most
}
