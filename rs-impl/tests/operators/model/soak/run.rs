//! Runs one case until it has ended and is freed.

use std::{
    future::poll_fn,
    pin::pin,
    task::{Poll, ready},
    thread,
};

use futures::{
    FutureExt,
    future::{Either, select},
};
use rs_impl::prelude::*;
use tokio::{runtime::Handle, time::timeout};

use super::{
    case::{Case, Host},
    edge::Edge,
    upset::Act,
    verdict::{Verdict, judge},
    wiring::{Outcome, Wiring},
};
use crate::{
    model::token::values,
    support::{PATIENCE, one_thread, settle, two_threads},
};

struct Run<'a> {
    wiring: Wiring<'a>,
    outcomes: Vec<Outcome>,
    results: Vec<Option<Result<Vec<u64>, Error>>>,
}

pub fn run(case: &Case) -> Verdict {
    let mut run = Run { wiring: Wiring::new(case), outcomes: vec![], results: vec![] };
    let runtime = match case.host {
        Host::NoRuntime => None,
        Host::OneThread => Some(one_thread()),
        Host::TwoThreads => Some(two_threads()),
    };
    match runtime {
        None => _ = run.play().now_or_never(),
        Some(runtime) => {
            let played = runtime.block_on(async {
                if case.host == Host::OneThread {
                    tokio::time::pause();
                }
                // Less than the soak's own patience, which cannot say what was left.
                timeout(PATIENCE / 2, run.play_on_tokio()).await
            });
            if played.is_err() {
                let tasks = runtime.metrics().num_alive_tasks();
                let fault = run.leftover().unwrap_or(format!("{tasks} tasks are left"));
                return Err(run.report(&fault));
            }
        }
    }
    // With no runtime, or none any more, whatever could happen has.
    run.results().now_or_never();
    let verdict = match run.leftover() {
        Some(fault) => Err(fault),
        None if run.wiring.upset.materializer.shutdown().now_or_never().is_none() => {
            Err("the materializer waits for a stream that has ended".to_owned())
        }
        None => judge(&run.wiring, &Vec::from_iter(run.results.iter().flatten())),
    };
    verdict.map_err(|fault| run.report(&fault))
}

impl Run<'_> {
    /// Starts the streams, and upsets them when that is due, unless they end first.
    async fn play(&mut self) {
        self.outcomes = self.wiring.start();
        self.results.resize(self.outcomes.len(), None);
        let upset = self.wiring.upset.clone();
        if matches!(select(self.results(), pin!(upset.due.notified())).await, Either::Right(_)) {
            upset.strike(&self.outcomes);
        }
    }

    async fn play_on_tokio(&mut self) {
        self.play().await;
        if self.wiring.upset.act() == Some(Act::DropRuntime) {
            return;
        }
        self.results().await;
        while self.leftover().is_some() || Handle::current().metrics().num_alive_tasks() > 0 {
            if self.wiring.case.host == Host::OneThread {
                settle().await;
            } else {
                thread::yield_now();
                tokio::task::yield_now().await;
            }
        }
    }

    fn results(&mut self) -> impl Future<Output = ()> {
        poll_fn(|cx| {
            for (outcome, result) in self.outcomes.iter_mut().zip(&mut self.results) {
                if result.is_none() {
                    *result = Some(ready!(outcome.poll_unpin(cx)).map(values));
                }
            }
            Poll::Ready(())
        })
    }

    /// The handles are still here, and must keep nothing alive (3.13).
    fn leftover(&self) -> Option<String> {
        let Wiring { parts, edges, .. } = &self.wiring;
        if let Some(sink) = self.results.iter().position(Option::is_none) {
            return Some(format!("sink {sink} hangs"));
        }
        if let Some(edge) = edges.iter().position(Edge::is_held) {
            return Some(format!("the subscriber of edge {edge} has leaked"));
        }
        let part = parts.iter().position(|part| part.token.is_held())?;
        Some(format!("an element or a closure of part {part} has leaked"))
    }

    fn report(&self, fault: &str) -> String {
        let parts = self.wiring.parts.iter().enumerate().map(|(index, part)| {
            let blown = if part.token.has_blown() { ", which panicked" } else { "" };
            format!(
                "part {index}: {:?} -> {:?} {:?}{blown}\n",
                part.inputs, part.outputs, part.role
            )
        });
        let edges = self.wiring.edges.iter().enumerate();
        let edges = edges.map(|(index, edge)| format!("edge {index}: {:?}\n", edge.seen()));
        format!("{}results: {:?}\n\n{fault}", String::from_iter(parts.chain(edges)), self.results)
    }
}
