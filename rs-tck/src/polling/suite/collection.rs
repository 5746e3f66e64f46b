//! What a user tells the kit about a stream that is a collection.

use std::{
    collections::HashMap,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_core::Stream;

use super::{View, debug_by_name, suite_methods};
use crate::{
    Element, Runtime,
    polling::{
        collection::{Change, Collection, Subject},
        items::{Item, Items},
    },
    settings::Settings,
};

/// Checks a stream whose user inserts and removes entries between polls, such as a set of futures
/// or a queue of timers. Each entry holds one of the kit's elements, which must come out once,
/// unless it is removed. The clock is [paused](Runtime::PausedClock).
///
/// ```
/// use std::time::Duration;
///
/// use futures::stream::FuturesUnordered;
/// use rs_tck::CollectionTck;
/// use tokio_util::time::DelayQueue;
///
/// let tck = CollectionTck::new(FuturesUnordered::new, |set, it| set.push(it.later()), |it| it);
/// tck.clear(|set| set.clear()).run().assert_conformant();
///
/// let delay = |queue: &mut DelayQueue<_>, it| queue.insert(it, Duration::from_secs(1));
/// let tck = CollectionTck::new(DelayQueue::new, delay, |expired| expired.into_inner());
/// tck.remove(|queue, key| queue.remove(key)).run().assert_conformant();
/// ```
#[must_use = "nothing is checked until `run` is called"]
pub struct CollectionTck<C: Stream, K> {
    make: Box<dyn Fn() -> C + Send + Sync>,
    calls: Calls<C, K>,
    max_len: u64,
    changes_wake: Option<bool>,
    settings: Settings,
}

type Insert<C, K> = Box<dyn Fn(&mut C, Element) -> K + Send + Sync>;

type OnAll<C> = Box<dyn Fn(&mut C) + Send + Sync>;

type OnEntry<C, K> = Option<Box<dyn Fn(&mut C, &K) + Send + Sync>>;

struct Calls<C: Stream, K> {
    insert: Insert<C, K>,
    element_of: Box<dyn Fn(C::Item) -> Element + Send + Sync>,
    remove: OnEntry<C, K>,
    update: OnEntry<C, K>,
    clear: Option<OnAll<C>>,
}

impl<C: Stream + Unpin + 'static, K: 'static> CollectionTck<C, K> {
    /// `make` gives an empty one. `insert` adds an entry and gives its key, or `()`. `element_of`
    /// takes the kit's element out of an item.
    pub fn new(
        make: impl Fn() -> C + Send + Sync + 'static,
        insert: impl Fn(&mut C, Element) -> K + Send + Sync + 'static,
        element_of: impl Fn(C::Item) -> Element + Send + Sync + 'static,
    ) -> Self {
        let (insert, element_of) = (Box::new(insert), Box::new(element_of));
        Self {
            make: Box::new(make),
            calls: Calls { insert, element_of, remove: None, update: None, clear: None },
            max_len: u64::MAX,
            changes_wake: None,
            settings: Settings { runtime: Runtime::PausedClock, ..Settings::new("the collection") },
        }
    }

    /// Gives the call that removes an entry.
    pub fn remove<A>(mut self, call: impl Fn(&mut C, &K) -> A + Send + Sync + 'static) -> Self {
        self.calls.remove = Some(Box::new(move |collection, key| drop(call(collection, key))));
        self
    }

    /// Gives a call that changes an entry and leaves it in, such as the reset of its timer.
    pub fn update<A>(mut self, call: impl Fn(&mut C, &K) -> A + Send + Sync + 'static) -> Self {
        self.calls.update = Some(Box::new(move |collection, key| drop(call(collection, key))));
        self
    }

    /// Gives the call that removes every entry.
    pub fn clear(mut self, call: impl Fn(&mut C) + Send + Sync + 'static) -> Self {
        self.calls.clear = Some(Box::new(call));
        self
    }

    /// Says whether a change wakes the task that waits, or the user must poll again by itself. By
    /// default changes must wake if it is `Pending` while empty, or if its first insert wakes.
    pub fn changes_wake(self, must_wake: bool) -> Self {
        Self { changes_wake: Some(must_wake), ..self }
    }

    /// Never has more than `entries` in it at once.
    pub fn max_len(self, entries: u64) -> Self {
        Self { max_len: entries, ..self }
    }

    suite_methods!("collection");

    fn views(self) -> Vec<View> {
        let Self { make, calls, max_len, changes_wake, .. } = self;
        let calls = Arc::new(calls);
        let make = Box::new(move || {
            Box::new(Typed { collection: make(), keys: HashMap::new(), calls: calls.clone() }) as _
        });
        vec![View::Collection(Subject { make, max_len, changes_wake })]
    }
}

debug_by_name!(CollectionTck<C: Stream, K>);

struct Typed<C: Stream, K> {
    collection: C,
    keys: HashMap<u64, K>,
    calls: Arc<Calls<C, K>>,
}

impl<C: Stream + Unpin, K> Items for Typed<C, K> {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Item, String>>> {
        let identify = |item| Ok(Item::Element((self.calls.element_of)(item).index()));
        Pin::new(&mut self.collection).poll_next(cx).map(|item| item.map(identify))
    }

    fn hint(&self) -> Option<(usize, Option<usize>)> {
        Some(self.collection.size_hint())
    }
}

impl<C: Stream + Unpin, K> Collection for Typed<C, K> {
    fn insert(&mut self, element: Element) {
        self.keys.insert(element.index(), (self.calls.insert)(&mut self.collection, element));
    }

    fn change(&mut self, change: Change) -> bool {
        let Self { collection, keys, calls } = self;
        match change {
            Change::Remove(entry) => calls.remove.as_ref().map(|it| it(collection, &keys[&entry])),
            Change::Update(entry) => calls.update.as_ref().map(|it| it(collection, &keys[&entry])),
            Change::Clear => calls.clear.as_ref().map(|it| it(collection)),
        }
        .is_some()
    }
}
