//! The rows of the byte operators. Their elements are bytes, so the kit cannot count their drops.

use std::{fs, io::Write, sync::LazyLock};

use flate2::{Compression, write::GzEncoder};
use rs_impl::prelude::*;
use rs_tck::{Element, ProcessorTck, PublisherTck};
use tempfile::TempDir;

use super::{
    super::fixtures::{operator, sink},
    Row,
};

/// The size of a file's chunks.
const CHUNK: u64 = 64 * 1024;

/// How many different members are unpacked.
const PACKED: u64 = 101;
static EMPTY: LazyLock<Bytes> = LazyLock::new(|| member(b""));

pub fn rows() -> Vec<Row> {
    rows![
            "Source::file" => file_source(),
            "Sink::file" => sink(file_sink::<false>, Some),
            "Sink::append_file" => sink(file_sink::<true>, Some),
            "lines" => each(|flow| flow.lines(), line).expecting(text),
            "lines_up_to" => each(|flow| flow.lines_up_to(20), line).expecting(text),
            "decode_frames" =>
                each(|flow| flow.decode_frames(Framing::delimiter("\r\n")), line)
                    .expecting(|index| text(index).into()),
            "decode_frames (length prefix)" =>
                each(|flow| flow.decode_frames(Framing::length_prefix(1)), prefixed)
                    .expecting(|index| text(index).into()),
            "encode_frames" =>
                each(|flow| flow.encode_frames(Framing::length_prefix(1)), |index| text(index).into())
                    .expecting(prefixed),
            // How many chunks come out is up to the compressor.
            "gzip" => operator(|flow| flow.map(|it| line(it.index())).gzip()),
            "gzip_with" =>
                operator(|flow| flow.map(|it| line(it.index())).gzip_with(Gzip::new().flush_each()))
                    .outputs(|n| n + 1),
            // No input at all is not gzip, so an empty member goes first.
            "gunzip" => each(|flow| flow.prepend(Source::single(EMPTY.clone())).gunzip(), packed_line)
    .expecting(|index| line(index % PACKED)),
        ]
}

/// An operator that makes one element of each chunk.
fn each<P>(append: fn(Flow<Bytes>) -> P, chunk: fn(u64) -> Bytes) -> ProcessorTck<Bytes, P>
where
    P: Processor<Bytes, Output: 'static> + 'static,
{
    ProcessorTck::new(move || append(Flow::new()), chunk).outputs(|n| n).never_recovers()
}

fn text(index: u64) -> String {
    index.to_string()
}

fn line(index: u64) -> Bytes {
    format!("{index}\r\n").into()
}

fn prefixed(index: u64) -> Bytes {
    let text = text(index);
    [&[text.len() as u8], text.as_bytes()].concat().into()
}

fn member(content: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(content).and_then(|()| encoder.finish()).unwrap().into()
}

fn packed_line(index: u64) -> Bytes {
    // Starting a compressor takes longer than all that the kit does with an element.
    static LINES: LazyLock<Vec<Bytes>> =
        LazyLock::new(|| (0..PACKED).map(|index| member(&line(index))).collect());
    LINES[(index % PACKED) as usize].clone()
}

/// The files are all holes, so they take no room.
fn file_source() -> PublisherTck<impl Publisher<Item = Bytes>> {
    let folder = TempDir::new().unwrap();
    let of_chunks = move |n: u64| {
        let path = folder.path().join(n.to_string());
        let file = fs::File::options().create(true).truncate(false).write(true).open(&path);
        file.and_then(|file| file.set_len(n * CHUNK)).unwrap();
        Source::file(path)
    };
    PublisherTck::new(of_chunks).max_len(300).unicast()
}

/// It writes a byte for each element, and keeps none.
fn file_sink<const APPEND: bool>() -> Sink<Element, impl SinkDef<Element, Mat = Completion<u64>>> {
    let path = if cfg!(windows) { "NUL" } else { "/dev/null" };
    let file = if APPEND { Sink::append_file(path) } else { Sink::file(path) };
    Flow::new().map(|_| "x").to_mat(file, Keep::right)
}
