use bytes::{Buf, BufMut, BytesMut};

use super::framing::Front;

#[derive(Clone, Debug)]
pub struct LengthPrefix {
    width: usize,
    little_endian: bool,
}

impl LengthPrefix {
    #[track_caller]
    pub fn new(width: usize, little_endian: bool) -> Self {
        assert!((1..=8).contains(&width), "`Framing` needs a prefix width from 1 to 8");
        Self { width, little_endian }
    }

    /// The greatest length that fits.
    pub fn max_len(&self) -> usize {
        (u64::MAX >> (64 - 8 * self.width)).try_into().unwrap_or(usize::MAX)
    }

    /// Nothing is reserved on the word of a prefix: the buffer grows with the bytes that do come.
    #[inline]
    pub fn split(&self, buffer: &mut BytesMut, max_len: usize) -> Front {
        let Some((mut prefix, rest)) = buffer.split_at_checked(self.width) else {
            return Front::Partial;
        };
        let len = match self.little_endian {
            true => prefix.get_uint_le(self.width),
            false => prefix.get_uint(self.width),
        };
        match usize::try_from(len).ok().filter(|len| *len <= max_len) {
            None => Front::TooLong,
            Some(len) if len > rest.len() => Front::Partial,
            Some(len) => {
                buffer.advance(self.width);
                Front::Frame(buffer.split_to(len).freeze())
            }
        }
    }

    /// The prefix and `frame`, whose length must fit.
    pub fn before(&self, frame: &[u8]) -> Vec<u8> {
        let mut framed = Vec::with_capacity(self.width + frame.len());
        match self.little_endian {
            true => framed.put_uint_le(frame.len() as u64, self.width),
            false => framed.put_uint(frame.len() as u64, self.width),
        }
        framed.extend_from_slice(frame);
        framed
    }
}
