//! Compares the subject's elements with the expected ones, so that the checks need no type for them.

use std::{fmt::Debug, sync::Arc};

use rs_api::Publisher;

use super::{Mismatch, Subscribe};
use crate::mapped::Mapped;

/// Compares the element at an index with what the fixture says it is.
pub type Expectation<T> = Arc<dyn Fn(u64, T) -> Mismatch + Send + Sync>;

pub fn expectation<T: PartialEq + Debug>(
    expected: impl Fn(u64) -> T + Send + Sync + 'static,
) -> Expectation<T> {
    Arc::new(move |index, item| {
        let expected = expected(index);
        (item != expected).then(|| format!("{item:?} arrived in place of {expected:?}"))
    })
}

pub fn subscribe_fn<P: Publisher + 'static>(
    publisher: P,
    expectation: Option<Expectation<P::Item>>,
) -> Subscribe {
    let mut indices = 0..;
    let compare = move |item| expectation.as_ref()?(indices.next()?, item);
    Box::new(|spy| publisher.subscribe(Mapped::new(spy, compare)))
}
