//! The sink of a `wire_tap`, whose pace and whose failure are its own.

use std::sync::Arc;

use crate::{
    Overflow, SinkDef,
    blueprint::{
        part::{Chain, SinkPart},
        picture::{Draw, Picture},
    },
    engine::{Ending, Handler, Hooked, Scope, TerminationHook, is_recoverable},
    operator::rate::{Buffering, buffering},
};

#[derive(Clone)]
pub struct Tap<K>(pub K);

impl<K: Draw> Draw for Tap<K> {
    fn draw(&self, picture: &mut Picture) {
        self.0.draw(picture);
    }
}

impl<T: Send + 'static, K: SinkDef<T>> SinkDef<T> for Tap<K> {
    type Mat = K::Mat;
    type Subscriber = <Self::Part as SinkPart<T>>::Subscriber;
    type Part = Tap<K::Part>;

    fn build(self) -> (Self::Part, K::Mat) {
        let (sink, mat) = self.0.build();
        (Tap(sink), mat)
    }
}

impl<T: Send + 'static, K: SinkPart<T>> SinkPart<T> for Tap<K> {
    type Subscriber =
        <Chain<Chain<Buffering<T>, Hooked<LogFailure>>, K> as SinkPart<T>>::Subscriber;

    fn into_subscriber(self, scope: &Scope) -> Self::Subscriber {
        let latest = Chain(buffering(64, Overflow::DropHead), Hooked(LogFailure));
        let apart = scope.with(|settings| (settings.graph, settings.sinks) = (None, None));
        Chain(latest, self.0).into_subscriber(&apart)
    }

    fn handler(&mut self) -> Option<Arc<Handler>> {
        Some(Handler::ignoring())
    }
}

pub struct LogFailure;

impl TerminationHook for LogFailure {
    type Guard = ();

    fn end(self, ending: &mut Ending, scope: &Scope) {
        if let Ending::Cancelled(Some(error)) = ending
            && is_recoverable(error)
        {
            tracing::warn!(parent: scope.span(), %error, "a wire tap failed, and has left");
        }
    }
}
