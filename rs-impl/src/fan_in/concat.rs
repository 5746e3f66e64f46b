use rs_api::{Error, Publisher, Subscriber};

use super::Other;
use crate::engine::{Context, Inlet, Logic, Step};

#[derive(Clone)]
pub struct Concat<P> {
    pub next: Option<P>,
    pub only_if_empty: bool,
}

impl<P: Publisher + Send + 'static> Logic<P::Item> for Concat<P> {
    type Item = P::Item;
    type State = ();

    fn step(
        &mut self,
        (): &mut Self::State,
        input: &mut Inlet<P::Item>,
        cx: &mut Context<'_, impl Subscriber<P::Item>>,
    ) -> Result<Step, Error> {
        if input.relay(cx) && self.only_if_empty {
            self.next = None;
        }
        let Some(next) = self.next.take_if(|_| input.is_complete()) else {
            return Ok(input.outcome());
        };
        *input = Inlet::open(cx, next);
        Ok(Step::Again)
    }
}

#[derive(Clone)]
pub struct Prepend<P>(pub Other<P>);

impl<P: Publisher + Send + 'static> Logic<P::Item> for Prepend<P> {
    type Item = P::Item;
    type State = Option<Inlet<P::Item>>;

    fn step(
        &mut self,
        first: &mut Self::State,
        input: &mut Inlet<P::Item>,
        cx: &mut Context<'_, impl Subscriber<P::Item>>,
    ) -> Result<Step, Error> {
        let first = self.0.inlet(first, cx);
        first.relay(cx);
        if !first.is_complete() {
            return Ok(first.outcome());
        }
        input.relay(cx);
        Ok(input.outcome())
    }
}
