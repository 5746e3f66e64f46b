//! A writer of bytes, as the kit writes to it.

use std::task::{Context, Poll, ready};

use super::content::{content_at, wrong};
use crate::polling::{
    read::Output,
    write::{Call, Writer},
};

/// One call, by whichever trait. The flag asks for a vectored write.
pub type Write =
    Box<dyn FnMut(Call, &mut Context<'_>, &[u8], bool) -> Poll<std::io::Result<usize>>>;

pub struct ByteWriter {
    write: Write,
    sent: u64,
    writes: u64,
}

impl ByteWriter {
    pub fn new(write: Write) -> Self {
        Self { write, sent: 0, writes: 0 }
    }
}

impl Writer for ByteWriter {
    fn poll(&mut self, call: Call, size: usize, cx: &mut Context<'_>) -> Poll<Result<(), Output>> {
        let bytes = content_at(self.sent, if call == Call::Write { size } else { 0 });
        let taken = ready!((self.write)(call, cx, bytes, self.writes % 3 == 2))?;
        (self.sent, self.writes) = (self.sent + taken as u64, self.writes + 1);
        Poll::Ready(match taken {
            0 if !bytes.is_empty() => Err(Output::Failure("it took no bytes".to_owned())),
            _ if taken > bytes.len() => Err(wrong(format!("it took {taken} of {size} bytes"))),
            _ => Ok(()),
        })
    }

    fn sent(&self) -> u64 {
        self.sent
    }
}
