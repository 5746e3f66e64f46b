//! Short histories, and what the oracle makes of each.

use rs_api::{Error, ErrorKind};

use super::{
    Action::{self, *},
    Amount, Breach,
    Event::{self, *},
    Oracle, Place, Scenario, Signal, Trace,
};
use crate::{Rule, rule::Party};

const MANY: u64 = 1 << 16;

fn of(length: u64) -> Scenario {
    Scenario::completes(Some(length))
}

fn act(action: Action) -> Event {
    Act(action, Place::Outside)
}

fn ask(n: u64) -> Event {
    act(Request(n))
}

fn inside(signal: Signal, action: Action) -> Event {
    Act(action, Place::Inside(signal))
}

fn failed(kind: ErrorKind) -> Event {
    Failed(Error::with_kind(kind, "late (rule 1.7)"))
}

/// The oracle after `on_subscribe` and `events`, and its ruling on the last of them.
fn after(scenario: Scenario, events: &[Event]) -> (Oracle, Option<Breach>) {
    let mut oracle = Oracle::new(scenario);
    oracle.observe(&Subscribed).unwrap();
    let judgement = events.iter().fold(None, |_, event| oracle.observe(event).err());
    (oracle, judgement)
}

fn rules(breach: Option<Breach>) -> String {
    let rules = breach.iter().flat_map(Breach::rules).map(|rule| rule.number());
    Vec::from_iter(rules).join(" ")
}

/// Each row is a scenario, a history, and the rules that `judge` names, the chief one first.
fn check(rows: &[(Scenario, &[Event], &str)], judge: fn(Oracle, Option<Breach>) -> Option<Breach>) {
    for (scenario, events, expected) in rows {
        let (oracle, judgement) = after(*scenario, events);
        assert_eq!(rules(judge(oracle, judgement)), *expected, "{scenario:?} {events:?}");
    }
}

#[test]
fn elements_are_held_to_the_demand_and_the_length() {
    let cancelled = [ask(1), act(Cancel), CancelReturned, Next];
    let then = |more: &[Event]| [&cancelled, more].concat();
    let rows: &[(_, &[_], _)] = &[
        (of(2), &[ask(1), ask(1), Batch, Next, Next], ""),
        (of(2), &[ask(u64::MAX), ask(2), Next, Next], ""),
        (of(2), &[ask(1), Next, Next], "1.1"),
        (of(2), &[ask(0), Next], "1.1 3.9"),
        (of(1), &[ask(2), Next, Next], "R4 1.5"),
        (Scenario::fails(Some(0)), &[ask(1), Next], "R4 1.4"),
        (Scenario { relays_failure: true, ..of(0) }, &[ask(1), Next], "R4 4.2"),
        (of(9), &[Subscribed], "2.12"),
        (of(9), &cancelled, ""),
        (of(9), &then(&[Next]), "1.1 3.12"),
        // The first request after a cancel may have raced with it. The second cannot have.
        (of(9), &then(&[ask(1), Next]), ""),
        (of(9), &then(&[ask(1), Next, ask(1), Next]), "3.6"),
        (of(9), &[act(Panic), ask(1), Next, ask(1), Next], "2.13 3.6"),
    ];
    check(rows, |_, judgement| judgement);
}

#[test]
fn an_end_is_checked_against_the_scenario() {
    let (user, invalid) = (|| failed(ErrorKind::User), || failed(ErrorKind::InvalidDemand));
    let rows: &[(_, &[_], _)] = &[
        (of(1), &[ask(1), Next, Completed], ""),
        (Scenario::completes(None), &[Completed], ""),
        (of(1), &[Completed], "R4 1.5"),
        (of(1), &[ask(MANY - 1), Completed], "R4 1.5"),
        (of(1), &[ask(MANY), Completed], "R4 1.5 3.17"),
        (of(1), &[act(DropHandle), Completed], "R3 R4 1.5"),
        (of(1), &[act(CancelWith), Completed], ""),
        (Scenario::fails(None), &[Completed], "1.4"),
        (Scenario::ENDLESS, &[Completed], "1.5"),
        (Scenario::fails(None), &[user()], ""),
        (of(1), &[user()], "1.5"),
        (of(1), &[ask(0), user()], "3.9 1.5"),
        (of(1), &[ask(0), invalid()], ""),
        (of(1), &[invalid()], "1.5 3.9"),
        (of(1), &[act(Cancel), failed(ErrorKind::Protocol)], "1.7"),
        (Scenario { answers: false, ..of(1) }, &[failed(ErrorKind::Protocol)], "1.7"),
        (Scenario::UNKNOWN, &[failed(ErrorKind::Protocol)], ""),
        (of(1), &[Dropped], "R1"),
        (of(0), &[Dropped], "R1 1.5"),
        (Scenario::fails(Some(1)), &[Dropped], "R1 1.4"),
        (Scenario::fails(None), &[Dropped], "R1"),
        (Scenario { may_fail: true, ..of(1) }, &[Dropped], "R1"),
        (of(1), &[act(DropHandle), Dropped], ""),
        (of(1), &[ask(1), act(DropHandle), Dropped], "R3 R1"),
        (of(1), &[ask(MANY), Dropped], "R1 3.17"),
        (Scenario::UNKNOWN, &[ask(MANY), Dropped], "R1"),
    ];
    check(rows, |_, judgement| judgement);
}

#[test]
fn nothing_comes_before_on_subscribe() {
    for (event, expected) in
        [(Next, "1.9"), (Batch, "1.9"), (Completed, "1.9"), (Dropped, "1.9 R1")]
    {
        let mut oracle = Oracle::new(of(1));
        oracle.observe(&ask(1)).unwrap();
        assert_eq!(rules(oracle.silence()), "1.9");
        assert_eq!(rules(oracle.observe(&event).err()), expected, "{event:?}");
    }
}

#[test]
fn a_subscriber_is_judged_too() {
    let rows: &[(_, &[_], _)] = &[
        (of(0), &[inside(Signal::Complete, Cancel)], "2.3"),
        (of(0), &[ask(0)], "3.9"),
        (of(0), &[Completed, ask(0)], ""),
        (of(0), &[act(Cancel), ask(0)], ""),
    ];
    check(rows, |_, judgement| judgement);
    let rows: &[(_, &[_], _)] = &[
        (of(9), &[], "2.1"),
        (of(9), &[ask(1), Next], "2.1 2.6"),
        (of(9), &[act(DropHandle)], "2.6 2.1"),
    ];
    check(rows, |oracle, _| Some(oracle.starvation()));
    assert_eq!(after(of(0), &[ask(1), Completed, ask(1), ask(1)]).0.requests_after_end, 2);
    assert_eq!([Next, ask(1)].map(|it| it.party()), [Party::Publisher, Party::Subscriber]);
}

#[test]
fn silence_breaks_the_rule_of_what_is_owed() {
    let nested = inside(Signal::Subscribe, Request(1));
    let rows: &[(_, &[_], _)] = &[
        (of(1), &[], ""),
        (of(0), &[ask(1), Completed], ""),
        (Scenario::UNKNOWN, &[ask(1)], ""),
        (of(1), &[act(Cancel)], "3.13"),
        (of(1), &[act(Panic)], "2.13 3.13"),
        (of(1), &[ask(0)], "3.9"),
        (of(1), &[ask(0), act(DropHandle)], "3.9 3.8"),
        (of(0), &[ask(1)], "1.5"),
        (of(0), &[ask(1), act(DropHandle)], "1.5 R3 3.8"),
        (of(1), &[ask(1)], "3.8"),
        (of(9), &[nested.clone(), nested, ask(1)], "3.8 3.2"),
        (Scenario::completes(None), &[ask(1)], "3.8 1.5"),
        (Scenario::fails(Some(1)), &[ask(1)], "3.8 1.4"),
        (Scenario::ENDLESS, &[ask(MANY)], "3.8 3.17"),
        (Scenario::ENDLESS, &[ask(1 << 31)], "3.17 3.8"),
    ];
    check(rows, |oracle, _| oracle.silence());
    let rows: &[(_, &[_], _)] = &[(of(9), &[ask(0)], "3.9"), (of(9), &[act(Cancel)], "3.12 1.8")];
    check(rows, |oracle, _| Some(oracle.flood()));
    let stops = [ask(1), ask(0), act(Cancel)].map(|it| after(of(1), &[it]).0.is_stopping());
    assert_eq!(stops, [false, true, true]);
}

#[test]
fn a_wake_up_was_lost_if_one_more_request_brings_what_was_owed() {
    let rows: &[(u64, Event, &[Event], &str)] = &[
        (9, ask(1), &[Next, Next], "3.8"),
        (1, ask(1), &[Next, Completed], "3.8"),
        (9, ask(1), &[Next], ""),
        (0, ask(1), &[Completed], "3.8 1.5"),
        (0, ask(1), &[], ""),
        (9, ask(0), &[failed(ErrorKind::InvalidDemand)], "3.8 3.9"),
        (9, ask(0), &[failed(ErrorKind::User)], ""),
        (9, act(Cancel), &[Dropped], "3.13"),
        (0, act(Cancel), &[Completed], ""),
    ];
    for (length, call, answer, expected) in rows {
        let history = [&[call.clone(), ask(1)], *answer].concat();
        let [stalled, woken] = [&history[..1], &history].map(|it| after(of(*length), it).0);
        assert_eq!(rules(stalled.lost_wake_up(&woken)), *expected, "{history:?}");
    }
}

#[test]
fn a_call_that_does_not_return_breaks_the_rules_of_its_circumstances() {
    let (outside, nested) = (Place::Outside, Place::Inside(Signal::Next));
    let rows: &[(&[_], _, _, _, _)] = &[
        (&[], Request(MANY - 1), outside, None, "3.16"),
        (&[ask(1)], Request(MANY - 1), outside, None, "3.16 3.17"),
        (&[], Request(0), nested, None, "3.2 3.16 3.9"),
        (&[Completed], Request(1), outside, None, "3.16 1.6"),
        (&[act(Cancel), Dropped], Request(1), outside, None, "3.16 3.6"),
        (&[], Cancel, nested, None, "3.5 3.12"),
        (&[], Cancel, outside, Some("panicked"), "3.15"),
        (&[], Cancel, Place::OffRuntime, Some("panicked"), "3.15 3.5"),
        (&[act(Cancel)], Cancel, outside, Some("panicked"), "3.15 3.7 3.5"),
        (&[], DropHandle, outside, None, "R3"),
    ];
    for &(events, action, place, panic, expected) in rows {
        let call_breach = after(of(0), events).0.call_breach(action, place, panic);
        assert_eq!(rules(Some(call_breach)), expected, "{events:?} {action}{place}");
    }
}

#[test]
fn a_breach_says_what_happened_and_can_be_narrowed() {
    let mut breach = after(of(1), &[ask(2), Next, Next]).1.unwrap();
    assert_eq!(breach.to_string(), "element 2 arrived in a stream of 1 (rule R4)");
    assert_eq!(breach.message(), "element 2 arrived in a stream of 1");
    assert!(breach.help.unwrap().contains("`fixed_len`"));
    breach.narrow_by(&Breach::new(Rule::WithinDemand, "another root"));
    assert_eq!(breach.rules().len(), 2);
    breach.narrow_by(&Breach::new(Rule::ExactlyOnce, "the same root"));
    assert_eq!(breach.rules(), [Rule::ExactlyOnce]);
}

#[test]
fn scenarios_and_actions_know_their_kind() {
    let plots =
        [Scenario::ENDLESS, Scenario::completes(None), Scenario::fails(Some(1)), Scenario::UNKNOWN];
    assert_eq!(plots.map(|it| it.is_finite()), [false, true, true, true]);
    assert_eq!([Cancel, CancelWith, Panic].map(Action::cancels), [true, true, false]);
}

#[test]
fn large_demand_is_written_in_powers_of_two() {
    let amounts = [7, (1 << 31) - 99, 1 << 32, (1 << 63) + 1, (1 << 31) + 100, u64::MAX];
    let expected = ["7", "2^31 - 99", "2^32", "2^63 + 1", "2147483748", "u64::MAX"];
    assert_eq!(amounts.map(|it| Amount(it).to_string()), expected);
}

#[test]
fn a_trace_counts_repeats() {
    let mut trace = Trace::default();
    let nested = inside(Signal::Next, Request(1));
    for event in [Next, Next, Next, CancelReturned, ask(1), ask(1), nested] {
        trace.push("", event);
    }
    trace.push("", Batch);
    trace.push("input", Batch);
    ["poll", "poll", "poll", "wake"].into_iter().for_each(|line| trace.say(line));
    trace.remark("stuck");
    let expected = [
        "-> on_next, 3 times",
        "<- request(1), 2 times",
        "<- request(1) inside on_next",
        "-> on_next_batch",
        "-> on_next_batch  [input]",
        "poll, 3 times",
        "wake",
        "   (stuck)",
    ];
    assert_eq!(trace.lines(), expected);
}

#[test]
fn a_long_trace_keeps_its_start_and_its_end() {
    let mut trace = Trace::default();
    (1..=30).for_each(|n| trace.push("", ask(n)));
    let lines = trace.lines();
    assert_eq!(lines[5..8], ["<- request(6)", "   (10 more lines)", "<- request(17)"]);
    assert_eq!(lines.len(), 21);
}
