//! Finds a stack that grows with each element (rule 3.3), long before it overflows.

use std::thread::{self, ThreadId};

/// Both must be passed: one large frame is no growth, and nor is a bounded recursion.
const DESCENTS: u32 = 64;
const BYTES: usize = 256 * 1024;

/// Stacks grow downwards on every platform that Rust has threads for.
#[derive(Default)]
pub struct StackGauge {
    thread: Option<ThreadId>,
    top: usize,
    last: usize,
    descents: u32,
}

impl StackGauge {
    /// Takes a reading. If the stack keeps growing, gives how many bytes over how many readings.
    #[inline(never)]
    pub fn growth(&mut self) -> Option<(usize, u32)> {
        let marker = 0u8;
        let here = std::hint::black_box(&raw const marker).addr();
        if here == self.last {
            return None;
        }
        let thread = Some(thread::current().id());
        *self = if thread == self.thread && here < self.last {
            Self { last: here, descents: self.descents + 1, ..*self }
        } else {
            Self { thread, top: here, last: here, descents: 0 }
        };
        let bytes = self.top - here;
        (self.descents >= DESCENTS && bytes >= BYTES).then_some((bytes, self.descents))
    }
}
