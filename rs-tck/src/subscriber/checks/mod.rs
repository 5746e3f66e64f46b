//! The checks of a subscriber, a file to each group.

mod elements;
mod end;
mod interest;

use std::sync::Arc;

use super::Subject;
use crate::{harness::Check, upstream::Style};

/// `counted` says whether the subject's elements hold the kit's.
pub fn all(subject: Arc<dyn Subject>, counted: bool) -> Vec<Check> {
    let groups = [elements::checks(&subject), end::checks(&subject), interest::checks(&subject)];
    groups.into_iter().flatten().chain(end::owners_checks(&subject, counted)).collect()
}

/// Those that do not depend on an owner's view of the stream.
pub fn of_an_input(subject: Arc<dyn Subject>) -> Vec<Check> {
    let groups = [elements::checks(&subject), end::checks(&subject), interest::checks(&subject)];
    groups.into_iter().flatten().collect()
}

const PLAIN: Style =
    Style { threaded: false, batched: false, late_end: false, lingers: false, has_context: false };
const THREADED: Style = Style { threaded: true, ..PLAIN };
const BATCHED: Style = Style { batched: true, ..PLAIN };
const STYLES: [Style; 4] = [PLAIN, THREADED, BATCHED, Style { threaded: true, ..BATCHED }];

/// Every pair of one of `left` and one of `right`.
fn pairs<A: Clone, B: Clone>(left: &[A], right: &[B]) -> Vec<(A, B)> {
    left.iter().flat_map(|a| right.iter().map(move |b| (a.clone(), b.clone()))).collect()
}
