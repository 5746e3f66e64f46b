//! The one stage behind every operator that takes its input as a run of bytes, however it is cut.

use std::io;

use bytes::Bytes;
use rs_api::{Error, ErrorKind, Subscriber};

use super::window::Window;
use crate::engine::{Context, Inlet, Logic, Scope, Step, guarded};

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

/// A [`Codec`] as a [`Logic`].
pub struct Coding<C: Codec>(pub C::Settings);

impl<C: Codec> Clone for Coding<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

pub struct Run<C: Codec> {
    codec: C,
    /// What is left of the current chunk.
    chunk: Bytes,
    window: Window,

    ended: bool,
}

impl<C: Codec> Run<C> {
    #[inline]
    fn try_next<T>(&mut self, input: &mut Inlet<T>) -> Result<Option<C::Item>, Error>
    where
        T: Into<Bytes> + Send + 'static,
    {
        loop {
            let output = self.codec.next(&mut self.chunk)?;
            // The rest of a huge chunk waits for the next step, so that other tasks get a turn.
            if output.is_some() || !self.chunk.is_empty() {
                return Ok(output);
            }
            match self.window.next(input) {
                Some(chunk) => self.chunk = chunk,
                None => break,
            }
        }
        let Some(end) = input.end() else { return Ok(None) };
        self.ended = true;
        if end.is_ok() { self.codec.finish() } else { Ok(self.codec.salvage()) }
    }

    /// A failure goes into the input, behind the outputs before it.
    #[inline]
    fn next<T>(&mut self, input: &mut Inlet<T>, scope: &Scope) -> Option<C::Item>
    where
        T: Into<Bytes> + Send + 'static,
    {
        if self.ended {
            return None;
        }
        match guarded(|| self.try_next(input)) {
            Ok(Ok(output)) => output,
            Ok(Err(error)) | Err(error) => {
                input.fail(scope.blame(error));
                self.ended = true;
                None
            }
        }
    }
}

impl<T: Into<Bytes> + Send + 'static, C: Codec> Logic<T> for Coding<C> {
    type Item = C::Item;
    /// With the output that is next, which shows whether an end must wait for demand.
    type State = (Option<Run<C>>, Option<C::Item>);

    #[inline]
    fn step(
        &mut self,
        (run, upcoming): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<C::Item>>,
    ) -> Result<Step, Error> {
        let run = run.get_or_insert_with(|| Run {
            codec: C::new(&self.0),
            chunk: Bytes::new(),
            window: Window::default(),

            ended: false,
        });
        let (scope, wanted) = (cx.scope(), cx.demand() > 0);
        if wanted {
            run.window.pull(input, cx)
        } else {
            input.pull_up_to(cx, 0)
        }
        if upcoming.is_none() && (wanted || input.has_ended()) {
            *upcoming = run.next(input, scope);
            if upcoming.is_none() {
                let waits = run.ended || run.chunk.is_empty();
                return Ok(if waits { input.outcome() } else { Step::Again });
            }
        }
        cx.emit_held_then(upcoming, || run.next(input, scope));
        Ok(Step::Wait)
    }
}
