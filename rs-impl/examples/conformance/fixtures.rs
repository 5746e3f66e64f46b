//! What the rows of the table have in common. All use the kit's counted elements, to find leaks.

use std::panic::resume_unwind;

use rs_impl::prelude::*;
use rs_tck::{
    Element, Elements, Hook, Outcome, Owner, ProcessorTck, PublisherTck, SubscriberTck, async_trait,
};
use tokio::sync::Mutex;

/// The kit's elements, and then perhaps a panic.
#[derive(Clone)]
pub struct Items {
    elements: Elements,
    panics: bool,
}

impl Iterator for Items {
    type Item = Element;

    fn next(&mut self) -> Option<Element> {
        match self.elements.next() {
            // Unlike `panic!`, this prints nothing.
            None if self.panics => resume_unwind(Box::new("no more elements")),
            next => next,
        }
    }
}

/// A source of the given items.
pub fn source<P: Publisher<Item = Element> + 'static>(make: fn(Items) -> P) -> PublisherTck<P> {
    PublisherTck::counting(move |elements| make(Items { elements, panics: false }))
        .failing_counting(move |elements| make(Items { elements, panics: true }))
        .expecting(Element::new)
}

/// An operator that passes failures on.
pub fn operator<P>(append: fn(Flow<Element>) -> P) -> ProcessorTck<Element, P>
where
    P: Processor<Element, Output: 'static> + 'static,
{
    let tck = ProcessorTck::new(move || append(Flow::new()), Element::new);
    tck.counted(|element| element).never_recovers()
}

/// An operator that passes everything on unchanged.
pub fn identity<P>(append: fn(Flow<Element>) -> P) -> ProcessorTck<Element, P>
where
    P: Processor<Element, Item = Element, Output: 'static> + 'static,
{
    operator(append).identity()
}

/// A sink with a result, from which `count` may tell how many elements came.
pub fn sink<D, R>(
    make: fn() -> Sink<Element, D>,
    count: fn(R) -> Option<u64>,
) -> SubscriberTck<Element>
where
    D: SinkDef<Element, Mat = Completion<R>>,
    R: Send + 'static,
{
    let with_owner = move || {
        let (subscriber, result) = make().into_subscriber();
        (subscriber, Awaiter { result: Mutex::new(Some(result)), count })
    };
    SubscriberTck::with_owner(with_owner, Element::new).counted(|element| element)
}

struct Awaiter<R> {
    result: Mutex<Option<Completion<R>>>,
    count: fn(R) -> Option<u64>,
}

#[async_trait]
impl<R: Send + 'static> Owner for Awaiter<R> {
    async fn lose_interest(&self) -> Hook {
        self.result.lock().await.iter().for_each(Completion::cancel);
        Hook::Done
    }

    async fn outcome(&self) -> Option<Outcome> {
        let result = self.result.lock().await.take()?;
        Some(match result.await {
            Ok(result) => Outcome::Completed { elements: (self.count)(result) },
            Err(_) => Outcome::Failed,
        })
    }
}
