//! A junction with two outputs as an operator: the first goes to a sink, and the second goes on.

use rs_api::Subscriber;
use tokio::sync::mpsc;

use super::{FanOut, broadcast, divert, tap::Tap};
use crate::{
    FlowDef, Sink, SinkDef,
    blueprint::{
        part::SinkPart,
        picture::{Draw, Picture},
    },
    engine::{Feeder, Operator, Ports, Scope, ScopedPublisher},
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

pub type Tapped<T, K> = Beside<Tap<K>, FanOut<T, ()>>;

impl<T: Clone + Send + 'static, K> Beside<K, FanOut<T, ()>> {
    pub fn also_to(sink: Sink<T, K>) -> Self {
        Self::new("also_to", sink.def, broadcast(), StopsWith::Either)
    }

    pub fn wire_tap(sink: Sink<T, K>) -> Tapped<T, K> {
        Beside::new("wire_tap", Tap(sink.def), broadcast(), StopsWith::Downstream)
    }
}

impl<T: Send + 'static, K, F: FnMut(&T) -> bool + Send + 'static> Beside<K, FanOut<T, F>> {
    pub fn divert_to(sink: Sink<T, K>, when: F) -> Self {
        Self::new("divert_to", sink.def, divert(when), StopsWith::Either)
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

impl<T: Send + 'static, K: SinkDef<T>, A: Send + 'static> FlowDef<T> for Beside<K, FanOut<T, A>> {
    type Item = T;
    type Mat = K::Mat;
    type Operator = Beside<K::Part, FanOut<T, A>>;

    fn build(self) -> (Self::Operator, K::Mat) {
        let Self { name, sink, fan_out, stops_with, awaits_sink } = self;
        let (sink, mat) = sink.build();
        (Beside { name, sink, fan_out, stops_with, awaits_sink }, mat)
    }
}

impl<T: Send + 'static, K: SinkPart<T>, A: Send + 'static> Operator<T> for Beside<K, FanOut<T, A>> {
    type Item = T;
    type Input<S: Subscriber<T>> = Feeder<T>;

    fn wrap<S: Subscriber<T>>(mut self, downstream: S, scope: &Scope) -> Feeder<T> {
        let branch = scope.before_sink(self.sink.handler());
        let (watcher, awaited) = self.awaits_sink.then(mpsc::unbounded_channel).unzip();
        let sink = match watcher {
            Some(watcher) => {
                self.sink.into_subscriber(&scope.with(|it| it.sinks = Some(watcher.downgrade())))
            }
            None => self.sink.into_subscriber(scope),
        };
        let mut ports = Ports { awaited, in_loop: scope.get().in_loop.clone(), ..Ports::default() };
        let (feeder, input) = ports.inlet();
        let ((side, to_sink), (main, onward)) = (ports.outlet(), ports.outlet());
        (ports.vital, ports.side) = match self.stops_with {
            StopsWith::Either => (vec![main.port().clone()], Some(side.port().clone())),
            StopsWith::Downstream => (vec![main.port().clone()], None),
            StopsWith::Neither => (Vec::new(), None),
        };
        if ports.in_loop.is_some() {
            main.port().mark_as_in_loop();
        }
        to_sink.subscribe_in(sink, &branch);
        onward.subscribe_in(downstream, scope);
        ports.start(self.fan_out.junction(input, vec![side, main]), scope);
        feeder
    }
}
