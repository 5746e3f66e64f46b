//! How the kit calls a reader of each trait.

use std::{
    io::{self, IoSliceMut},
    pin::Pin,
    task::{Context, Poll, ready},
};

use tokio::io::ReadBuf;

use super::{Read, content::wrong};
use crate::polling::read::Output;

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
