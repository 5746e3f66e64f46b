//! The bytes that the kit sends, and their comparison with those that arrive.

use std::{
    borrow::Cow,
    cell::Cell,
    io::{self, Cursor, Read},
    sync::{Arc, LazyLock},
};

use crate::{Rule, oracle::Breach, polling::read::Output};

/// A prime, so that no buffer's size divides it.
const PERIOD: usize = 250_007;

/// Two periods. Stretches that do not compress take turns with stretches that do.
static CONTENT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let byte = |at: u64| match at / 30_000 % 2 {
        0 => (at.wrapping_mul(at ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8,
        _ => (at / 1_000) as u8,
    };
    Vec::from_iter((0..PERIOD as u64).map(byte)).repeat(2)
});

/// The kit's bytes from `start` on: `size` of them, or one period.
pub fn content_at(start: u64, size: usize) -> &'static [u8] {
    &CONTENT[(start % PERIOD as u64) as usize..][..size.min(PERIOD)]
}

fn content(length: usize) -> Vec<u8> {
    let parts = (0..length).step_by(PERIOD).map(|start| content_at(0, length - start));
    parts.collect::<Vec<_>>().concat()
}

/// Gives what it could make of the bytes, and why it stopped early.
type Codec = Arc<dyn Fn(Vec<u8>) -> (Vec<u8>, Option<io::Error>) + Send + Sync>;

fn codec<R: Read>(wrap: impl Fn(Cursor<Vec<u8>>) -> R + Send + Sync + 'static) -> Codec {
    Arc::new(move |input| {
        let mut output = Vec::new();
        let error = wrap(Cursor::new(input)).read_to_end(&mut output).err();
        (output, error)
    })
}

type Expect = Arc<dyn Fn(Vec<u8>) -> Vec<u8> + Send + Sync>;

/// How a subject's input and output stand to the kit's bytes. By default both are just those.
#[derive(Clone, Default)]
pub struct Coding {
    encode: Option<Codec>,
    decode: Option<Codec>,
    expect: Option<Expect>,
}

impl Coding {
    pub fn encode<R: Read>(&mut self, wrap: impl Fn(Cursor<Vec<u8>>) -> R + Send + Sync + 'static) {
        self.encode = Some(codec(wrap));
    }

    pub fn decode<R: Read>(&mut self, wrap: impl Fn(Cursor<Vec<u8>>) -> R + Send + Sync + 'static) {
        self.decode = Some(codec(wrap));
    }

    pub fn expect(&mut self, output: impl Fn(Vec<u8>) -> Vec<u8> + Send + Sync + 'static) {
        self.expect = Some(Arc::new(output));
    }

    pub fn is_identity(&self) -> bool {
        self.encode.is_none() && self.decode.is_none() && self.expect.is_none()
    }

    /// It runs in the set-up, where a panic is a failure of the fixture.
    pub fn input(&self, length: u64) -> Vec<u8> {
        let bytes = content(length as usize);
        let Some(encode) = &self.encode else { return bytes };
        let (encoded, error) = encode(bytes);
        assert!(error.is_none(), "the encoder of `encoded_by` failed with {error:?}");
        encoded
    }

    /// With no `length`, the kit's bytes are due for as long as any come.
    pub fn output(&self, length: Option<u64>) -> Received {
        let expect = |bytes| match &self.expect {
            Some(expect) => expect(bytes),
            None => bytes,
        };
        let due = length.map(|length| expect(content(length as usize)));
        Received { bytes: Vec::new(), decode: self.decode.clone(), due, decoded: Cell::default() }
    }
}

/// The bytes that have come.
pub struct Received {
    bytes: Vec<u8>,
    decode: Option<Codec>,
    due: Option<Vec<u8>>,
    /// How many bytes had come when they were last decoded, and how many that gave.
    decoded: Cell<(usize, usize)>,
}

impl Received {
    pub fn taken(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn due(&self) -> Option<u64> {
        self.due.as_ref().map(|due| due.len() as u64)
    }

    /// How many bytes they decode to so far.
    pub fn delivered(&self) -> u64 {
        let Some(decode) = &self.decode else { return self.taken() };
        if self.decoded.get().0 != self.bytes.len() {
            self.decoded.set((self.bytes.len(), decode(self.bytes.clone()).0.len()));
        }
        self.decoded.get().1 as u64
    }

    pub fn push(&mut self, bytes: &[u8]) -> Output {
        let fault = self.decode.is_none().then(|| self.fault_in(self.bytes.len(), bytes)).flatten();
        self.bytes.extend_from_slice(bytes);
        fault.map_or(Output::Some, wrong)
    }

    pub fn end(&self) -> Output {
        let Some(decode) = &self.decode else { return Output::End };
        let (decoded, error) = decode(self.bytes.clone());
        let undecodable = error.map(|error| format!("its output does not decode: {error}"));
        self.fault_in(0, &decoded).or(undecodable).map_or(Output::End, wrong)
    }

    fn fault_in(&self, start: usize, bytes: &[u8]) -> Option<String> {
        let due = match &self.due {
            Some(due) => Cow::from(due.get(start..).unwrap_or_default()),
            None if bytes.len() <= PERIOD => content_at(start as u64, bytes.len()).into(),
            None => content(start + bytes.len()).split_off(start).into(),
        };
        if due.starts_with(bytes) {
            return None;
        }
        Some(match bytes.iter().zip(&*due).position(|(byte, due)| byte != due) {
            Some(at) => format!("byte {} is {:#04x}, not {:#04x}", start + at, bytes[at], due[at]),
            None => format!("it has more than its {} bytes", start + due.len()),
        })
    }
}

pub fn wrong(message: impl Into<String>) -> Output {
    Output::Wrong(Breach::new(Rule::ExactlyOnce, message))
}
