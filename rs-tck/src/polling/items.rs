//! A stream, a receiver or a future, without the type of its items.

use std::{
    fmt::{self, Debug},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use super::Pollable;
use crate::{Element, publisher::Mismatch};

pub trait Items {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Item, String>>>;

    /// Drops the future of the next item.
    fn abandon(&mut self) {}

    /// Calls the user's own operation.
    fn operate(&mut self) {}

    fn hint(&self) -> Option<(usize, Option<usize>)> {
        None
    }

    fn is_terminated(&self) -> bool {
        false
    }
}

/// What the kit knows of an item.
pub enum Item {
    Unknown,
    /// The kit's element with this index.
    Element(u64),
    /// Compares it with what is expected at an index.
    Other(Box<dyn Fn(u64) -> Mismatch>),
}

impl Item {
    /// Whether it may be what was sent at this index.
    pub fn is(&self, index: u64) -> bool {
        match self {
            Self::Element(own) => *own == index,
            _ => self.mismatch(index).is_none(),
        }
    }

    pub fn mismatch(&self, due: u64) -> Mismatch {
        match self {
            Self::Unknown => None,
            Self::Element(index) => (*index != due)
                .then(|| format!("Element({index}) arrived in place of Element({due})")),
            Self::Other(compare) => compare(due),
        }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Element(index) => write!(f, "Element({index})"),
            _ => f.write_str("an item"),
        }
    }
}

pub type Identify<T> = Arc<dyn Fn(T) -> Item + Send + Sync>;

pub fn unknown<T>() -> Identify<T> {
    Arc::new(|_| Item::Unknown)
}

pub fn elements() -> Identify<Element> {
    Arc::new(|element| Item::Element(element.index()))
}

pub fn equal_to<T: PartialEq + Debug + 'static>(
    expected: impl Fn(u64) -> T + Send + Sync + 'static,
) -> Identify<T> {
    let expected = Arc::new(expected);
    Arc::new(move |item| {
        let expected = expected.clone();
        Item::Other(Box::new(move |index| {
            let expected = expected(index);
            (item != expected).then(|| format!("{item:?} arrived in place of {expected:?}"))
        }))
    })
}

pub type Operation<S> = Arc<dyn Fn(Pin<&mut S>) + Send + Sync>;

/// What a user has said of the type `S`.
pub struct Typing<S: Pollable> {
    pub identify: Identify<S::Item>,
    pub is_terminated: fn(&S) -> bool,
    pub operation: Option<Operation<S>>,
}

impl<S: Pollable> Typing<S> {
    pub fn new(identify: Identify<S::Item>) -> Arc<Self> {
        Arc::new(Self { identify, ..Self::default() })
    }

    pub fn erase(self: &Arc<Self>, subject: S) -> Box<dyn Items> {
        Box::new(Typed(Box::pin(subject), self.clone()))
    }
}

impl<S: Pollable> Default for Typing<S> {
    fn default() -> Self {
        Self { identify: unknown(), is_terminated: |_| false, operation: None }
    }
}

struct Typed<S: Pollable>(Pin<Box<S>>, Arc<Typing<S>>);

impl<S: Pollable> Items for Typed<S> {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Item, String>>> {
        self.0.as_mut().poll_item(cx).map_ok(&*self.1.identify)
    }

    fn abandon(&mut self) {
        self.0.as_mut().abandon();
    }

    fn operate(&mut self) {
        self.1.operation.iter().for_each(|operation| operation(self.0.as_mut()));
    }

    fn hint(&self) -> Option<(usize, Option<usize>)> {
        S::hint(&self.0)
    }

    fn is_terminated(&self) -> bool {
        (self.1.is_terminated)(&self.0)
    }
}
