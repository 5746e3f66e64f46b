//! Elements and closures that can be counted, and made to panic.

use std::{
    panic::resume_unwind,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// The message of a closure that was told to panic.
pub const BLOWN: &str = "a fuse has blown";

/// Each closure of an operator holds a clone of this, and so does each element that it makes.
#[derive(Clone, Debug, Default)]
pub struct Token(Arc<Fuse>);

#[derive(Debug, Default)]
struct Fuse {
    calls: AtomicU64,
    blows_at: Option<u64>,
    _parent: Option<Token>,
}

/// It compares by its value alone.
#[derive(Clone, Debug)]
pub struct Item(pub u64, Token);

impl Token {
    /// One whose closures panic at that call, which they count together.
    pub fn blowing_at(call: Option<u64>) -> Self {
        Self(Arc::new(Fuse { blows_at: call, ..Fuse::default() }))
    }

    /// One that never panics, and holds this one.
    pub fn unfused(&self) -> Self {
        Self(Arc::new(Fuse { _parent: Some(self.clone()), ..Fuse::default() }))
    }

    pub fn has_blown(&self) -> bool {
        self.0.blows_at.is_some_and(|call| self.0.calls.load(Relaxed) > call)
    }

    pub fn is_held(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub fn item(&self, value: u64) -> Item {
        Item(value, self.clone())
    }

    pub fn burn(&self) {
        if Some(self.0.calls.fetch_add(1, Relaxed)) == self.0.blows_at {
            // Unlike `panic!`, this prints nothing.
            resume_unwind(Box::new(BLOWN));
        }
    }

    /// `f` as a closure that holds this token, and burns its fuse.
    pub fn with<A, R, F>(&self, f: F) -> impl Fn(A) -> R + Clone + use<A, R, F>
    where
        F: Fn(&Self, A) -> R + Clone,
    {
        let token = self.clone();
        move |argument| {
            token.burn();
            f(&token, argument)
        }
    }

    pub fn mapping<F: Fn(u64) -> u64 + Clone>(
        &self,
        f: F,
    ) -> impl Fn(Item) -> Item + Clone + use<F> {
        self.with(move |token, x: Item| token.item(f(x.0)))
    }

    pub fn joining(&self, f: fn(u64, u64) -> u64) -> impl Fn(Item, Item) -> Item + Clone + use<> {
        let join = self.with(move |token, (a, b)| token.item(f(a, b)));
        move |a, b| join((a.0, b.0))
    }

    pub fn reading<R, F: Fn(u64) -> R + Clone>(
        &self,
        f: F,
    ) -> impl Fn(&Item) -> R + Clone + use<R, F> {
        let read = self.with(move |_, x| f(x));
        move |x| read(x.0)
    }
}

impl Item {
    pub fn with(self, value: u64) -> Self {
        Self(value, self.1)
    }
}

pub fn values(items: Vec<Item>) -> Vec<u64> {
    items.into_iter().map(|item| item.0).collect()
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Item {}

impl PartialOrd for Item {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Item {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}
