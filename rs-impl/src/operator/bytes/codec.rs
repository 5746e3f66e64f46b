//! The one transform behind every operator that takes its input as a run of bytes, however it is cut.

use std::io;

use bytes::Bytes;
use rs_api::{Error, ErrorKind};

use crate::engine::{Arbiter, Arbitrated, Next, Transform, Verdict};

/// Turns bytes into elements. After an error it is not called again.
pub trait Codec: Send + 'static {
    type Settings: Clone + Send + 'static;
    type Item: Send + 'static;

    fn new(settings: &Self::Settings) -> Self;

    /// The next output, for which it may take a bounded part from the front of `chunk`. `None` asks
    /// for another call: with the rest of `chunk`, or with the next if that is empty.
    fn next(&mut self, chunk: &mut Bytes) -> Result<Option<Self::Item>, Error>;

    /// The last output, once upstream has completed and `next` has no more.
    fn finish(&mut self) -> Result<Option<Self::Item>, Error>;

    /// The same, once upstream has failed.
    fn salvage(&mut self) -> Option<Self::Item> {
        None
    }
}

pub fn malformed(message: String) -> Error {
    io::Error::new(io::ErrorKind::InvalidData, message).into()
}

pub fn cut_short(message: String) -> Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, message).into()
}

/// `unit` is "line" or "frame".
pub fn too_long(unit: &str, number: u64, max_len: usize) -> Error {
    let message = format!("{unit} {number} is longer than {max_len} bytes");
    Error::with_kind(ErrorKind::LimitExceeded, message)
}

/// A [`Codec`] as an operator.
pub type Coded<C> = Arbitrated<<C as Codec>::Settings, Coding<C>>;

pub fn coded<C: Codec>(settings: C::Settings) -> Coded<C> {
    Arbitrated(settings, |settings| Coding { codec: C::new(&settings), chunk: Bytes::new() })
}

pub struct Coding<C> {
    codec: C,
    /// What is left of the current chunk.
    chunk: Bytes,
}

impl<T: Into<Bytes>, C: Codec> Transform<T> for Coding<C> {
    type Item = C::Item;
    const EXPANDS: bool = true;
    const SUPERVISED: bool = false;

    #[inline]
    fn apply(&mut self, chunk: T) -> Result<Verdict<C::Item>, Error> {
        self.chunk = chunk.into();
        Ok(Verdict::Skip)
    }

    #[inline]
    fn demand(&self, _: u64) -> u64 {
        self.chunk.is_empty().into()
    }

    #[inline]
    fn more(&mut self) -> Result<Option<C::Item>, Error> {
        self.codec.next(&mut self.chunk)
    }

    fn swap(&mut self, arbiter: impl Arbiter<C::Item>) -> Result<(), Error> {
        // The rest of a huge chunk is worked on bit by bit, so that other tasks can run in between.
        if !self.chunk.is_empty() {
            arbiter.then(Next::Again);
        }
        Ok(())
    }

    fn finish(&mut self, end: &mut Result<(), Error>) -> Option<C::Item> {
        if end.is_err() {
            return self.codec.salvage();
        }
        self.codec.finish().map_err(|error| *end = Err(error)).ok()?
    }
}
