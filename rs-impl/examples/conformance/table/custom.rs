//! A user's operators. They take no care of demand or of the end, which is the engine's job.

use rs_impl::{prelude::*, stage::*};
use rs_tck::Element;

use super::{
    super::fixtures::{Items, identity, operator, sink, source},
    Row,
};

pub fn rows() -> Vec<Row> {
    rows![
        "Source::from_stage" => source(|items| Source::from_stage(|| Eager(items))),
        "Source::from_stage_mat" => source(|items| Source::from_stage_mat(|| (Eager(items), ()))),
        "Flow::from_stage" => identity(|_| Flow::from_stage(Pass)),
        "Flow::from_stage_mat" => identity(|_| Flow::from_stage_mat(|input| (Pass(input), ()))),
        "Flow::from_transform" => operator(|_| Flow::from_transform(Thrice(None, None)))
            .outputs(|n| n * 3)
            .expecting(|index| Element::new(index / 3)),
        "Sink::from_stage" => sink(|| Sink::from_stage(|input| Count(input, 0)), Some),
        "Graph::junction" => identity(|_| {
            let graph = Graph::build(|g| {
                g.junction("pass", |ports| {
                    let ((input, inlet), (outlet, output)) = (ports.input("in"), ports.output("out"));
                    (Wire(inlet, outlet), (input, output, ()))
                })
            });
            graph.unwrap()
        }),
    ]
}

/// Offers everything that it has, twice in each step.
struct Eager(Items);

impl Stage for Eager {
    type Item = Element;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Element>>) -> Result<Step, Error> {
        Ok(if cx.emit(&mut self.0) || cx.emit(&mut self.0) { Step::Complete } else { Step::Wait })
    }
}

/// Emits each element in all three ways: as its answer, as a further output, and in a stream.
struct Thrice(Option<Element>, Option<Element>);

impl Transform<Element> for Thrice {
    type Item = Element;

    fn apply(&mut self, item: Element) -> Result<Verdict<Element>, Error> {
        *self = Self(Some(item.clone()), Some(item.clone()));
        Ok(Verdict::Emit(item))
    }

    fn demand(&self, _: u64) -> u64 {
        self.1.is_none().into()
    }

    fn more(&mut self) -> Result<Option<Element>, Error> {
        Ok(self.0.take())
    }

    fn swap(&mut self, arbiter: impl Arbiter<Element>) -> Result<(), Error> {
        if let Some(item) = self.1.take() {
            arbiter.subscribe_inner(Source::single(item));
        }
        Ok(())
    }
}

struct Pass(Inlet<Element>);

impl Stage for Pass {
    type Item = Element;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Element>>) -> Result<Step, Error> {
        self.0.pull(cx);
        cx.emit(&mut self.0);
        Ok(self.0.outcome())
    }
}

struct Count(Inlet<Element>, u64);

impl Stage for Count {
    type Item = u64;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<u64>>) -> Result<Step, Error> {
        self.0.pull(cx);
        self.1 += self.0.by_ref().count() as u64;
        if self.0.is_complete() && !cx.emit_held(&mut Some(self.1)) {
            return Ok(Step::Wait);
        }
        Ok(self.0.outcome())
    }
}

struct Wire(Inlet<Element>, Outlet<Element>);

impl Junction for Wire {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        self.0.pull(cx);
        self.1.emit(cx, &mut self.0);
        Ok(self.0.outcome())
    }
}
