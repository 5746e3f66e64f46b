//! What streams are made of, and whether their types are erased.

use futures::{Stream, StreamExt};
use rs_impl::prelude::*;

/// What a result is computed from.
pub trait Key: Send + 'static {
    fn key(&self) -> u64;
}

pub trait Element: Key + Clone + Sync + Unpin + std::fmt::Debug {
    const NAME: &str;

    fn new(index: u64) -> Self;

    /// Two cheap changes.
    fn scramble(self) -> Self;
    fn settle(self) -> Self;

    /// True of about three in four, in a pattern that the processor can predict.
    fn is_kept(&self) -> bool {
        self.key() & 3 != 0
    }

    fn below(end: u64) -> impl Iterator<Item = Self> + Send + Sync + Clone + 'static {
        Self::part(0, end)
    }

    fn part(index: u64, length: u64) -> impl Iterator<Item = Self> + Send + Sync + Clone + 'static {
        (index * length..(index + 1) * length).map(Self::new)
    }

    /// One of four nearly equal parts of those below `end`.
    fn quarter(index: u64, end: u64) -> impl Iterator<Item = Self> + Send + 'static {
        (index * end / 4..(index + 1) * end / 4).map(Self::new)
    }
}

impl Key for u64 {
    fn key(&self) -> u64 {
        *self
    }
}

impl Element for u64 {
    const NAME: &str = "u64";

    fn new(index: u64) -> Self {
        index
    }

    fn scramble(self) -> Self {
        self.wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }

    fn settle(self) -> Self {
        self ^ (self >> 32)
    }
}

impl Key for String {
    fn key(&self) -> u64 {
        self.bytes().last().map_or(0, u64::from) + ((self.len() as u64) << 8)
    }
}

impl Element for String {
    const NAME: &str = "String";

    fn new(index: u64) -> Self {
        index.to_string()
    }

    fn scramble(mut self) -> Self {
        self.make_ascii_uppercase();
        self
    }

    fn settle(mut self) -> Self {
        self.truncate(5);
        self
    }
}

impl<T: Key> Key for Vec<T> {
    fn key(&self) -> u64 {
        self.iter().map(T::key).fold(self.len() as u64, mix)
    }
}

impl<A: Key, B: Key> Key for (A, B) {
    fn key(&self) -> u64 {
        self.0.key().wrapping_add(self.1.key())
    }
}

/// The usual fold. It depends on the order, and the compiler cannot solve it.
pub fn mix(sum: u64, key: u64) -> u64 {
    sum.rotate_left(1) ^ key
}

/// The fold for streams that have no fixed order.
pub fn add(sum: u64, key: u64) -> u64 {
    sum.wrapping_add(key ^ (key >> 3))
}

pub trait Form: 'static {
    const NAME: &str;

    fn source<T: Send + 'static>(
        source: Source<T, impl SourceDef<Item = T>>,
    ) -> Source<T, impl SourceDef<Item = T>>;

    fn stream<T: 'static>(
        stream: impl Stream<Item = T> + Send + Unpin + 'static,
    ) -> impl Stream<Item = T> + Send + Unpin + 'static;
}

pub struct Typed;
pub struct Boxed;

impl Form for Typed {
    const NAME: &str = "typed";

    fn source<T: Send + 'static>(
        source: Source<T, impl SourceDef<Item = T>>,
    ) -> Source<T, impl SourceDef<Item = T>> {
        source
    }

    fn stream<T: 'static>(
        stream: impl Stream<Item = T> + Send + Unpin + 'static,
    ) -> impl Stream<Item = T> + Send + Unpin + 'static {
        stream
    }
}

/// Each box is hidden from the optimizer, as one is that comes from another function.
impl Form for Boxed {
    const NAME: &str = "boxed";

    fn source<T: Send + 'static>(
        source: Source<T, impl SourceDef<Item = T>>,
    ) -> Source<T, impl SourceDef<Item = T>> {
        std::hint::black_box(source.boxed())
    }

    fn stream<T: 'static>(
        stream: impl Stream<Item = T> + Send + Unpin + 'static,
    ) -> impl Stream<Item = T> + Send + Unpin + 'static {
        std::hint::black_box(stream.boxed())
    }
}

/// Our source of `items`.
pub fn source<E: Send + 'static, F: Form>(
    items: impl Iterator<Item = E> + Send + 'static,
) -> Source<E, impl SourceDef<Item = E>> {
    F::source(Source::from_iter(items))
}

/// The peers' source. It is faster than Tokio's, because it never lets other tasks run.
pub fn stream<E: 'static, F: Form>(
    items: impl Iterator<Item = E> + Send + 'static,
) -> impl Stream<Item = E> + Send + Unpin + 'static {
    F::stream(futures::stream::iter(items))
}
