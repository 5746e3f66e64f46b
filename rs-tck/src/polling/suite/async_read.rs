//! What a user tells the kit about something that gives bytes.

use std::{
    fmt,
    io::{self, Cursor},
    sync::Arc,
};

use bytes::Bytes;
use http_body::Body;

use super::{View, debug_by_name, suite_methods};
use crate::{
    BodyFeed, ByteFeed,
    PollStep::Trailers,
    polling::{
        bytes::{BodyReader, ByteReader, Coding, Duplex, Read, Received, read_with, write_with},
        read::{Claims, Inputs, Kind, Reader, Shape, Subject},
    },
    settings::Settings,
};

type Make = Box<dyn Fn(ByteFeed, Received, &mut Inputs<'_>) -> Box<dyn Reader> + Send + Sync>;

struct ByteReading {
    make: Make,
    coding: Coding,
    claims: Claims,
    pipe: Option<Duplex>,
}

impl ByteReading {
    fn new(shape: Shape, kind: Kind, make: Make) -> Self {
        Self { make, coding: Coding::default(), claims: Claims::new(shape, kind), pipe: None }
    }

    fn reader(
        kind: Kind,
        make: impl Fn(ByteFeed, &mut Inputs<'_>) -> Read + Send + Sync + 'static,
    ) -> Self {
        let make: Make = Box::new(move |feed, received, inputs| {
            Box::new(ByteReader::new(make(feed, inputs), received, inputs.case.transfers()))
        });
        Self::new(Shape::Bytes, kind, make)
    }

    fn pipe(pipe: Duplex) -> Self {
        let opened = pipe.clone();
        let mut reading = Self::reader(Kind::Channel, move |feed, inputs| {
            let (reader, writing) = opened.fed_by(feed);
            inputs.sending = Some(writing);
            reader
        });
        reading.claims.is_fallible = false;
        Self { pipe: Some(pipe), ..reading }
    }

    fn views(self) -> Vec<View> {
        let Self { make, coding, mut claims, pipe } = self;
        claims.outputs = coding.is_identity().then(|| Arc::new(|length| length) as _);
        let races = pipe.filter(|_| coding.is_identity()).map(|it| View::Races(it.into_channel()));
        let make = Box::new(move |inputs: &mut Inputs<'_>| {
            let length = inputs.elements.length();
            make(ByteFeed::new(coding.input(length), inputs), coding.output(Some(length)), inputs)
        });
        [View::Read(Subject { make, claims })].into_iter().chain(races).collect()
    }
}

/// The claims about bytes. Each suite has a field `reading`.
macro_rules! byte_methods {
    ($kind:literal) => {
        fn of(reading: ByteReading) -> Self {
            Self { reading, settings: Settings::new(concat!("the ", $kind)) }
        }

        /// Says that it decodes. Its input is then the kit's bytes as this blocking reader encodes
        /// them.
        pub fn encoded_by<R: io::Read>(
            mut self,
            encoder: impl Fn(Cursor<Vec<u8>>) -> R + Send + Sync + 'static,
        ) -> Self {
            self.reading.coding.encode(encoder);
            self
        }

        /// Says that it encodes. This blocking reader must turn its output back into the kit's bytes.
        pub fn decoded_by<R: io::Read>(
            mut self,
            decoder: impl Fn(Cursor<Vec<u8>>) -> R + Send + Sync + 'static,
        ) -> Self {
            self.reading.coding.decode(decoder);
            self
        }

        /// Says what must come out for the kit's bytes, if not just those.
        pub fn expecting(
            mut self,
            output: impl Fn(Vec<u8>) -> Vec<u8> + Send + Sync + 'static,
        ) -> Self {
            self.reading.coding.expect(output);
            self
        }

        /// Says that it may hold bytes back for as long as its input is `Pending`.
        pub fn may_hold_output(mut self) -> Self {
            self.reading.claims.emits_while_silent = false;
            self
        }

        /// Says that it may end well after its input has failed.
        pub fn may_recover(mut self) -> Self {
            self.reading.claims.may_recover = true;
            self
        }

        /// Never puts in more than `length` bytes.
        pub fn max_len(mut self, length: u64) -> Self {
            self.reading.claims.lengths = 0..=length;
            self
        }

        /// Says how many bytes it may hold. By default that is not checked.
        pub fn max_read_ahead(mut self, bytes: u64) -> Self {
            self.reading.claims.max_read_ahead = bytes;
            self
        }

        suite_methods!($kind);

        fn views(self) -> Vec<View> {
            self.reading.views()
        }
    };
}

/// Checks an `AsyncRead`, Tokio's or futures'. Without claims, it must give the bytes of its input,
/// and give them without waiting for more.
///
/// ```
/// use rs_tck::AsyncReadTck;
/// use tokio::io::{AsyncReadExt, duplex};
/// use tokio_util::io::StreamReader;
///
/// AsyncReadTck::tokio(|input| StreamReader::new(input.into_chunks())).run().assert_conformant();
/// AsyncReadTck::tokio_pipe(|| duplex(64)).run().assert_conformant();
///
/// let first_ten = |bytes: Vec<u8>| bytes.into_iter().take(10).collect();
/// AsyncReadTck::tokio(|input| input.take(10)).expecting(first_ten).run().assert_conformant();
/// ```
#[must_use = "nothing is checked until `run` is called"]
pub struct AsyncReadTck {
    reading: ByteReading,
    settings: Settings,
}

impl AsyncReadTck {
    /// `adapt` makes a Tokio reader of the kit's input.
    pub fn tokio<R: tokio::io::AsyncRead + 'static>(
        adapt: impl Fn(ByteFeed) -> R + Send + Sync + 'static,
    ) -> Self {
        Self::of(ByteReading::reader(Kind::Adaptor, move |it, _| read_with::tokio(adapt(it))))
    }

    /// `adapt` makes a futures reader of the kit's input.
    pub fn futures<R: futures_io::AsyncRead + 'static>(
        adapt: impl Fn(ByteFeed) -> R + Send + Sync + 'static,
    ) -> Self {
        Self::of(ByteReading::reader(Kind::Adaptor, move |it, _| read_with::futures(adapt(it))))
    }

    /// `make` gives a Tokio writer, and the reader of what it writes. The two are raced.
    pub fn tokio_pipe<W, R>(make: impl Fn() -> (W, R) + Send + Sync + 'static) -> Self
    where
        W: tokio::io::AsyncWrite + Send + 'static,
        R: tokio::io::AsyncRead + 'static,
    {
        Self::of(ByteReading::pipe(Duplex::new(make, write_with::tokio, read_with::tokio)))
    }

    /// As [`tokio_pipe`](Self::tokio_pipe), for the traits of futures.
    pub fn futures_pipe<W, R>(make: impl Fn() -> (W, R) + Send + Sync + 'static) -> Self
    where
        W: futures_io::AsyncWrite + Send + 'static,
        R: futures_io::AsyncRead + 'static,
    {
        Self::of(ByteReading::pipe(Duplex::new(make, write_with::futures, read_with::futures)))
    }

    byte_methods!("reader");
}

/// As [`AsyncReadTck`], for an `AsyncBufRead`. The kit consumes none, some or all of its buffer,
/// and mixes that with plain reads.
///
/// ```
/// use rs_tck::AsyncBufReadTck;
///
/// AsyncBufReadTck::tokio(tokio::io::BufReader::new).run().assert_conformant();
/// AsyncBufReadTck::futures(futures::io::BufReader::new).run().assert_conformant();
/// ```
#[must_use = "nothing is checked until `run` is called"]
pub struct AsyncBufReadTck {
    reading: ByteReading,
    settings: Settings,
}

impl AsyncBufReadTck {
    /// `adapt` makes a Tokio reader of the kit's input.
    pub fn tokio<R: tokio::io::AsyncBufRead + 'static>(
        adapt: impl Fn(ByteFeed) -> R + Send + Sync + 'static,
    ) -> Self {
        Self::of(ByteReading::reader(Kind::Adaptor, move |it, _| {
            read_with::tokio_buffered(adapt(it))
        }))
    }

    /// `adapt` makes a futures reader of the kit's input.
    pub fn futures<R: futures_io::AsyncBufRead + 'static>(
        adapt: impl Fn(ByteFeed) -> R + Send + Sync + 'static,
    ) -> Self {
        Self::of(ByteReading::reader(Kind::Adaptor, move |it, _| {
            read_with::futures_buffered(adapt(it))
        }))
    }

    byte_methods!("reader");
}

/// Checks an `http_body::Body`: its data as [`AsyncReadTck`] does, and its trailers, `size_hint` and
/// `is_end_stream`.
///
/// ```
/// use http_body_util::{Full, Limited};
/// use rs_tck::BodyTck;
///
/// BodyTck::new(Full::new).run().assert_conformant();
/// BodyTck::adaptor(|input| Limited::new(input, 1 << 20)).run().assert_conformant();
/// ```
#[must_use = "nothing is checked until `run` is called"]
pub struct BodyTck {
    reading: ByteReading,
    settings: Settings,
}

impl BodyTck {
    /// `make` gives a body of these bytes.
    pub fn new<B: Body<Error: fmt::Debug> + 'static>(
        make: impl Fn(Bytes) -> B + Send + Sync + 'static,
    ) -> Self {
        Self::of_data(move |input| make(input.into_vec().into()))
    }

    /// `adapt` makes a body of the kit's reader, or of [its chunks](ByteFeed::into_chunks).
    pub fn of_data<B: Body<Error: fmt::Debug> + 'static>(
        adapt: impl Fn(ByteFeed) -> B + Send + Sync + 'static,
    ) -> Self {
        let make: Make = Box::new(move |feed, received, _| {
            Box::new(BodyReader::new(adapt(feed), received, false))
        });
        Self::of(ByteReading::new(Shape::Body, Kind::Adaptor, make))
    }

    /// `adapt` makes a body of the kit's. It must pass the trailers on.
    pub fn adaptor<B: Body<Error: fmt::Debug> + 'static>(
        adapt: impl Fn(BodyFeed) -> B + Send + Sync + 'static,
    ) -> Self {
        let make: Make = Box::new(move |feed, received, inputs| {
            let has_trailers = inputs.case.has(Trailers);
            let body = adapt(BodyFeed::new(feed, has_trailers));
            Box::new(BodyReader::new(body, received, has_trailers && !inputs.gates.goes_silent))
        });
        Self::of(ByteReading::new(Shape::Body, Kind::Adaptor, make))
    }

    byte_methods!("body");
}

debug_by_name!(AsyncReadTck);
debug_by_name!(AsyncBufReadTck);
debug_by_name!(BodyTck);
