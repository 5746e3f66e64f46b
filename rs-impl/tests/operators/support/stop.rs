//! The two ways to stop a stream gracefully.

use rs_impl::prelude::*;

#[derive(Debug)]
pub enum Stop {
    Shutdown(Materializer),
    /// One that stands right before the sink.
    Switch(KillSwitch),
}

impl Stop {
    pub fn both() -> [Self; 2] {
        [Self::Shutdown(Materializer::new()), Self::Switch(KillSwitch::new())]
    }

    pub fn run<T: Send + 'static, M: Send + 'static>(
        &self,
        source: Source<T, impl SourceDef<Item = T>>,
        sink: Sink<T, impl SinkDef<T, Mat = M>>,
    ) -> M {
        let (source, sink) = (source.map_mat(drop).boxed(), sink.boxed());
        match self {
            Self::Shutdown(materializer) => materializer.run(source.to_mat(sink, Keep::right)),
            Self::Switch(switch) => source.via(switch.flow()).run_with(sink),
        }
    }

    pub fn now(&self) {
        match self {
            Self::Shutdown(materializer) => drop(materializer.shutdown()),
            Self::Switch(switch) => switch.shutdown(),
        }
    }
}
