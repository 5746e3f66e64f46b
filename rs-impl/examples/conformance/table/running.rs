//! The operators that handle failures, and those that say how a stream runs.

use rs_impl::prelude::*;
use rs_tck::{Element, Runtime::PausedClock};
use tokio::runtime::Handle;
use tracing::Level;

use super::{
    super::fixtures::{backoff, identity, operator, recovering},
    Row,
};

pub fn rows() -> Vec<Row> {
    rows![
        "map_error" => identity(|flow| flow.map_error(|error| error)),
        "recover" => recovering(|flow| flow.recover(|_| Some(Element::new(0)))).outputs(|n| n),
        "recover (declining)" => identity(|flow| flow.recover(|_| None)),
        "recover_with" =>
            recovering(|flow| flow.recover_with(1, |_| Some(Source::empty()))).identity(),
        "Flow::restart" => identity(|_| Flow::restart(backoff(), Flow::new)),
        "Flow::restart (failing)" =>
            operator(|_| Flow::restart(backoff(), || Flow::new().try_map(all_but_one)))
                .outputs(|n| n - u64::from(n > 1))
                .expecting(|index| Element::new(index + index.min(1)))
                .runtime(PausedClock),
        "supervised" => operator(|flow| flow.try_map(all_but_one).supervised(|_| Directive::Resume))
            .outputs(|n| n - u64::from(n > 1))
            .expecting(|index| Element::new(index + index.min(1))),
        "named" => identity(|flow| flow.map_concat(Some).named("kit")),
        "prefetch" => identity(|flow| flow.merge(Source::empty()).prefetch(2)).max_read_ahead(2),
        "log_level" => identity(|flow| flow.log("kit").log_level(Level::TRACE)),
        "on_runtime" => identity(|flow| flow.on_runtime(Handle::current())).max_read_ahead(128),
        "on_blocking_pool" => identity(|flow| flow.on_blocking_pool()).max_read_ahead(128),
        "KillSwitch::flow" => identity(|_| KillSwitch::new().flow()),
        "KillSwitch::single" => identity(|_| KillSwitch::single()),
        "KillSwitch::flow (triggered)" => recovering(|flow| {
            let switch = KillSwitch::new();
            flow.via(switch.flow()).inspect(move |it| {
                if it.index() == 2 {
                    switch.shutdown();
                }
            })
        })
        .expecting(Element::new),
        "Flow::watch_termination" => identity(|flow| flow.watch_termination(Keep::none)),
    ]
}

fn all_but_one(element: Element) -> Result<Element, &'static str> {
    if element.index() == 1 { Err("not this one") } else { Ok(element) }
}
