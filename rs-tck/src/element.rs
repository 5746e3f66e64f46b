use std::{
    fmt,
    ops::Range,
    sync::{Arc, Weak},
};

use crate::{
    harness::{Recorder, hook_point},
    polling::Gates,
};

/// A numbered element whose copies the kit counts, to find those that leak (rule R4).
#[derive(Clone)]
pub struct Element {
    index: u64,
    token: Option<Arc<Token>>,
}

impl Element {
    /// An element that nobody counts.
    pub fn new(index: u64) -> Self {
        Self { index, token: None }
    }

    /// Its place in the stream, from 0.
    pub fn index(&self) -> u64 {
        self.index
    }

    pub(crate) fn gates(&self) -> Option<Arc<Gates>> {
        self.token.as_ref()?.gates.upgrade()
    }
}

impl Drop for Element {
    fn drop(&mut self) {
        hook_point();
    }
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl fmt::Debug for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Element({})", self.index)
    }
}

/// The elements of one stream, numbered from 0. It is counted along with them.
#[derive(Clone)]
pub struct Elements {
    indices: Range<u64>,
    token: Arc<Token>,
}

impl Elements {
    pub(crate) fn new(length: u64, recorder: &Arc<Recorder>) -> (Self, LeakCounter) {
        Self::gated(length, recorder, Weak::new())
    }

    /// `gates` decide when the elements' futures are ready.
    pub(crate) fn gated(
        length: u64,
        recorder: &Arc<Recorder>,
        gates: Weak<Gates>,
    ) -> (Self, LeakCounter) {
        let token = Arc::new(Token { recorder: Arc::downgrade(recorder), gates });
        let leaks = LeakCounter(Arc::downgrade(&token));
        (Self { indices: 0..length, token }, leaks)
    }

    pub(crate) fn length(&self) -> u64 {
        self.indices.end
    }

    pub(crate) fn part(&self, indices: Range<u64>) -> Self {
        Self { indices, token: self.token.clone() }
    }

    pub(crate) fn get(&self, index: u64) -> Element {
        Element { index, token: Some(self.token.clone()) }
    }
}

impl Iterator for Elements {
    type Item = Element;

    fn next(&mut self) -> Option<Element> {
        self.indices.next().map(|index| self.get(index))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl fmt::Debug for Elements {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Elements({:?})", self.indices)
    }
}

/// Wakes the check when the last element is dropped.
struct Token {
    recorder: Weak<Recorder>,
    gates: Weak<Gates>,
}

impl Drop for Token {
    fn drop(&mut self) {
        self.recorder.upgrade().inspect(|recorder| recorder.notify());
    }
}

/// Counts the elements of a stream that have not been dropped.
#[derive(Clone)]
pub(crate) struct LeakCounter(Weak<Token>);

impl LeakCounter {
    pub fn alive(&self) -> usize {
        self.0.strong_count()
    }
}
