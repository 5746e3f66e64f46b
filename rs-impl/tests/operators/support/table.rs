use std::{iter, time::Duration};

use rs_impl::prelude::*;

/// One operator, set up to pass its elements on unchanged. A new operator gets a row below.
pub struct Case<T = u64> {
    pub name: &'static str,
    pub flow: BoxCloneFlow<T, T>,
    /// The most elements that it takes from upstream beyond those that downstream has requested.
    pub holds: u64,
    pub needs_tokio: bool,
}

/// What the crate's documentation allows an operator that waits.
const READ_AHEAD: u64 = 64;

pub fn every_operator<T: Send + 'static>() -> Vec<Case<T>> {
    let flow = Flow::<T>::new;
    let grouped = flow().grouped_within(1, Duration::MAX).map(|mut group| group.remove(0));
    let mut cases = vec![
        Case::new("identity", flow()),
        Case::new("take", flow().take(u64::MAX)),
        Case::new("from_processor", Flow::from_processor(flow())),
        Case::new("async_boundary", flow().async_boundary(16)).holding(16).on_tokio(),
        Case::new("grouped_within", grouped).holding(1 + READ_AHEAD).on_tokio(),
    ];
    cases.extend(every_closure(|_| {}));
    cases
}

/// The operators that run a user's code. Each calls `look` from there, once for each element.
pub fn every_closure<T: Send + 'static>(look: fn(&T)) -> Vec<Case<T>> {
    let flow = Flow::<T>::new;
    let pass = move |item| {
        look(&item);
        item
    };
    let keep = move |item: &T| {
        look(item);
        true
    };
    let call = flow().map_async(4, move |item| std::future::ready(pass(item)));
    let future = flow().map_async(4, move |item| async move { pass(item) });
    let outer = flow().flat_map_merge(1, move |item| Source::from_iter([pass(item)]));
    let inner = flow().flat_map_merge(1, move |item| Source::from_iter(iter::once(item).map(pass)));
    vec![
        Case::new("map", flow().map(pass)),
        Case::new("filter", flow().filter(keep)),
        Case::new("map_async", call).holding(4 + READ_AHEAD).on_tokio(),
        Case::new("map_async's future", future).holding(4 + READ_AHEAD).on_tokio(),
        Case::new("flat_map_merge", outer).holding(1 + READ_AHEAD),
        Case::new("flat_map_merge's stream", inner).holding(1 + READ_AHEAD),
    ]
}

impl<T: Send + 'static> Case<T> {
    fn new(
        name: &'static str,
        flow: Flow<T, T, impl FlowDef<T, Item = T, Mat = ()> + Clone>,
    ) -> Self {
        Self { name, flow: flow.boxed_clone(), holds: 0, needs_tokio: false }
    }

    fn holding(self, holds: u64) -> Self {
        Self { holds, ..self }
    }

    fn on_tokio(self) -> Self {
        Self { needs_tokio: true, ..self }
    }
}
