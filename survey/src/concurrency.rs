//! Subjects from `futures-concurrency`.

use std::num::NonZero;

use futures::stream;
use futures_concurrency::{future::FutureGroup, prelude::*, stream::StreamGroup};
use rs_tck::{CollectionTck, Element, FutureTck, StreamTck};

use crate::{
    Row,
    support::{all, of_two},
};

pub const ROWS: &[Row] = &[
    ("futures-concurrency join", &[], || FutureTck::fan_in(Vec::join).expecting(all).run()),
    ("futures-concurrency try_join", &[], || {
        FutureTck::try_fan_in(Vec::try_join).expecting(all).run()
    }),
    ("futures-concurrency try_join, tuple", &[], || {
        FutureTck::try_fan_in(of_two(|left, right| (left, right).try_join())).inputs(2..=2).run()
    }),
    ("futures-concurrency race", &[], || FutureTck::fan_in(Vec::race).inputs(1..).run()),
    ("futures-concurrency race_ok", &[], || {
        FutureTck::try_fan_in(Vec::race_ok).inputs(1..).may_recover().run()
    }),
    ("futures-concurrency merge", &[], || StreamTck::fan_in(Vec::merge).any_order().run()),
    ("futures-concurrency merge, tuple", &[], || {
        let merge = of_two(|left, right| (left, right).merge());
        StreamTck::fan_in(merge).inputs(2..=2).any_order().run()
    }),
    ("futures-concurrency chain", &[], || StreamTck::fan_in(Vec::chain).identity().run()),
    ("futures-concurrency zip", &[], || StreamTck::fan_in(Vec::zip).inputs(1..).run()),
    ("futures-concurrency zip, no inputs", &["P1"], || {
        StreamTck::fan_in(Vec::zip).inputs(0..=0).run()
    }),
    ("futures-concurrency FutureGroup", &[], || {
        let tck =
            CollectionTck::new(FutureGroup::new, |group, it| group.insert(it.later()), |it| it);
        tck.remove(|group, key| group.remove(*key)).run()
    }),
    ("futures-concurrency StreamGroup", &[], || {
        let insert =
            |group: &mut StreamGroup<_>, it: Element| group.insert(stream::once(it.later()));
        let tck = CollectionTck::new(StreamGroup::new, insert, |it| it);
        tck.remove(|group, key| group.remove(*key)).run()
    }),
    ("futures-concurrency for_each", &[], || {
        let each = async |it: Element| drop(it.later().await);
        FutureTck::consumer(move |input| input.co().limit(NonZero::new(4)).for_each(each)).run()
    }),
];
