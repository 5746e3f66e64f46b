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

/// The reads of each trait.
pub mod read_with {
    use std::{
        io::{self, IoSliceMut},
        pin::Pin,
        task::{Context, Poll, ready},
    };

    use tokio::io::ReadBuf;

    use super::Read;
    use crate::polling::{bytes::content::wrong, read::Output};

    type Answer = Poll<Result<usize, Output>>;

    /// What is in a `ReadBuf` that is not empty before the read.
    const FILLED: &[u8] = b"kit";

    pub fn tokio(reader: impl tokio::io::AsyncRead + 'static) -> Read {
        let mut reader = Box::pin(reader);
        Box::new(move |cx, buffer, is_filled| read_buf(reader.as_mut(), cx, buffer, is_filled))
    }

    pub fn futures(reader: impl futures_io::AsyncRead + 'static) -> Read {
        let mut reader = Box::pin(reader);
        Box::new(move |cx, buffer, is_vectored| {
            if !is_vectored {
                return reader.as_mut().poll_read(cx, buffer).map_err(Output::from);
            }
            let (first, second) = buffer.split_at_mut(buffer.len() / 2);
            let mut parts = [&mut [][..], first, second].map(IoSliceMut::new);
            reader.as_mut().poll_read_vectored(cx, &mut parts).map_err(Output::from)
        })
    }

    pub fn tokio_buffered(reader: impl tokio::io::AsyncBufRead + 'static) -> Read {
        let mut reader = Box::pin(reader);
        Box::new(move |cx, buffer, is_plain| {
            if is_plain {
                return read_buf(reader.as_mut(), cx, buffer, false);
            }
            let size = ready!(copy(reader.as_mut().poll_fill_buf(cx), buffer))?;
            reader.as_mut().consume(size);
            Poll::Ready(Ok(size))
        })
    }

    pub fn futures_buffered(reader: impl futures_io::AsyncBufRead + 'static) -> Read {
        let mut reader = Box::pin(reader);
        Box::new(move |cx, buffer, is_plain| {
            if is_plain {
                return reader.as_mut().poll_read(cx, buffer).map_err(Output::from);
            }
            let size = ready!(copy(reader.as_mut().poll_fill_buf(cx), buffer))?;
            reader.as_mut().consume(size);
            Poll::Ready(Ok(size))
        })
    }

    fn copy(filled: Poll<io::Result<&[u8]>>, buffer: &mut [u8]) -> Answer {
        Poll::Ready(Ok(io::Read::read(&mut ready!(filled)?, buffer)?))
    }

    fn read_buf(
        reader: Pin<&mut impl tokio::io::AsyncRead>,
        cx: &mut Context<'_>,
        buffer: &mut [u8],
        is_filled: bool,
    ) -> Answer {
        let before = if is_filled && buffer.len() > FILLED.len() { FILLED } else { &[] };
        let mut room = ReadBuf::new(buffer);
        room.put_slice(before);
        let answer = reader.poll_read(cx, &mut room)?;
        let Some(size) = room.filled().strip_prefix(before).map(<[u8]>::len) else {
            return Poll::Ready(Err(wrong("it changed what was in the buffer before the read")));
        };
        if answer.is_pending() && size > 0 {
            return Poll::Ready(Err(wrong("it put bytes in the buffer, and returned Pending")));
        }
        buffer.copy_within(before.len()..before.len() + size, 0);
        answer.map(|()| Ok(size))
    }
}
