//! Subjects from `futures-buffered`.

use futures::{StreamExt, TryStreamExt, stream};
use futures_buffered::{
    BufferedStreamExt, BufferedTryStreamExt, FuturesOrdered, FuturesUnordered,
    FuturesUnorderedBounded, MergeBounded, MergeUnbounded, join_all, try_join_all,
};
use rs_tck::{CollectionTck, Element, FutureTck, StreamTck};

use crate::{Row, support::all};

pub const ROWS: &[Row] = &[
    ("futures-buffered FuturesUnordered", &[], || {
        CollectionTck::new(FuturesUnordered::new, |set, it| set.push(it.later()), |it| it).run()
    }),
    ("futures-buffered FuturesUnorderedBounded", &[], || {
        let make = || FuturesUnorderedBounded::new(8);
        CollectionTck::new(make, |set, it| set.push(it.later()), |it| it).max_len(8).run()
    }),
    ("futures-buffered FuturesOrdered", &[], || {
        CollectionTck::new(FuturesOrdered::new, |set, it| set.push_back(it.later()), |it| it).run()
    }),
    ("futures-buffered MergeBounded", &[], || {
        StreamTck::fan_in(MergeBounded::from_iter).any_order().run()
    }),
    ("futures-buffered MergeUnbounded", &["P1"], || {
        StreamTck::fan_in(MergeUnbounded::from_iter).any_order().run()
    }),
    ("futures-buffered MergeUnbounded::push", &[], || {
        let push = |set: &mut MergeUnbounded<_>, it: Element| set.push(stream::once(it.later()));
        CollectionTck::new(MergeUnbounded::new, push, |it| it).run()
    }),
    ("futures-buffered join_all", &[], || FutureTck::fan_in(join_all).expecting(all).run()),
    ("futures-buffered try_join_all", &[], || {
        FutureTck::try_fan_in(try_join_all).expecting(all).run()
    }),
    ("futures-buffered try_buffered_ordered", &["P6"], || {
        StreamTck::try_adaptor(|input| input.map_ok(Element::try_later).try_buffered_ordered(4))
            .identity()
            .run()
    }),
    ("futures-buffered try_buffered_unordered", &["P6"], || {
        StreamTck::try_adaptor(|input| input.map_ok(Element::try_later).try_buffered_unordered(4))
            .any_order()
            .run()
    }),
    ("futures-buffered buffered_unordered", &[], || {
        let tck = StreamTck::adaptor(|input| input.map(Element::later).buffered_unordered(4));
        tck.any_order().emits_while_silent().run()
    }),
];
