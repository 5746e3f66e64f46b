//! Read-ahead that is measured in bytes: 64 chunks of a file would be megabytes.

use bytes::Bytes;

use super::CHUNK;
use crate::engine::{Context, Inlet};

const PREFETCH: usize = 2 * CHUNK;

pub struct Window {
    /// The size to expect of a chunk. It rises at once, and falls by halves.
    expected: usize,
}

impl Default for Window {
    fn default() -> Self {
        Self { expected: CHUNK }
    }
}

impl Window {
    pub fn pull<T: Send + 'static, S>(&self, input: &mut Inlet<T>, cx: &mut Context<'_, S>) {
        let chunks = (PREFETCH / self.expected).max(2).min(cx.scope().buffer());
        input.pull_up_to(cx, chunks);
    }

    #[inline]
    pub fn next<T: Into<Bytes>>(&mut self, input: &mut Inlet<T>) -> Option<Bytes> {
        let chunk = input.next()?.into();
        self.expected = chunk.len().max(self.expected.div_ceil(2));
        Some(chunk)
    }
}
