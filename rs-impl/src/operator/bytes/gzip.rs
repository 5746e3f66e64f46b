use std::{
    io::{self, Write},
    mem,
};

use bytes::{Buf, Bytes};
use flate2::{
    Compression,
    write::{GzDecoder, GzEncoder},
};
use rs_api::Error;

use super::codec::{Codec, OnStop, cut_short, malformed};

/// How much input is worked on at a time. Compression is slow, and runs on a worker.
const SLICE: usize = 8 * 1024;

/// The settings of [`gzip_with`](crate::ByteOps::gzip_with).
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Gzip {
    level: Compression,
    flush_each: bool,
}

impl Gzip {
    /// Level 6, with no flush before the end.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the effort, from 0 for no compression to 9 for the best.
    ///
    /// # Panics
    ///
    /// If `level` is above 9.
    #[track_caller]
    pub fn level(self, level: u32) -> Self {
        assert!(level <= 9, "`Gzip` needs a level from 0 to 9");
        Self { level: Compression::new(level), ..self }
    }

    /// Emits after each element all that a reader needs to decompress it. Small elements then
    /// compress worse.
    pub fn flush_each(self) -> Self {
        Self { flush_each: true, ..self }
    }
}

fn take(output: &mut Vec<u8>) -> Option<Bytes> {
    (!output.is_empty()).then(|| mem::take(output).into())
}

pub struct Compressor {
    encoder: GzEncoder<Vec<u8>>,
    flush_each: bool,
    /// Whether the encoder may hold input back.
    holds_input: bool,
}

impl Codec for Compressor {
    const ON_STOP: OnStop = OnStop::PassOn;
    type Settings = Gzip;
    type Item = Bytes;

    fn new(&Gzip { level, flush_each }: &Gzip) -> Self {
        Self { encoder: GzEncoder::new(Vec::new(), level), flush_each, holds_input: false }
    }

    fn next(&mut self, chunk: &mut Bytes) -> Result<Option<Bytes>, Error> {
        if chunk.is_empty() {
            return Ok(None);
        }
        let taken = chunk.len().min(SLICE);
        self.encoder.write_all(&chunk[..taken])?;
        chunk.advance(taken);
        self.holds_input = !(self.flush_each && chunk.is_empty());
        if !self.holds_input {
            self.encoder.flush()?;
        }
        Ok(take(self.encoder.get_mut()))
    }

    fn finish(&mut self) -> Result<Option<Bytes>, Error> {
        self.encoder.try_finish()?;
        Ok(take(self.encoder.get_mut()))
    }

    fn salvage(&mut self) -> Option<Bytes> {
        if self.holds_input {
            self.encoder.flush().ok()?;
        }
        take(self.encoder.get_mut())
    }
}

pub struct Decompressor {
    /// That of the current member.
    decoder: GzDecoder<Vec<u8>>,
    /// Whether a zero has followed a member. Tapes and block devices pad a file so.
    is_padding: bool,
    /// It waits behind the bytes that came before it.
    failure: Option<Error>,
}

impl Decompressor {
    /// Takes bytes from the front of `input`, which is not empty, and returns their count.
    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        if !self.is_padding {
            // Not `write_all`: one `write` stops when the decoder's own small buffer is full.
            let taken = self.decoder.write(input)?;
            if taken > 0 {
                return Ok(taken);
            }
            // The member has ended.
            self.decoder.try_finish()?;
            if input[0] != 0 {
                self.decoder = GzDecoder::new(mem::take(self.decoder.get_mut()));
                return self.decoder.write(input);
            }
            self.is_padding = true;
        }
        if input.iter().any(|&byte| byte != 0) {
            return Err(io::Error::other("data follows the trailing zeros"));
        }
        Ok(input.len())
    }
}

impl Codec for Decompressor {
    const ON_STOP: OnStop = OnStop::Fail;
    type Settings = ();
    type Item = Bytes;

    fn new((): &()) -> Self {
        Self { decoder: GzDecoder::new(Vec::new()), is_padding: false, failure: None }
    }

    fn next(&mut self, chunk: &mut Bytes) -> Result<Option<Bytes>, Error> {
        if self.failure.is_none() && !chunk.is_empty() {
            let written = self.write(&chunk[..chunk.len().min(SLICE)]);
            let flushed = self.decoder.flush();
            match written.and_then(|taken| flushed.map(|()| taken)) {
                Ok(taken) => chunk.advance(taken),
                Err(error) => self.failure = Some(malformed(format!("not valid gzip: {error}"))),
            }
        }
        match take(self.decoder.get_mut()) {
            None => self.failure.take().map_or(Ok(None), Err),
            output => Ok(output),
        }
    }

    fn finish(&mut self) -> Result<Option<Bytes>, Error> {
        // The decoder has one error for a wrong trailer and for half of one.
        let message = "the gzip input is cut short, or its checksum is wrong";
        self.decoder.try_finish().map_err(|_| cut_short(message.to_owned()))?;
        Ok(take(self.decoder.get_mut()))
    }
}
