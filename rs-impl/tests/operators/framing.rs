//! Lines and frames are the same however their bytes are cut.

use std::io::ErrorKind::{InvalidData, UnexpectedEof};

use proptest::{collection::vec, prelude::*, sample::select};
use rs_impl::prelude::*;
use rs_tck::{TestPublisher, TestSubscriber};

use crate::{
    chunks::{check, cut, drain, every_chunking, io_kind, sizes},
    support::in_time,
};

const MIB: usize = 1 << 20;

fn message(end: Result<(), Error>) -> Option<String> {
    end.err().map(|error| error.to_string())
}

/// What `lines_up_to` should make of `text`.
fn model_lines(text: &[u8], max_len: usize) -> (Vec<String>, Option<String>) {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut lines = Vec::new();
    for (line, number) in text.split_inclusive(|byte| *byte == b'\n').zip(1..) {
        let line = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        if line.len() > max_len {
            return (lines, Some(format!("line {number} is longer than {max_len} bytes")));
        }
        match str::from_utf8(line) {
            Ok(line) => lines.push(line.to_owned()),
            Err(_) => return (lines, Some(format!("line {number} is not valid UTF-8"))),
        }
    }
    (lines, None)
}

#[test]
fn lines_match_the_model_at_any_chunking() {
    let good = select(vec!["a", "é", "語", "🦀", "\n", "\n", "\r\n", "\r", "\u{feff}"]);
    let piece =
        prop_oneof![30 => good.prop_map(str::as_bytes), 1 => select(vec![&b"\xff"[..], b"\xc3"])];
    let cases = (vec(piece, 0..30), sizes(9), 1..24_usize, 1..5_u64);
    check(3_000, cases, |(pieces, sizes, max_len, demand)| {
        let text = pieces.concat();
        let (lines, end) = drain(cut(&text, &sizes).lines_up_to(max_len), demand);
        assert_eq!((lines, message(end)), model_lines(&text, max_len));
    });
}

#[test]
fn lines_read_the_same_however_the_file_was_saved() {
    for text in ["a\n\né\n", "a\r\n\r\né\r\n", "a\n\né", "\u{feff}a\r\n\né"] {
        for size in 1..=text.len() {
            let (lines, end) = drain(cut(text.as_bytes(), &[size]).lines(), 1);
            assert_eq!((lines, message(end)), (vec!["a".into(), "".into(), "é".into()], None));
        }
    }
}

#[test]
fn a_huge_chunk_reads_like_small_ones() {
    let text: String = (0..400).map(|n| "é".repeat(n * n / 3) + "\r\n").collect();
    let (lines, end) = drain(Source::single(text.clone()).lines(), 7);
    assert!(end.is_ok() && lines == text.lines().collect::<Vec<_>>());
}

#[test]
fn invalid_text_is_an_io_error() {
    let (_, end) = drain(cut(b"ok\nRen\xe9e\n", &[64]).lines(), 1);
    assert_eq!(io_kind(&end.unwrap_err()), Some(InvalidData));
}

#[test]
fn the_default_limit_is_a_mebibyte() {
    let text = ["x".repeat(MIB), "y".repeat(MIB + 1), String::new()].join("\r\n");
    let bytes = || cut(text.as_bytes(), &[1_000]);
    let frames = bytes().decode_frames(Framing::delimiter("\r\n")).map(|frame| frame.len());
    for (lengths, end) in [drain(bytes().lines().map(|line| line.len()), 9), drain(frames, 9)] {
        assert_eq!((lengths, end.unwrap_err().kind()), (vec![MIB], ErrorKind::LimitExceeded));
    }
}

/// If each byte cost a search of those before it, this would take minutes.
#[test]
fn a_long_frame_may_come_byte_by_byte() {
    let text = "x".repeat(200_000);
    let bytes = || cut(format!("{text}\r\n").as_bytes(), &[1]);
    assert!(drain(bytes().lines(), 1).0 == [&*text]);
    assert!(drain(bytes().decode_frames(Framing::delimiter("\r\n")), 1).0 == [&*text]);
}

#[test]
fn an_endless_line_or_frame_is_refused() {
    let endless = || Source::repeat(Bytes::from(vec![0xff; 1_000]));
    let mut ends = vec![drain(endless().lines(), 1).1];
    for framing in [Framing::delimiter("\n"), Framing::length_prefix(4), Framing::length_prefix(8)]
    {
        ends.push(drain(endless().decode_frames(framing), 1).1);
    }
    for end in ends {
        assert_eq!(end.unwrap_err().kind(), ErrorKind::LimitExceeded);
    }
}

#[test]
fn a_prefix_alone_reserves_no_memory() {
    let framing = Framing::length_prefix(8).max_len(usize::MAX);
    let (_, end) = drain(Source::single(vec![0xff; 9]).decode_frames(framing), 1);
    assert!(end.is_err());
}

#[test]
fn a_failure_upstream_follows_the_whole_frames_and_drops_the_rest() {
    let broken = || Source::single("a\nb\nhal").concat(Source::failed("lost"));
    let (lines, end) = drain(broken().lines(), 1);
    assert_eq!((lines, message(end)), (vec!["a".into(), "b".into()], Some("lost".into())));
    let (frames, end) = drain(broken().decode_frames(Framing::delimiter_or_end("\n")), 1);
    assert_eq!((frames, message(end)), (vec!["a".into(), "b".into()], Some("lost".into())));
}

#[tokio::test(start_paused = true)]
async fn bad_input_cancels_upstream_with_the_cause() {
    let (mut upstream, publisher) = TestPublisher::new();
    let mut downstream = TestSubscriber::of(Source::from_publisher(publisher).lines().named("log"));
    downstream.request(5);
    upstream.send(&b"ok\n\xff\n"[..]).await;
    downstream.expect_next("ok".to_owned()).await;
    let cause = upstream.expect_cancel().await.unwrap();
    assert_eq!(cause.to_string(), "line 2 is not valid UTF-8 (in `log`)");
    assert_eq!(downstream.expect_error().await.to_string(), cause.to_string());
}

#[tokio::test]
async fn endless_empty_chunks_let_other_tasks_run() {
    let result = Source::repeat("").lines().run_with(Sink::count());
    tokio::task::yield_now().await;
    result.cancel();
    assert_eq!(in_time(result).await.unwrap_err().kind(), ErrorKind::Cancelled);
}

fn framings() -> impl Strategy<Value = Framing> {
    prop_oneof![
        select(vec!["\n", "\r\n", "--", "-+-"]).prop_map(Framing::delimiter),
        (1..=8_usize).prop_map(Framing::length_prefix),
        (1..=8_usize).prop_map(Framing::length_prefix_le),
    ]
}

/// The frames that the encoder accepts, each with its encoding.
fn encoded(frames: Vec<Vec<u8>>, framing: &Framing) -> (Vec<Bytes>, Vec<Bytes>) {
    let encode = |frame: Vec<u8>| {
        let (mut framed, _) =
            drain(Source::single(frame.clone()).encode_frames(framing.clone()), 1);
        Some((Bytes::from(frame), framed.pop()?))
    };
    frames.into_iter().filter_map(encode).unzip()
}

fn frames() -> impl Strategy<Value = Vec<Vec<u8>>> {
    vec(vec(select(b"abc\0\r\n-+".to_vec()), 0..6), 0..10)
}

#[test]
fn what_is_encoded_is_decoded_at_any_chunking() {
    check(1_000, (frames(), framings(), sizes(9), 1..4_u64), |(frames, framing, sizes, demand)| {
        let (frames, framed) = encoded(frames, &framing);
        let (decoded, end) = drain(cut(&framed.concat(), &sizes).decode_frames(framing), demand);
        assert_eq!((decoded, message(end)), (frames, None));
    });
}

/// The bytes are no encoder's, so most streams are malformed, and must fail alike too.
#[test]
fn any_bytes_decode_alike_at_every_chunking() {
    let open_ended = select(vec!["\n", "--", "-+-"]).prop_map(Framing::delimiter_or_end);
    let bytes = vec(select(b"\0\0\x01\x02\r\n--+".to_vec()), 1..9);
    check(
        200,
        (bytes, prop_oneof![framings(), open_ended], 1..6_usize),
        |(bytes, framing, max)| {
            let decode = |sizes: &[usize]| {
                let (frames, end) =
                    drain(cut(&bytes, sizes).decode_frames(framing.clone().max_len(max)), 2);
                (frames, message(end))
            };
            let whole = decode(&[bytes.len()]);
            for sizes in every_chunking(bytes.len()) {
                assert_eq!(decode(&sizes), whole, "{sizes:?}");
            }
        },
    );
}

#[test]
fn a_stream_that_is_cut_in_a_frame_fails_after_the_whole_ones() {
    check(200, (frames(), framings(), sizes(9)), |(frames, framing, sizes)| {
        let (frames, framed) = encoded(frames, &framing);
        let (Some(last), wire) = (framed.last(), framed.concat()) else { return };
        for missing in 1..last.len() {
            let short = cut(&wire[..wire.len() - missing], &sizes);
            let (decoded, end) = drain(short.decode_frames(framing.clone()), 2);
            assert_eq!(decoded, frames[..frames.len() - 1]);
            assert_eq!(io_kind(&end.unwrap_err()), Some(UnexpectedEof));
        }
    });
}

#[test]
fn the_limit_falls_on_the_same_frame_at_any_chunking() {
    check(
        500,
        (frames(), framings(), sizes(9), 1..5_usize),
        |(frames, framing, sizes, max_len)| {
            let (frames, framed) = encoded(frames, &framing);
            let limited = cut(&framed.concat(), &sizes).decode_frames(framing.max_len(max_len));
            let (decoded, end) = drain(limited, 3);
            let long = frames.iter().position(|frame| frame.len() > max_len);
            assert_eq!(decoded, frames[..long.unwrap_or(frames.len())]);
            let refusal = long.map(|at| format!("frame {} is longer than {max_len} bytes", at + 1));
            assert_eq!(message(end), refusal);
        },
    );
}

#[test]
fn the_end_may_stand_for_the_last_delimiter() {
    let decode = |text| {
        drain(Source::single(text).decode_frames(Framing::delimiter_or_end("--").max_len(2)), 1)
    };
    assert_eq!(decode("a--b-").0, ["a", "b-"]);
    assert_eq!(decode("a--").0, ["a"]);
    assert_eq!(decode("a--bc-").1.unwrap_err().kind(), ErrorKind::LimitExceeded);
}

#[test]
fn prefixes_have_the_width_and_order_asked_for() {
    let encode = |framing| drain(Source::single("hi").encode_frames(framing), 1).0;
    assert_eq!(encode(Framing::length_prefix(4)), ["\0\0\0\x02hi"]);
    assert_eq!(encode(Framing::length_prefix_le(3)), ["\x02\0\0hi"]);
}

#[test]
fn a_frame_that_could_not_be_read_back_is_not_encoded() {
    let sizes = Source::from_iter([vec![0; 255], vec![0; 256]]);
    let (framed, end) = drain(sizes.encode_frames(Framing::length_prefix(1)), 5);
    assert_eq!((framed.len(), end.unwrap_err().kind()), (1, ErrorKind::LimitExceeded));

    let words =
        || Source::from_iter(["a", "b--c", "d-", "e"]).encode_frames(Framing::delimiter("--"));
    assert_eq!(message(drain(words(), 5).1).unwrap(), "frame 2 has the delimiter in it");
    assert_eq!(drain(words().supervised(|_| Directive::Resume), 5).0, ["a--", "e--"]);
}

#[test]
fn impossible_arguments_are_refused() {
    let cases: [(fn(), &str); 6] = [
        (|| _ = Source::single("").lines_up_to(0), "max_len"),
        (|| _ = Framing::delimiter("\n").max_len(0), "max_len"),
        (|| _ = Framing::delimiter(""), "delimiter"),
        (|| _ = Framing::length_prefix(0), "width"),
        (|| _ = Framing::length_prefix_le(9), "width"),
        (|| _ = Gzip::new().level(10), "level"),
    ];
    for (build, argument) in cases {
        let refusal = Error::from_panic(std::panic::catch_unwind(build).unwrap_err());
        assert!(refusal.to_string().contains(argument), "{refusal}");
    }
}
