//! Whether each part's outputs follow from its inputs, in a run that may have been cut short.

use std::collections::HashSet;

use rs_impl::prelude::*;

use super::{
    hub::HubKind,
    link::{Kind as Loose, Law, Link},
    upset::Act,
    wiring::{Part, Role, Wiring},
};
use crate::{
    model::{
        junction::{Kind, is_woven_of},
        stream::Stream,
        token::BLOWN,
    },
    support::Status::{self, Completed, Failed},
};

pub type Verdict = Result<(), String>;

const WRONG: &str = "has lost, repeated or misplaced an element";
const FALSE_SUCCESS: &str = "has completed, and should not have";
const FALSE_FAILURE: &str = "has failed with no such cause";

fn ensure(holds: bool, fault: &str) -> Verdict {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

pub fn judge(wiring: &Wiring<'_>, results: &[&Result<Vec<u64>, Error>]) -> Verdict {
    if let Some(breach) = wiring.upset.breaches.lock().unwrap().first() {
        return Err(breach.clone());
    }
    let edges = Vec::from_iter(wiring.edges.iter().map(|edge| edge.seen()));
    let judge = Judge { wiring, act: wiring.upset.act(), edges: &edges, results };
    let mut parts = wiring.parts.iter().enumerate();
    parts
        .try_for_each(|(index, it)| judge.part(it).map_err(|fault| format!("part {index} {fault}")))
}

struct Judge<'a> {
    wiring: &'a Wiring<'a>,
    act: Option<Act>,
    edges: &'a [Stream],
    results: &'a [&'a Result<Vec<u64>, Error>],
}

impl Judge<'_> {
    fn part(&self, part: &Part<'_>) -> Verdict {
        let seen = |edges: &[usize]| Vec::from_iter(edges.iter().map(|&edge| &self.edges[edge]));
        let (inputs, outputs, blown) =
            (seen(&part.inputs), seen(&part.outputs), part.token.has_blown());
        for output in &outputs {
            ensure(self.has_a_cause(&output.end), FALSE_FAILURE)?;
            ensure(!blown || output.end != Completed, "has hidden a panic")?;
        }
        match part.role {
            Role::Source(stream) => self.source(stream, outputs[0], blown),
            Role::Link(link) => self.link(link, inputs[0], outputs[0], blown),
            // A switch that stops one branch completes that output alone.
            Role::Junction(kind) if self.act == Some(Act::SwitchOff) && outputs.len() > 1 => {
                let open = |it: &&Stream| Stream { end: Status::Open, ..(*it).clone() };
                junction(kind, &inputs, &Vec::from_iter(&Vec::from_iter(outputs.iter().map(open))))
            }
            Role::Junction(kind) => junction(kind, &inputs, &outputs),
            Role::Hub(kind) => self.hub(kind, &inputs, &outputs),
            Role::Sink(place) => self.sink(inputs[0], self.results[place], blown),
        }
    }

    fn was_stopped(&self) -> bool {
        matches!(self.act, Some(Act::Drain | Act::SwitchOff))
    }

    /// Whether something in the run can have caused this end.
    fn has_a_cause(&self, end: &Status) -> bool {
        let Failed(kind, message) = end else { return true };
        let mut parts = self.wiring.parts.iter();
        match kind {
            ErrorKind::Panic => message.contains(BLOWN) && parts.any(|it| it.token.has_blown()),
            ErrorKind::TimedOut => {
                parts.any(|it| matches!(it.role, Role::Link(Link::Loose(Loose::Deadline, _))))
            }
            ErrorKind::Stopped => self.was_stopped(),
            ErrorKind::Aborted => self.act == Some(Act::Abort),
            // A shutdown during the start may find a hub whose consumers have not all joined.
            ErrorKind::Abandoned if message.contains("the hub was shut down") => {
                self.act == Some(Act::Drain)
            }
            ErrorKind::Abandoned => self.act == Some(Act::DropRuntime),
            ErrorKind::LimitExceeded => message.contains("more than its limit"),
            _ => ["broken", "refused", "mapped", "switched"].contains(&message.as_str()),
        }
    }

    /// Whether a failure may have reached a part by another way than its input.
    fn may_fail_from_outside(&self) -> bool {
        matches!(self.act, Some(Act::Abort | Act::DropRuntime))
            || self.wiring.is_a_graph() && self.edges.iter().any(|it| it.end.kind().is_some())
            || self.wiring.is_a_graph() && self.wiring.parts.iter().any(|it| it.token.has_blown())
    }

    /// `output` is `expected`, or as much of it as came before a cancel or another failure.
    fn follows(&self, expected: &Stream, output: &Stream, blown: bool) -> Verdict {
        ensure(expected.items.starts_with(&output.items), WRONG)?;
        match output.end {
            Completed => ensure(expected.end == Completed, FALSE_SUCCESS)?,
            Failed(..) if !blown && !self.may_fail_from_outside() => {
                ensure(expected.end == output.end, FALSE_FAILURE)?;
            }
            _ => return Ok(()),
        }
        ensure(expected.items == output.items, WRONG)
    }

    fn source(&self, stream: &Stream, output: &Stream, blown: bool) -> Verdict {
        match self.act {
            _ if self.was_stopped() => ensure(stream.items.starts_with(&output.items), WRONG),
            _ => self.follows(stream, output, blown),
        }
    }

    fn link(&self, link: &Link, input: &Stream, output: &Stream, blown: bool) -> Verdict {
        let law = match link {
            Link::Loose(kind, _) => kind.law(),
            // Nothing records that source, which may have been ended early.
            Link::Modelled(op)
                if op.has_a_second_source()
                    && (self.was_stopped() || self.may_fail_from_outside()) =>
            {
                return Ok(());
            }
            // No operator but `recover` handles the error of a stop, which the model does not know.
            Link::Modelled(_) if input.end.kind() == Some(ErrorKind::Stopped) => return Ok(()),
            Link::Modelled(op) => {
                let (expected, mut output) = (op.on_model(input.clone()), output.clone());
                if blown {
                    // A panic closes the group that was open.
                    output.items.pop();
                }
                return self.follows(&expected, &output, blown);
            }
        };
        let (mut input, mut output) = (input.clone(), output.clone());
        match law {
            Law::Same => {}
            Law::Cut if self.may_have_cut(link, &output.end) => output.end = Status::Open,
            Law::Cut => {}
            Law::Shuffled | Law::Thinned => {
                let left = without(&input.items, &output.items).ok_or(WRONG)?;
                ensure(law == Law::Shuffled || is_among(&output.items, &input.items), WRONG)?;
                // As if those that came out had gone in first.
                input.items = output.items.clone();
                input.items.extend(left.into_iter().filter(|_| law == Law::Shuffled));
            }
        }
        if link.is_hasty() && output.end == input.end && output.end != Completed {
            output.end = Status::Open;
        }
        self.follows(&input, &output, blown)
    }

    fn may_have_cut(&self, link: &Link, end: &Status) -> bool {
        match link {
            Link::Loose(Loose::Switch, _) => self.act == Some(Act::SwitchAbort),
            Link::Loose(Loose::Deadline, _) => end.kind() == Some(ErrorKind::TimedOut),
            _ => *end == Completed,
        }
    }

    fn hub(&self, kind: HubKind, inputs: &[&Stream], outputs: &[&Stream]) -> Verdict {
        let with = |streams: &[&Stream], change: &dyn Fn(&mut Stream)| {
            let mut streams = Vec::from_iter(streams.iter().copied().cloned());
            streams.iter_mut().for_each(change);
            streams
        };
        // A producer that fails only leaves.
        let inputs = with(inputs, &|input| {
            if matches!(kind, HubKind::Merge) && input.end.kind().is_some() {
                input.end = Completed;
            }
        });
        let outputs = with(outputs, &|output| {
            // What waited for a consumer that has left is dealt out late.
            if let HubKind::Partition = kind {
                output.items.sort_unstable();
            }
            // A consumer is a source, which a shutdown completes.
            if self.was_stopped() {
                output.end = Status::Open;
            }
        });
        let like = match kind {
            HubKind::Broadcast => Kind::Broadcast,
            HubKind::Partition => Kind::Balance,
            HubKind::Merge => Kind::Merge,
        };
        junction(like, &Vec::from_iter(&inputs), &Vec::from_iter(&outputs))
    }

    fn sink(&self, input: &Stream, result: &Result<Vec<u64>, Error>, blown: bool) -> Verdict {
        let cancelled = matches!(self.act, Some(Act::CancelOne | Act::CancelAll));
        match result {
            Ok(items) => {
                ensure(input.end == Completed && !blown, FALSE_SUCCESS)?;
                ensure(*items == input.items, WRONG)
            }
            Err(error) if error.kind() == ErrorKind::Cancelled => ensure(cancelled, FALSE_FAILURE),
            Err(error) if blown => ensure(error.to_string().contains(BLOWN), FALSE_FAILURE),
            Err(error) => ensure(Status::failed(error) == input.end, FALSE_FAILURE),
        }
    }
}

/// What is left of `all`, if it has each of `some`.
fn without(all: &[u64], some: &[u64]) -> Option<Vec<u64>> {
    let mut left = all.to_vec();
    for x in some {
        left.swap_remove(left.iter().position(|y| x == y)?);
    }
    Some(left)
}

fn is_among(some: &[u64], all: &[u64]) -> bool {
    let mut all = all.iter();
    some.iter().all(|x| all.any(|y| x == y))
}

/// No two elements that enter a junction are equal.
fn junction(kind: Kind, inputs: &[&Stream], outputs: &[&Stream]) -> Verdict {
    let items = |streams: &[&Stream]| Vec::from_iter(streams.iter().map(|it| it.items.clone()));
    let completed = |stream: &&Stream| stream.end == Completed;
    let (mut given, taken) = (items(inputs), items(outputs));
    let may_complete = match kind {
        Kind::Zip => inputs.iter().any(|it| completed(it) && it.items.len() == taken[0].len()),
        _ => inputs.iter().all(completed),
    };
    ensure(may_complete || !outputs.iter().any(completed), FALSE_SUCCESS)?;

    if let Some(expected) = kind.on_model(&given, outputs.len()) {
        let agrees = |(all, output): (&Vec<u64>, &&Stream)| {
            if completed(output) { *all == output.items } else { all.starts_with(&output.items) }
        };
        return ensure(expected.iter().zip(outputs).all(agrees), WRONG);
    }
    if !outputs.iter().all(completed) {
        // An output that has left takes some elements with it. A merge loses only the last ones.
        let passed = HashSet::<_>::from_iter(taken.concat());
        for input in &mut given {
            match outputs.len() {
                1 => input.truncate(input.iter().take_while(|x| passed.contains(x)).count()),
                _ => input.retain(|x| passed.contains(x)),
            }
        }
    }
    let (whole, parts) = if inputs.len() == 1 { (&given, &taken) } else { (&taken, &given) };
    ensure(is_woven_of(&whole[0], parts), WRONG)
}
