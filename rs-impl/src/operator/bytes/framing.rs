//! What the two ways of framing have in common.

use bytes::{Buf, Bytes, BytesMut};
use rs_api::Error;

use super::{
    CHUNK, MAX_FRAME,
    codec::{Codec, OnStop, cut_short, malformed, too_long},
    delimiter::Delimiter,
    length_prefix::LengthPrefix,
};
use crate::{
    blueprint::at_least_one,
    engine::{Transform, Verdict},
};

/// How frames are told apart, for [`decode_frames`](crate::ByteOps::decode_frames) and
/// [`encode_frames`](crate::ByteOps::encode_frames). A frame may be empty.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let fields = Source::single("a,,b").decode_frames(Framing::delimiter_or_end(",").max_len(16));
/// assert_eq!(fields.run_collect::<Vec<_>>().await?, ["a", "", "b"]);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Framing {
    format: Format,
    max_len: usize,
}

#[derive(Clone, Debug)]
enum Format {
    Delimiter(Box<Delimiter>),
    LengthPrefix(LengthPrefix),
}

impl Framing {
    /// Each frame is followed by `delimiter`.
    ///
    /// # Panics
    ///
    /// If `delimiter` is empty.
    #[doc(alias = "AnyDelimiterCodec")]
    #[track_caller]
    pub fn delimiter(delimiter: impl AsRef<[u8]>) -> Self {
        Self::new(Format::Delimiter(Box::new(Delimiter::new(delimiter.as_ref(), false))))
    }

    /// Like [`delimiter`](Self::delimiter), and upstream's completion also ends a frame that has
    /// begun. So input that was cut short goes unnoticed.
    ///
    /// # Panics
    ///
    /// If `delimiter` is empty.
    #[doc(alias = "allowTruncation")]
    #[track_caller]
    pub fn delimiter_or_end(delimiter: impl AsRef<[u8]>) -> Self {
        Self::new(Format::Delimiter(Box::new(Delimiter::new(delimiter.as_ref(), true))))
    }

    /// Each frame follows its length, an unsigned big-endian number of `width` bytes. The length
    /// does not count the prefix.
    ///
    /// # Panics
    ///
    /// Unless `width` is from 1 to 8.
    #[doc(alias("lengthField", "LengthDelimitedCodec"))]
    #[track_caller]
    pub fn length_prefix(width: usize) -> Self {
        Self::new(Format::LengthPrefix(LengthPrefix::new(width, false)))
    }

    /// Like [`length_prefix`](Self::length_prefix), little-endian.
    ///
    /// # Panics
    ///
    /// Unless `width` is from 1 to 8.
    #[track_caller]
    pub fn length_prefix_le(width: usize) -> Self {
        Self::new(Format::LengthPrefix(LengthPrefix::new(width, true)))
    }

    /// Sets how many bytes a frame may have, besides its delimiter or prefix. The default is 1 MiB.
    /// A longer one is a [`LimitExceeded`](rs_api::ErrorKind::LimitExceeded), as is one whose length
    /// does not fit its prefix.
    ///
    /// # Panics
    ///
    /// If `max_len` is 0.
    #[doc(alias = "maximumFrameLength")]
    #[track_caller]
    pub fn max_len(self, max_len: usize) -> Self {
        Self { max_len: at_least_one("Framing::max_len", "max_len", max_len), ..self }
    }

    fn new(format: Format) -> Self {
        Self { format, max_len: MAX_FRAME }
    }

    fn limit(&self) -> usize {
        match &self.format {
            Format::Delimiter(_) => self.max_len,
            Format::LengthPrefix(prefix) => self.max_len.min(prefix.max_len()),
        }
    }
}

/// What is at the front of a buffer.
pub enum Front {
    /// A frame, which has been taken out.
    Frame(Bytes),
    Partial,
    TooLong,
}

pub struct Decoder {
    framing: Framing,
    buffer: BytesMut,
    emitted: u64,
}

impl Decoder {
    #[inline]
    fn take_frame(&mut self) -> Result<Option<Bytes>, Error> {
        let max_len = self.framing.max_len;
        let front = match &mut self.framing.format {
            Format::Delimiter(delimiter) => delimiter.split(&mut self.buffer, max_len),
            Format::LengthPrefix(prefix) => prefix.split(&mut self.buffer, max_len),
        };
        match front {
            Front::Frame(frame) => {
                self.emitted += 1;
                Ok(Some(frame))
            }
            Front::Partial => Ok(None),
            Front::TooLong => Err(too_long("frame", self.emitted + 1, max_len)),
        }
    }
}

impl Codec for Decoder {
    const ON_STOP: OnStop = OnStop::KeepWholeFrames;
    type Settings = Framing;
    type Item = Bytes;

    fn new(framing: &Framing) -> Self {
        Self { framing: framing.clone(), buffer: BytesMut::new(), emitted: 0 }
    }

    #[inline]
    fn next(&mut self, chunk: &mut Bytes) -> Result<Option<Bytes>, Error> {
        if let Some(frame) = self.take_frame()? {
            return Ok(Some(frame));
        }
        let taken = chunk.len().min(CHUNK);
        self.buffer.extend_from_slice(&chunk[..taken]);
        chunk.advance(taken);
        self.take_frame()
    }

    fn finish(&mut self) -> Result<Option<Bytes>, Error> {
        let (Framing { format, max_len }, number) = (&self.framing, self.emitted + 1);
        if self.buffer.is_empty() {
            Ok(None)
        } else if !matches!(format, Format::Delimiter(delimiter) if delimiter.or_end) {
            Err(cut_short(format!("the input ends in the middle of frame {number}")))
        } else if self.buffer.len() > *max_len {
            Err(too_long("frame", number, *max_len))
        } else {
            Ok(Some(self.buffer.split().freeze()))
        }
    }
}

#[derive(Clone)]
pub struct Encoder {
    framing: Framing,
    seen: u64,
}

impl Encoder {
    pub fn new(framing: Framing) -> Self {
        Self { framing, seen: 0 }
    }
}

impl<T: Into<Bytes>> Transform<T> for Encoder {
    type Item = Bytes;

    fn apply(&mut self, frame: T) -> Result<Verdict<Bytes>, Error> {
        let (frame, limit) = (frame.into(), self.framing.limit());
        self.seen += 1;
        if frame.len() > limit {
            return Err(too_long("frame", self.seen, limit));
        }
        let framed = match &self.framing.format {
            Format::LengthPrefix(prefix) => prefix.before(&frame),
            Format::Delimiter(delimiter) => delimiter
                .after(&frame)
                .ok_or_else(|| malformed(format!("frame {} has the delimiter in it", self.seen)))?,
        };
        Ok(Verdict::Emit(framed.into()))
    }
}
