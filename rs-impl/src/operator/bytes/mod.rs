//! Streams of bytes: files, lines, frames and gzip.

mod codec;
mod delimiter;
mod file_error;
mod file_replacement;
mod file_sink;
mod file_source;
mod framing;
mod gzip;
mod length_prefix;
mod lines;

use bytes::Bytes;
use codec::{Coded, coded};
pub use framing::Framing;
use framing::{Decoder, Encoder};
pub use gzip::Gzip;
use gzip::{Compressor, Decompressor};
use lines::Lines;

use crate::{Operators, blueprint::at_least_one, engine::Inline};

/// The size of the chunks that are made here, and the most that is worked on at a time.
const CHUNK: usize = 64 * 1024;
/// The longest line or frame, unless the user says otherwise.
const MAX_FRAME: usize = 1024 * 1024;

impl<B: Operators<Item: Into<Bytes>>> ByteOps for B {}

/// The [`Operators`] for a stream of chunks of bytes: [`Bytes`], or what converts into it, such as
/// `Vec<u8>`, `String` and `&'static str`. For files, see [`Source::file`](crate::Source::file) and
/// [`Sink::file`](crate::Sink::file).
///
/// Lines and frames do not depend on where the chunks are cut. These operators hold one chunk at a
/// time, and ask for the next only on demand. Malformed input fails the stream with an
/// [`io::Error`](std::io::Error), after all that came before it. That is not
/// [supervised](crate::Attributes::supervised).
pub trait ByteOps: Operators<Item: Into<Bytes>> {
    /// Splits UTF-8 text into lines, without their `\n` or `\r\n`. The last line needs neither,
    /// and a lone `\r` ends none. A byte order mark at the start is dropped. A line may have up to
    /// 1 MiB.
    ///
    /// - **Emits** when a line has ended.
    /// - **Backpressures** when downstream does.
    /// - **Completes** after upstream does and the last line is out.
    /// - **Fails** when upstream does, after the lines that have ended; or with the number of a
    ///   line that is not UTF-8 or is [too long](rs_api::ErrorKind::LimitExceeded).
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let lines = Source::from_iter(["one\r\ntw", "o\nthree"]).lines();
    /// assert_eq!(lines.run_collect::<Vec<_>>().await?, ["one", "two", "three"]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "LinesCodec")]
    fn lines(self) -> Self::With<String, Coded<Lines>> {
        self.then("lines", coded(MAX_FRAME))
    }

    /// Like [`lines`](Self::lines), where a line may have `max_len` bytes, besides its ending.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() {
    /// let endless = Source::repeat("na").lines_up_to(80).run_collect::<Vec<_>>();
    /// assert_eq!(endless.await.unwrap_err().to_string(), "line 1 is longer than 80 bytes");
    /// # }
    /// ```
    ///
    /// # Panics
    ///
    /// If `max_len` is 0.
    #[track_caller]
    fn lines_up_to(self, max_len: usize) -> Self::With<String, Coded<Lines>> {
        self.then("lines_up_to", coded(at_least_one("lines_up_to", "max_len", max_len)))
    }

    /// Splits the bytes into frames, without their delimiters or prefixes.
    ///
    /// - **Emits** when a frame is whole.
    /// - **Backpressures** when downstream does.
    /// - **Completes** after upstream does and the last frame is out.
    /// - **Fails** when upstream does, after the whole frames; or when it completes in the middle
    ///   of a frame, or a frame is [too long](Framing::max_len).
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let frames = Source::from_iter(["\x02h", "i\x03you"]).decode_frames(Framing::length_prefix(1));
    /// assert_eq!(frames.run_collect::<Vec<_>>().await?, ["hi", "you"]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("FramedRead", "simpleFramingProtocolDecoder"))]
    fn decode_frames(self, framing: Framing) -> Self::With<Bytes, Coded<Decoder>> {
        self.then("decode_frames", coded(framing))
    }

    /// Makes a frame of each element, for [`decode_frames`](Self::decode_frames) to read.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does, or an element could not be read back: it is [too
    ///   long](Framing::max_len), or has the delimiter in it. Supervision can drop such an element.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let framed = Source::from_iter(["hi", "you"]).encode_frames(Framing::delimiter("\n"));
    /// assert_eq!(framed.run_collect::<Vec<_>>().await?, ["hi\n", "you\n"]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("FramedWrite", "simpleFramingProtocolEncoder"))]
    fn encode_frames(self, framing: Framing) -> Self::With<Bytes, Inline<Encoder>> {
        self.then("encode_frames", Inline(Encoder::new(framing)))
    }

    /// Compresses the bytes into one gzip member.
    ///
    /// - **Emits** when the compressor has output, which may be many elements later. For a live
    ///   stream, see [`Gzip::flush_each`].
    /// - **Backpressures** when downstream does.
    /// - **Completes** after upstream does and the gzip trailer is out.
    /// - **Fails** after upstream does and all its bytes are out. No trailer is written, so no
    ///   reader takes the output for whole.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let packed = Source::repeat("la").take(1_000).gzip();
    /// assert!(packed.run_fold(0, |size, chunk| size + chunk.len()).await? < 100);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "compress")]
    fn gzip(self) -> Self::With<Bytes, Coded<Compressor>> {
        self.then("gzip", coded(Gzip::new()))
    }

    /// Like [`gzip`](Self::gzip), with other settings.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let live = Source::single("now\n").concat(Source::never()).gzip_with(Gzip::new().flush_each());
    /// assert_eq!(live.gunzip().lines().run_with(Sink::first()).await?, "now");
    /// # Ok(()) }
    /// ```
    fn gzip_with(self, settings: Gzip) -> Self::With<Bytes, Coded<Compressor>> {
        self.then("gzip_with", coded(settings))
    }

    /// Decompresses one or more gzip members. It works only on demand, in small chunks, so its
    /// memory does not depend on how much the input expands. As for the `gzip` program, zeros may
    /// follow the last member, and anything after those is an error.
    ///
    /// - **Emits** when the input so far gives more bytes. A member's checksum comes after them.
    /// - **Backpressures** when downstream does.
    /// - **Completes** after upstream does and the last byte is out.
    /// - **Fails** likewise, or when the input is corrupt, cut short or empty.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let members = Source::single("a\n").gzip().concat(Source::single("b\n").gzip());
    /// assert_eq!(members.gunzip().lines().run_collect::<Vec<_>>().await?, ["a", "b"]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("decompress", "gzipDecompress"))]
    fn gunzip(self) -> Self::With<Bytes, Coded<Decompressor>> {
        self.then("gunzip", coded(()))
    }
}
