use rs_api::{Error, Subscriber};

use super::{
    FanIn,
    zip::{can_compare, outcome_of_both},
};
use crate::engine::{Context, Inlet, Step};

#[derive(Clone)]
pub struct MergeSorted;

impl<T: Ord + Send + 'static> FanIn<T> for MergeSorted {
    type Item = T;
    type Inlets = (Inlet<T>, Inlet<T>);

    fn step(
        &mut self,
        (left, right): &mut Self::Inlets,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        left.pull(cx);
        right.pull(cx);
        cx.emit_each(|| match (left.peek(), right.peek()) {
            _ if !can_compare(left, right) => None,
            (Some(first), Some(second)) if second < first => right.next(),
            _ => left.next().or_else(|| right.next()),
        });
        Ok(outcome_of_both(left, right))
    }
}
