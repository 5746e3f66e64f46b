//! What the driver does for any stage, with subscribers that are not our own.

use std::{
    ops::Range,
    panic::resume_unwind,
    sync::{Arc, mpsc},
};

use rs_impl::{prelude::*, stage::*};

use crate::support::Probe;

/// Emits three numbers, and says how each step began.
struct Three {
    numbers: Range<u64>,
    one_by_one: bool,
    log: mpsc::Sender<String>,
}

impl Stage for Three {
    type Item = u64;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<u64>>) -> Result<Step, Error> {
        self.log.send(format!("{cx:?}")).unwrap();
        match self.one_by_one {
            true => cx.emit_each(|| self.numbers.next()),
            false => _ = cx.emit(&mut self.numbers),
        }
        Ok(if self.numbers.is_empty() { Step::Complete } else { Step::Wait })
    }
}

type Read = fn(&mut dyn Iterator<Item = u64>, &dyn Subscription) -> String;

/// Makes one request, and writes down what `read` makes of each batch.
struct Reader {
    first_request: u64,
    read: Read,
    subscription: Option<Arc<dyn Subscription>>,
    log: mpsc::Sender<String>,
}

impl Subscriber<u64> for Reader {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.subscription.insert(subscription).request(self.first_request);
    }

    fn on_next(&mut self, _: u64) {
        unreachable!("a stage emits batches");
    }

    fn on_next_batch(&mut self, mut items: impl Iterator<Item = u64>) {
        self.log.send((self.read)(&mut items, self.subscription.as_deref().unwrap())).unwrap();
    }

    fn on_error(self, error: Error) {
        self.log.send(error.to_string()).unwrap();
    }

    fn on_complete(self) {
        self.log.send("complete".into()).unwrap();
    }
}

fn story(one_by_one: bool, first_request: u64, read: Read) -> Vec<String> {
    let (log, lines) = mpsc::channel();
    let stage = Three { numbers: 0..3, one_by_one, log: log.clone() };
    Source::from_stage(|| stage).subscribe(Reader { first_request, read, subscription: None, log });
    lines.try_iter().collect()
}

#[test]
fn a_request_inside_a_signal_is_answered_in_the_same_step() {
    for one_by_one in [false, true] {
        let lines = story(one_by_one, 1, |items, subscription| {
            let items = Vec::from_iter(items);
            subscription.request(1);
            format!("{items:?}")
        });
        assert_eq!(lines, ["Context { demand: 1, .. }", "[0]", "[1]", "[2]", "complete"]);
    }
}

#[test]
fn a_batch_goes_on_with_what_is_requested_inside_it() {
    let lines = story(false, 1, |items, subscription| {
        format!("{:?}", Vec::from_iter(items.inspect(|_| subscription.request(1))))
    });
    assert_eq!(lines, ["Context { demand: 1, .. }", "[0, 1, 2]", "complete"]);
}

#[test]
fn a_batch_hints_at_the_demand_and_promises_nothing() {
    let lines = story(false, 3, |items, _| format!("{:?} {}", items.size_hint(), items.count()));
    assert_eq!(lines[1], "(0, Some(3)) 3");
}

#[test]
fn what_a_subscriber_leaves_unread_comes_again() {
    let (log, lines) = mpsc::channel();
    let read: Read = |items, _| format!("{:?}", items.next());
    Source::from_iter(0..2).subscribe(Reader { first_request: 9, read, subscription: None, log });
    assert_eq!(Vec::from_iter(lines.try_iter()), ["Some(0)", "Some(1)", "complete"]);
}

#[test]
fn a_subscriber_that_panics_gets_no_more_signals() {
    assert_eq!(story(false, 2, |_, _| resume_unwind(Box::new(()))), ["Context { demand: 2, .. }"]);
}

#[test]
fn a_request_during_a_step_that_emits_nothing_brings_another() {
    /// Makes the request itself, as a closure that it calls might.
    struct Prompting(mpsc::Receiver<Arc<dyn Subscription>>, Range<u64>);

    impl Stage for Prompting {
        type Item = u64;

        fn step(&mut self, cx: &mut Context<'_, impl Subscriber<u64>>) -> Result<Step, Error> {
            match self.0.try_recv() {
                Ok(subscription) => subscription.request(1),
                Err(_) => _ = cx.emit(&mut self.1),
            }
            Ok(Step::Wait)
        }
    }
    let (sender, prompts) = mpsc::channel();
    let probe = Probe::on(Source::from_stage(|| Prompting(prompts, 0..9)));
    sender.send(probe.subscription()).unwrap();
    probe.request(1);
    assert_eq!(probe.take(), [0, 1]);
}

#[test]
fn a_stage_goes_on_if_either_of_two_things_can() {
    let steps =
        [Step::Again.or(Step::Wait), Step::Wait.or(Step::Again), Step::Complete.or(Step::Wait)];
    assert!(matches!(steps, [Step::Again, Step::Again, Step::Wait]));
}
