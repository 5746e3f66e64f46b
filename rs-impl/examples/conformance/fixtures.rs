//! What the rows of the table have in common. All use the kit's counted elements, to find leaks.
//!
//! Every subject is boxed, so that the kit is compiled once for all of them.

use std::{ops::Range, panic::resume_unwind, sync::Arc, time::Duration};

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

pub fn elements(indices: Range<u64>) -> impl Iterator<Item = Element> + Clone {
    indices.map(Element::new)
}

pub fn backoff() -> Backoff {
    Backoff::new(Duration::from_millis(10), Duration::from_millis(100))
}

/// A source of the given items, whose clones each have their own.
pub fn source<D: SourceDef<Item = Element> + Clone>(
    make: fn(Items) -> Source<Element, D>,
) -> PublisherTck<BoxCloneSource<Element>> {
    of_items(Arc::new(move |items| make(items).map_mat(drop).boxed_clone())).unicast()
}

/// A source of the given items that cannot be cloned.
pub fn source_for_one<D: SourceDef<Item = Element>>(
    make: fn(Items) -> Source<Element, D>,
) -> PublisherTck<BoxSource<Element>> {
    of_items(Arc::new(move |items| make(items).map_mat(drop).boxed()))
}

fn of_items<P: Publisher<Item = Element> + 'static>(
    make: Arc<dyn Fn(Items) -> P + Send + Sync>,
) -> PublisherTck<P> {
    let failing = make.clone();
    PublisherTck::counting(move |elements| make(Items { elements, panics: false }))
        .failing_counting(move |elements| failing(Items { elements, panics: true }))
        .expecting(Element::new)
}

/// A source of one element.
pub fn single<D: SourceDef<Item = Element> + Clone>(
    make: fn(Element) -> Source<Element, D>,
) -> PublisherTck<BoxCloneSource<Element>> {
    let make = move |mut all: Elements| make(all.next().unwrap()).map_mat(drop).boxed_clone();
    PublisherTck::counting(make).fixed_len(1).expecting(Element::new).unicast()
}

pub type Operator<O> = ProcessorTck<Element, BoxFlow<Element, O>>;

/// An operator that may complete although its input fails.
pub fn recovering<O: Send + 'static, D: FlowDef<Element, Item = O>>(
    append: fn(Flow<Element>) -> Flow<Element, O, D>,
) -> Operator<O> {
    let make: Box<dyn Fn() -> _ + Send + Sync> =
        Box::new(move || append(Flow::new()).map_mat(drop).boxed());
    ProcessorTck::new(make, Element::new).counting(std::convert::identity)
}

/// An operator that passes failures on.
pub fn operator<O: Send + 'static, D: FlowDef<Element, Item = O>>(
    append: fn(Flow<Element>) -> Flow<Element, O, D>,
) -> Operator<O> {
    recovering(append).never_recovers()
}

/// An operator that passes everything on unchanged.
pub fn identity<D: FlowDef<Element, Item = Element>>(
    append: fn(Flow<Element>) -> Flow<Element, Element, D>,
) -> Operator<Element> {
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
        let (subscriber, result) = make().boxed().into_subscriber();
        (subscriber, Awaiter { result: Mutex::new(Some(result)), count })
    };
    SubscriberTck::with_owner(with_owner, Element::new).counting(|element| element)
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
            // This is how a sink that needs an element says that it has seen all of none.
            Err(error) if error.kind() == ErrorKind::Empty => {
                Outcome::Completed { elements: Some(0) }
            }
            Err(_) => Outcome::Failed,
        })
    }
}
