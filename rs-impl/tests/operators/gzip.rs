//! Compression, against flate2's blocking reader and writer.

use std::io::{self, Read, Write};

use flate2::{Compression, GzBuilder, read::MultiGzDecoder};
use proptest::{collection::vec, prelude::*};
use rs_impl::prelude::*;

use crate::{
    chunks::{check, cut, drain, io_kind, sizes},
    support::{Probe, Status},
};

fn packed(content: &[u8]) -> Vec<u8> {
    let header = GzBuilder::new().filename("name").comment("comment").extra(*b"extra");
    let mut encoder = header.write(Vec::new(), Compression::default());
    encoder.write_all(content).and_then(|()| encoder.finish()).unwrap()
}

fn unpacked(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    MultiGzDecoder::new(bytes).read_to_end(&mut content).map(|_| content)
}

/// Noise, or something that expands to many times the decoder's buffer.
fn content() -> impl Strategy<Value = Vec<u8>> {
    let repeats = prop_oneof![4 => Just(1), 1 => 0..600_usize];
    (vec(any::<u8>(), 0..300), repeats).prop_map(|(bytes, times)| bytes.repeat(times))
}

#[test]
fn others_can_read_what_gzip_writes() {
    check(
        60,
        (content(), sizes(20_000), 0..=9_u32, any::<bool>()),
        |(content, sizes, level, flush)| {
            let settings = Gzip::new().level(level);
            let settings = if flush { settings.flush_each() } else { settings };
            let (chunks, end) = drain(cut(&content, &sizes).gzip_with(settings), 1);
            assert!(end.is_ok() && unpacked(&chunks.concat()).unwrap() == content);
        },
    );
}

#[test]
fn gunzip_reads_every_member_at_any_chunking() {
    let sizes = prop_oneof![sizes(9), sizes(2_000)];
    check(100, (vec(content(), 1..4), sizes, 1..4_u64), |(members, sizes, demand)| {
        let wire: Vec<_> = members.iter().flat_map(|member| packed(member)).collect();
        let (chunks, end) = drain(cut(&wire, &sizes).gunzip(), demand);
        end.unwrap();
        assert!(chunks.concat() == members.concat());
    });
}

#[test]
fn input_that_is_cut_anywhere_but_between_members_fails() {
    let first = packed(b"first, ");
    let wire = [first.clone(), packed(b"second")].concat();
    for len in (0..wire.len()).filter(|len| *len != first.len()) {
        for size in [1, 1_000] {
            let (chunks, end) = drain(cut(&wire[..len], &[size]).gunzip(), 1);
            assert!(b"first, second".starts_with(&chunks.concat()));
            assert_eq!(io_kind(&end.unwrap_err()), Some(io::ErrorKind::UnexpectedEof), "at {len}");
        }
    }
}

#[test]
fn a_damaged_byte_never_passes_for_other_content() {
    let content = b"the same words, the same words, the same words";
    for at in 0..packed(content).len() {
        let mut wire = packed(content);
        wire[at] ^= 0x14;
        let (chunks, end) = drain(cut(&wire, &[5]).gunzip(), 1);
        assert!(end.is_err() || chunks.concat() == content, "at {at}");
    }
}

#[test]
fn damage_has_the_same_result_at_any_chunking() {
    let sound = [packed(b"the same words, the same words"), packed(b"and more")].concat();
    for at in 0..sound.len() {
        let mut wire = sound.clone();
        wire[at] ^= 0x14;
        let unpack = |size| {
            let (chunks, end) = drain(cut(&wire, &[size]).gunzip(), 1);
            (chunks.concat(), end.map_err(|error| error.to_string()))
        };
        for size in [1, 2, 3, 7, 20] {
            assert_eq!(unpack(size), unpack(wire.len()), "at {at}, in chunks of {size}");
        }
    }
}

#[test]
fn what_comes_before_garbage_is_emitted() {
    let wire = [packed(b"good"), b"this is not a gzip header".to_vec()].concat();
    let (chunks, end) = drain(Source::single(wire).gunzip(), 1);
    assert_eq!(chunks.concat(), b"good");
    assert_eq!(io_kind(&end.unwrap_err()), Some(io::ErrorKind::InvalidData));
}

#[test]
fn zeros_may_follow_the_last_member_and_nothing_may_follow_them() {
    let (member, invalid) = (packed(b"good"), Err(Some(io::ErrorKind::InvalidData)));
    for (zeros, size) in [1, 9, 20_000].into_iter().flat_map(|n| [1, 7, 30_000].map(|it| (n, it))) {
        let unpack = |before: &[u8], after: &[u8]| {
            let wire = [before, &vec![0; zeros], after].concat();
            let (chunks, end) = drain(cut(&wire, &[size]).gunzip(), 1);
            (chunks.concat(), end.map_err(|error| io_kind(&error)))
        };
        assert_eq!(unpack(&member, b""), (b"good".into(), Ok(())));
        assert_eq!(unpack(&member, b"x"), (b"good".into(), invalid));
        assert_eq!(unpack(&member, &member), (b"good".into(), invalid));
        assert!(unpack(b"", b"").1.is_err());
        assert!(unpack(&member[..member.len() - 8], b"").1.is_err());
    }
}

#[test]
fn a_failure_upstream_never_looks_like_a_clean_end() {
    let (chunks, end) = drain(Source::single("so far").concat(Source::failed("lost")).gzip(), 1);
    assert_eq!(end.unwrap_err().to_string(), "lost");
    assert!(unpacked(&chunks.concat()).is_err());
    assert_eq!(drain(Source::from_iter(chunks).gunzip(), 1).0.concat(), b"so far");

    let whole = Source::single(packed(b"all")).concat(Source::failed("lost"));
    let (chunks, end) = drain(whole.gunzip(), 1);
    assert_eq!((chunks.concat(), end.unwrap_err().to_string()), (b"all".into(), "lost".into()));
}

#[test]
fn a_failure_before_any_input_emits_no_header() {
    let (chunks, end) = drain(Source::<Bytes>::failed("lost").gzip(), 1);
    assert!(chunks.is_empty() && end.is_err());
}

#[test]
fn a_bomb_is_unpacked_only_on_demand_in_small_chunks() {
    // One chunk that expands to 8 GiB.
    let bomb = packed(&vec![0; 4 << 20]).repeat(2_048);
    let probe = Probe::on(Source::single(bomb).gunzip());
    probe.request(200);
    let chunks = probe.take();
    assert_eq!((chunks.len(), probe.status()), (200, Status::Open));
    assert!(chunks.iter().all(|chunk| chunk.len() <= 128 * 1024));
}

#[test]
fn all_that_has_arrived_is_unpacked_without_waiting_for_more() {
    let live = Source::single(vec![7; 300_000]).concat(Source::never());
    let probe = Probe::on(live.gzip_with(Gzip::new().flush_each()).gunzip());
    probe.request(u64::MAX);
    assert_eq!(probe.take().concat().len(), 300_000);
}
