//! Text is checked a block of lines at a time, so a line costs one search and one copy.

use std::mem;

use bytes::{Buf, Bytes};
use memchr::{memchr, memchr_iter, memrchr};
use rs_api::Error;

use super::{
    CHUNK,
    codec::{Codec, OnStop, malformed, too_long},
};

const BOM: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub struct Lines {
    max_len: usize,
    /// Lines that have ended. Those before `start` are out.
    block: String,
    start: usize,
    /// Where its newlines are, the next one last. A search ahead of the copies is faster.
    newlines: Vec<usize>,
    /// The length of the line after `block`, if that one is not UTF-8.
    invalid: Option<usize>,
    /// The line that has not ended yet.
    partial: Vec<u8>,
    emitted: u64,
}

impl Lines {
    #[inline]
    fn take_line(&mut self) -> Result<String, Error> {
        let rest = &self.block[self.start..];
        let (len, taken) = measure(rest.as_bytes(), self.newlines.pop().map(|at| at - self.start));
        if len > self.max_len {
            return Err(self.too_long());
        }
        self.start += taken;
        self.emitted += 1;
        Ok(rest[..len].to_owned())
    }

    /// Takes the lines that end in the front of `chunk`, or else the start of one.
    fn read(&mut self, chunk: &mut Bytes) -> Result<(), Error> {
        let front = &chunk[..chunk.len().min(CHUNK)];
        let ended = memrchr(b'\n', front).map(|newline| newline + 1);
        let taken = ended.unwrap_or(front.len());
        self.partial.extend_from_slice(&front[..taken]);
        chunk.advance(taken);
        if ended.is_some() {
            self.close_block();
        } else if self.partial.len() > self.max_len.saturating_add(BOM.len() + "\r".len()) {
            return Err(self.too_long());
        }
        Ok(())
    }

    fn close_block(&mut self) {
        // The two buffers change places, so neither is allocated again.
        self.block.clear();
        let mut bytes = mem::replace(&mut self.partial, mem::take(&mut self.block).into_bytes());
        if self.emitted == 0 && bytes.starts_with(BOM) {
            bytes.drain(..BOM.len());
        }
        self.start = 0;
        self.block = String::from_utf8(bytes).unwrap_or_else(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let (good, bad) = error.as_bytes().split_at(memrchr(b'\n', valid).map_or(0, |n| n + 1));
            self.invalid = Some(measure(bad, memchr(b'\n', bad)).0);
            String::from_utf8_lossy(good).into_owned()
        });
        self.newlines.extend(memchr_iter(b'\n', self.block.as_bytes()));
        self.newlines.reverse();
    }

    /// What follows `block`.
    fn check(&self) -> Result<(), Error> {
        match self.invalid {
            None => Ok(()),
            // In smaller chunks, its length would have been noticed first.
            Some(len) if len > self.max_len => Err(self.too_long()),
            Some(_) => Err(malformed(format!("line {} is not valid UTF-8", self.emitted + 1))),
        }
    }

    #[cold]
    fn too_long(&self) -> Error {
        too_long("line", self.emitted + 1, self.max_len)
    }

    fn after_refill(&mut self) -> Result<Option<String>, Error> {
        if self.start < self.block.len() {
            self.take_line().map(Some)
        } else {
            self.check().map(|()| None)
        }
    }
}

/// The length of the first line, without and with its ending.
#[inline]
fn measure(text: &[u8], newline: Option<usize>) -> (usize, usize) {
    match newline {
        Some(newline) => (newline - usize::from(text[..newline].ends_with(b"\r")), newline + 1),
        None => (text.len(), text.len()),
    }
}

impl Codec for Lines {
    type Settings = usize;
    type Item = String;
    const ON_STOP: OnStop = OnStop::KeepWholeFrames;

    fn new(&max_len: &usize) -> Self {
        Self { max_len, ..Self::default() }
    }

    #[inline]
    fn next(&mut self, chunk: &mut Bytes) -> Result<Option<String>, Error> {
        if self.start < self.block.len() {
            return self.take_line().map(Some);
        }
        self.check()?;
        self.read(chunk)?;
        self.after_refill()
    }

    fn finish(&mut self) -> Result<Option<String>, Error> {
        self.close_block();
        self.after_refill()
    }
}
