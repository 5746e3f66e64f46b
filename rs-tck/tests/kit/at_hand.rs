//! The steps of a publisher that is at hand must agree with its subscription.

use rs_api::{Error, Publisher, Subscriber};
use rs_tck::{PublisherTck, Rule, Status};

use crate::{IMPATIENT, count::Count};

type Steps = Box<dyn Iterator<Item = Result<Option<u64>, Error>> + Send>;

struct Stepped(u64, fn(u64) -> Steps);

impl Publisher for Stepped {
    type Item = u64;
    const IS_AT_HAND: bool = true;

    fn subscribe<S: Subscriber<u64>>(self, subscriber: S) {
        Count(self.0).subscribe(subscriber);
    }

    fn into_steps(self) -> impl Iterator<Item = Result<Option<u64>, Error>> + Send + 'static {
        self.1(self.0)
    }
}

fn status(steps: fn(u64) -> Steps, time_scale: f64) -> Status {
    let tck = PublisherTck::new(move |n| Stepped(n, steps)).expecting(|index| index);
    tck.only("end::of_its_steps").time_scale(time_scale).run().status(Rule::AtHand)
}

fn elements(indices: impl Iterator<Item = u64> + Send + 'static) -> Steps {
    Box::new(indices.map(Some).map(Ok))
}

#[test]
fn steps_with_no_element_are_legal() {
    let steps = |n| Box::new(elements(0..n).flat_map(|step| [Ok(None), step])) as Steps;
    assert_eq!(status(steps, 1.0), Status::Passed);
}

#[test]
fn steps_that_differ_from_the_subscription_are_caught() {
    let faults: [fn(u64) -> Steps; 6] = [
        |n| elements(0..n.min(1_000)),
        |n| elements(0..=n),
        |n| elements((0..n).rev()),
        |n| Box::new(elements(0..n).chain([Err(Error::new("at the end"))])),
        |n| elements((0..n).inspect(|&index| assert!(index < 9))),
        |n| Box::new(elements(0..n).chain(std::iter::repeat(Ok(None)))),
    ];
    assert_eq!(faults.map(|steps| status(steps, IMPATIENT)), [const { Status::Broken }; 6]);
}
