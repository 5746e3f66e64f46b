//! Subjects from `futures-lite`.

use futures_lite::{
    AsyncReadExt, StreamExt, future,
    io::{BufReader, BufWriter},
    stream,
};
use rs_tck::{AsyncBufReadTck, AsyncReadTck, AsyncWriteTck, Element, Feed, FutureTck, StreamTck};

use crate::{
    Row,
    support::{all, first_1000, of_two, with_tail},
};

pub const ROWS: &[Row] = &[
    ("futures-lite stream::race", &["R4"], || {
        // The seed keeps the result repeatable.
        let race = of_two(|left, right| stream::race_with_seed(left, right, 7));
        StreamTck::fan_in(race).inputs(2..=2).any_order().run()
    }),
    ("futures-lite stream::or", &["2.4"], || {
        StreamTck::fan_in(of_two(stream::or)).inputs(2..=2).any_order().run()
    }),
    ("futures-lite stream::or, fused inputs", &["R4"], || {
        let or = of_two(|left: Feed, right: Feed| left.fuse().or(right.fuse()));
        StreamTck::fan_in(or).inputs(2..=2).any_order().run()
    }),
    ("futures-lite chain", &[], || {
        StreamTck::fan_in(of_two(StreamExt::chain)).inputs(2..=2).identity().run()
    }),
    ("futures-lite flatten", &[], || {
        StreamTck::fan_in(|inputs| stream::iter(inputs).flatten()).identity().run()
    }),
    ("futures-lite stream::zip", &[], || {
        StreamTck::fan_in(of_two(StreamExt::zip)).inputs(2..=2).run()
    }),
    ("futures-lite then", &[], || {
        let tck = StreamTck::adaptor(|input| input.then(Element::later));
        tck.identity().emits_while_silent().run()
    }),
    ("futures-lite future::zip", &[], || {
        FutureTck::fan_in(of_two(future::zip)).inputs(2..=2).run()
    }),
    ("futures-lite try_zip", &[], || {
        FutureTck::try_fan_in(of_two(future::try_zip)).inputs(2..=2).run()
    }),
    ("futures-lite future::or", &[], || FutureTck::fan_in(of_two(future::or)).inputs(2..=2).run()),
    ("futures-lite try_collect", &[], || {
        FutureTck::try_consumer(StreamExt::try_collect).expecting(all).run()
    }),
    ("futures-lite BufReader", &[], || AsyncBufReadTck::futures(BufReader::new).run()),
    ("futures-lite Take", &[], || {
        AsyncBufReadTck::futures(|input| input.take(1000)).expecting(first_1000).run()
    }),
    ("futures-lite Chain", &["R4"], || {
        AsyncReadTck::futures(|input| input.chain(&b"tail"[..])).expecting(with_tail).run()
    }),
    ("futures-lite BufWriter", &[], || AsyncWriteTck::futures(BufWriter::new).run()),
];
