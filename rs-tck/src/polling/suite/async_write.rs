//! What a user tells the kit about a writer of bytes.

use std::io::{self, Cursor};

use super::{View, debug_by_name, suite_methods};
use crate::{
    BytePipe,
    polling::{
        bytes::{ByteReader, ByteWriter, Coding, Duplex, Read, Write, read_with, write_with},
        write::{Outputs, Subject},
    },
    settings::Settings,
};

type Make = Box<dyn Fn(&Outputs<'_>) -> (Write, Read) + Send + Sync>;

/// Checks an `AsyncWrite`, Tokio's or futures', by what arrives at its far end. What it has taken
/// must have arrived once a flush or its shutdown is ready. After an error, the kit offers the same
/// bytes again, and none may arrive twice.
///
/// ```
/// use rs_tck::AsyncWriteTck;
/// use tokio::io::{BufWriter, duplex};
///
/// AsyncWriteTck::tokio(BufWriter::new).run().assert_conformant();
/// AsyncWriteTck::tokio_pipe(|| duplex(64)).run().assert_conformant();
/// ```
///
/// To check a writer that decodes, put its encoder in front of it.
#[must_use = "nothing is checked until `run` is called"]
pub struct AsyncWriteTck {
    make: Make,
    /// For all but an adaptor.
    pipe: Option<Duplex>,
    coding: Coding,
    max_len: u64,
    max_read_ahead: u64,
    settings: Settings,
}

impl AsyncWriteTck {
    /// `adapt` makes a Tokio writer of the kit's.
    pub fn tokio<W: tokio::io::AsyncWrite + 'static>(
        adapt: impl Fn(BytePipe) -> W + Send + Sync + 'static,
    ) -> Self {
        Self::adaptor(move |inner| write_with::tokio(adapt(inner)))
    }

    /// `adapt` makes a futures writer of the kit's.
    pub fn futures<W: futures_io::AsyncWrite + 'static>(
        adapt: impl Fn(BytePipe) -> W + Send + Sync + 'static,
    ) -> Self {
        Self::adaptor(move |inner| write_with::futures(adapt(inner)))
    }

    /// `make` gives a Tokio writer, and the reader of what it writes, which must end once the writer
    /// is shut down and dropped. The two are raced.
    pub fn tokio_pipe<W, R>(make: impl Fn() -> (W, R) + Send + Sync + 'static) -> Self
    where
        W: tokio::io::AsyncWrite + Send + 'static,
        R: tokio::io::AsyncRead + 'static,
    {
        Self::pipe(Duplex::new(make, write_with::tokio, read_with::tokio))
    }

    /// As [`tokio_pipe`](Self::tokio_pipe), for the traits of futures.
    pub fn futures_pipe<W, R>(make: impl Fn() -> (W, R) + Send + Sync + 'static) -> Self
    where
        W: futures_io::AsyncWrite + Send + 'static,
        R: futures_io::AsyncRead + 'static,
    {
        Self::pipe(Duplex::new(make, write_with::futures, read_with::futures))
    }

    fn adaptor(adapt: impl Fn(BytePipe) -> Write + Send + Sync + 'static) -> Self {
        Self::of(move |outputs| {
            let (inner, far_end) = BytePipe::new(outputs);
            (adapt(inner), far_end)
        })
    }

    fn pipe(pipe: Duplex) -> Self {
        Self { pipe: Some(pipe.clone()), ..Self::of(move |_| pipe.open()) }
    }

    fn of(make: impl Fn(&Outputs<'_>) -> (Write, Read) + Send + Sync + 'static) -> Self {
        let (make, settings) = (Box::new(make), Settings::new("the writer"));
        Self {
            make,
            pipe: None,
            coding: Coding::default(),
            max_len: u64::MAX,
            max_read_ahead: u64::MAX,
            settings,
        }
    }

    /// Says that it encodes. This blocking reader must turn what arrives back into the kit's bytes.
    pub fn decoded_by<R: io::Read>(
        mut self,
        decoder: impl Fn(Cursor<Vec<u8>>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.coding.decode(decoder);
        self
    }

    /// Writes at most `length` bytes before a close, unless it is to fill the writer.
    pub fn max_len(self, length: u64) -> Self {
        Self { max_len: length, ..self }
    }

    /// Says how many bytes it may hold while nothing reads them. By default that is not checked.
    pub fn max_read_ahead(self, bytes: u64) -> Self {
        Self { max_read_ahead: bytes, ..self }
    }

    suite_methods!("writer");

    fn views(self) -> Vec<View> {
        let Self { make, pipe, coding, max_len, max_read_ahead, .. } = self;
        let is_adaptor = pipe.is_none();
        let races = pipe.filter(|_| coding.is_identity()).map(|it| View::Races(it.into_channel()));
        let make = Box::new(move |outputs: Outputs<'_>| {
            let (writer, far_end) = make(&outputs);
            let far_end = ByteReader::far_end(far_end, coding.output(None));
            (Box::new(ByteWriter::new(writer)) as _, Box::new(far_end) as _)
        });
        let subject = Subject { make, is_adaptor, has_bytes: true, max_len, max_read_ahead };
        [View::Write(subject)].into_iter().chain(races).collect()
    }
}

debug_by_name!(AsyncWriteTck);
