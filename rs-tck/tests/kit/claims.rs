//! A true claim about something that is polled is not blamed, and one that is just too strong is.

use futures::{AsyncReadExt, SinkExt, StreamExt, stream};
use rs_tck::{AsyncReadTck, AsyncWriteTck, ChannelTck, Element, Rule, SinkTck, StreamTck};
use tokio::{io::BufWriter, sync::oneshot};

use crate::{depth, patiently};

#[test]
fn a_tail_is_not_due_while_the_input_is_silent() {
    let reader = |scale| {
        let tck = AsyncReadTck::futures(|input| input.chain(&b"tail"[..]));
        let tck = tck.expecting(|bytes| [bytes, b"tail".to_vec()].concat());
        tck.only("wake::while").time_scale(scale).run()
    };
    patiently(reader).assert_conformant();
    let stream = |scale| {
        let tck = StreamTck::adaptor(|input| input.chain(stream::iter([Element::new(0)])));
        tck.outputs(|n| n + 1).emits_while_silent().only("wake::while").time_scale(scale).run()
    };
    patiently(stream).assert_conformant();
}

#[test]
fn a_one_shot_may_end_after_its_element() {
    let channel = || {
        let (sender, receiver) = oneshot::channel();
        (Some(sender), receiver)
    };
    let run = |scale| {
        let tck = ChannelTck::new(
            channel,
            async |sender, it| sender.take().map(|sender| sender.send(it)),
            async |receiver| if receiver.is_terminated() { None } else { receiver.await.ok() },
        );
        tck.max_len(1).depth(depth()).time_scale(scale).run()
    };
    patiently(run).assert_conformant();
}

#[test]
fn a_bound_leaves_out_what_the_inner_sink_has_taken() {
    let sink = |most| {
        let tck = SinkTck::adaptor(|inner| inner.buffer(8), |it| it);
        tck.max_read_ahead(most).only("buffer").run().broken_rules()
    };
    assert_eq!([sink(8), sink(7)], [vec![], vec![Rule::BoundedBuffer]]);
    let writer = |most| {
        let tck = AsyncWriteTck::tokio(|inner| BufWriter::with_capacity(8_192, inner));
        tck.max_read_ahead(most).only("buffer").run().broken_rules()
    };
    assert_eq!([writer(8_192), writer(8_191)], [vec![], vec![Rule::BoundedBuffer]]);
}
