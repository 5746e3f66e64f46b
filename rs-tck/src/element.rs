use std::{fmt, sync::Arc};

/// A numbered element whose copies the kit counts, to find those that leak (rule R4).
#[derive(Clone)]
pub struct Element {
    index: u64,
    _token: Option<Arc<()>>,
}

impl Element {
    /// An element that nobody counts.
    pub fn new(index: u64) -> Self {
        Self { index, _token: None }
    }

    /// Its place in the stream, from 0.
    pub fn index(&self) -> u64 {
        self.index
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
