use rs_api::{Error, Subscriber};

use super::zip::{can_compare, outcome_of_both};
use crate::engine::{Context, Inlet, Stage, Step};

pub struct MergeSorted<T>(pub Inlet<T>, pub Inlet<T>);

impl<T: Ord + Send + 'static> Stage for MergeSorted<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let Self(left, right) = self;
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
