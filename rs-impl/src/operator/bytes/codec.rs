//! The one transform behind every operator that takes its input as a run of bytes, however it is cut.

use std::io;

use bytes::Bytes;
use rs_api::{Error, ErrorKind};

use crate::engine::{Arbiter, Arbitrated, Next, Stopped, Transform, Verdict, stopped_in_mid_data};

/// Turns bytes into elements. After an error it is not called again.
pub trait Codec: Send + 'static {
    type Settings: Clone + Send + 'static;
    type Item: Send + 'static;

    /// What it does when a graceful stop has cut its input.
    const ON_STOP: OnStop;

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

#[derive(PartialEq)]
pub enum OnStop {
    /// Completes after the last whole frame. The rest may be a piece of one, and is dropped.
    KeepWholeFrames,
    /// Fails with [`ErrorKind::Stopped`], unless the input happens to be whole.
    Fail,
    /// Nothing of its own: the input is whole wherever it completes.
    PassOn,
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
    Arbitrated(settings, |settings| Coding {
        codec: C::new(&settings),
        chunk: Bytes::new(),
        is_stopped: false,
    })
}

pub struct Coding<C> {
    codec: C,
    /// What is left of the current chunk.
    chunk: Bytes,
    is_stopped: bool,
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

    fn swap(&mut self, mut arbiter: impl Arbiter<C::Item>) -> Result<(), Error> {
        let is_cut = arbiter.end().is_some_and(|end| is_cut(end));
        self.is_stopped =
            arbiter.stopped(if is_cut { Stopped::Partway } else { Stopped::No }) != Stopped::No;
        // The rest of a huge chunk is worked on bit by bit, so that other tasks can run in between.
        if !self.chunk.is_empty() {
            arbiter.then(Next::Again);
        }
        Ok(())
    }

    fn finish(&mut self, end: &mut Result<(), Error>) -> Option<C::Item> {
        if C::ON_STOP == OnStop::KeepWholeFrames && (is_cut(end) || end.is_ok() && self.is_stopped)
        {
            *end = Ok(());
            return None;
        }
        if end.is_err() {
            return self.codec.salvage();
        }
        let is_to_blame = C::ON_STOP == OnStop::Fail && self.is_stopped;
        let failure = |error| *end = Err(if is_to_blame { stopped_in_mid_data() } else { error });
        self.codec.finish().map_err(failure).ok()?
    }
}

fn is_cut(end: &Result<(), Error>) -> bool {
    end.as_ref().is_err_and(|error| error.kind() == ErrorKind::Stopped)
}
