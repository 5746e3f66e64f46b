//! A junction with two outputs as an operator: the first goes to a sink, and the second goes on.

use rs_api::{Publisher, Subscriber};
use tokio::sync::mpsc;

use super::{Broadcast, Divert, FanOut};
use crate::{
    FlowDef, Overflow, Sink, SinkDef,
    blueprint::{
        Before,
        picture::{Draw, Picture},
    },
    engine::{Feeder, Operator, Ports, Scope, Staged},
    operator::rate::Buffer,
};

#[derive(Clone)]
pub struct Beside<K, J> {
    name: &'static str,
    sink: K,
    fan_out: J,
    stops_with: StopsWith,
    awaits_sink: bool,
}

/// Whose cancel completes the other output.
#[derive(Clone, Copy)]
pub enum StopsWith {
    Either,
    Downstream,
    Neither,
}

pub type Tapped<K> = Beside<Before<Staged<Buffer>, K>, Broadcast>;

impl<K> Beside<K, Broadcast> {
    pub fn also_to<T>(sink: Sink<T, K>) -> Self {
        Self::new("also_to", sink.def, Broadcast, StopsWith::Either)
    }

    pub fn wire_tap<T>(sink: Sink<T, K>) -> Tapped<K> {
        let latest = Staged(Buffer { size: 64, overflow: Overflow::DropHead });
        Beside::new("wire_tap", Before(latest, sink.def), Broadcast, StopsWith::Downstream)
    }
}

impl<K, F> Beside<K, Divert<F>> {
    pub fn divert_to<T>(sink: Sink<T, K>, when: F) -> Self {
        Self::new("divert_to", sink.def, Divert(when), StopsWith::Either)
    }
}

impl<K, J> Beside<K, J> {
    pub fn new(name: &'static str, sink: K, fan_out: J, stops_with: StopsWith) -> Self {
        Self { name, sink, fan_out, stops_with, awaits_sink: false }
    }

    /// Completes only once the sink has finished, for when nobody has the sink's result.
    pub fn awaiting_the_sink(self) -> Self {
        Self { awaits_sink: true, ..self }
    }
}

impl<K: Draw, J> Draw for Beside<K, J> {
    fn draw(&self, picture: &mut Picture) {
        picture.step(self.name.into());
        picture.branch(&self.sink);
    }
}

impl<T: Send + 'static, K: SinkDef<T>, J: FanOut<T>> FlowDef<T> for Beside<K, J> {
    type Item = T;
    type Mat = K::Mat;
    type Operator = Built<K::Subscriber, J>;

    fn build(self, scope: &Scope) -> (Self::Operator, K::Mat) {
        let Self { sink, fan_out, stops_with, awaits_sink, .. } = self;
        let (watcher, awaited) = awaits_sink.then(mpsc::unbounded_channel).unzip();
        let (sink, mat) = match watcher {
            Some(watcher) => sink.build(&scope.with(|it| it.sinks = Some(watcher.downgrade()))),
            None => sink.build(scope),
        };
        let sockets = Ports { awaited, ..Ports::default() };
        (Built { sink, fan_out, stops_with, sockets, scope: scope.clone() }, mat)
    }
}

pub struct Built<K, J> {
    sink: K,
    fan_out: J,
    stops_with: StopsWith,
    sockets: Ports,
    scope: Scope,
}

impl<T: Send + 'static, K: Subscriber<T>, J: FanOut<T>> Operator<T> for Built<K, J> {
    type Item = T;
    type Input<S: Subscriber<T>> = Feeder<T>;

    fn wrap<S: Subscriber<T>>(self, downstream: S) -> Feeder<T> {
        let Self { sink, fan_out, stops_with, mut sockets, scope } = self;
        let (feeder, input) = sockets.inlet();
        let ((side, to_sink), (main, onward)) = (sockets.outlet(), sockets.outlet());
        sockets.vital = match stops_with {
            StopsWith::Either => sockets.outlets.clone(),
            StopsWith::Downstream => vec![main.port().clone()],
            StopsWith::Neither => Vec::new(),
        };
        to_sink.within(&scope).subscribe(sink);
        onward.within(&scope).subscribe(downstream);
        sockets.start(Box::new(fan_out.junction(input, vec![side, main])), scope);
        feeder
    }
}
