//! A reader of bytes, as the kit reads it.

use std::task::{Context, Poll, ready};

use super::Received;
use crate::polling::{
    case::Pattern,
    read::{Output, Reader},
};

/// The most that one read has room for.
pub const MOST: usize = 1 << 18;

/// One read into a buffer, by whichever trait. The flag asks for that trait's less usual way. An
/// `Err` is a failure, or an answer that is wrong.
pub type Read = Box<dyn FnMut(&mut Context<'_>, &mut [u8], bool) -> Poll<Result<usize, Output>>>;

pub struct ByteReader {
    read: Read,
    received: Received,
    sizes: Pattern<usize>,
    /// The room in the read that is `Pending`.
    size: Option<usize>,
    buffer: Vec<u8>,
    reads: u64,
    has_ended: bool,
}

impl ByteReader {
    pub fn new(read: Read, received: Received, sizes: Pattern<usize>) -> Self {
        Self { read, received, sizes, size: None, buffer: Vec::new(), reads: 0, has_ended: false }
    }

    /// Every read has room for any chunk.
    pub fn far_end(read: Read, received: Received) -> Self {
        Self::new(read, received, Pattern::of(vec![MOST]))
    }
}

impl Reader for ByteReader {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Output> {
        let least = usize::from(self.has_ended);
        let size = *self.size.get_or_insert_with(|| self.sizes.next().clamp(least, MOST));
        if self.buffer.len() < size {
            self.buffer = vec![0; size];
        }
        let result = ready!((self.read)(cx, &mut self.buffer[..size], self.reads % 3 == 2));
        (self.size, self.reads) = (None, self.reads + 1);
        Poll::Ready(match result {
            Ok(0) if size > 0 => {
                self.has_ended = true;
                self.received.end()
            }
            Ok(read) if read <= size => self.received.push(&self.buffer[..read]),
            Ok(read) => super::content::wrong(format!("it read {read} bytes into room for {size}")),
            Err(output) => output,
        })
    }

    fn taken(&self) -> u64 {
        self.received.taken()
    }

    fn delivered(&self) -> u64 {
        self.received.delivered()
    }

    fn due(&self) -> Option<u64> {
        self.received.due()
    }

    fn abandon(&mut self) {
        self.size = self.size.map(|size| size.div_ceil(3));
    }
}
