//! A drop that hangs is reported as that.

use std::{sync::Arc, thread};

use rs_api::{Error, Publisher, Subscriber, Subscription};
use rs_tck::{Fixture, Owner, PublisherTck, Report, Rule, Runtime};

use crate::{IMPATIENT, count::Count};

struct Hangs;

impl Drop for Hangs {
    fn drop(&mut self) {
        loop {
            thread::park();
        }
    }
}

impl Owner for Hangs {}

/// Where [`Holding`] has its [`Hangs`].
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Subscription,
    Subscriber,
    /// A task drops it before `on_complete`.
    Task,
}

struct Holding<T> {
    inner: T,
    holder: Holder,
    hangs: Option<Hangs>,
}

impl<T> Holding<T> {
    fn wrap<U>(&self, inner: U, role: Holder) -> Holding<U> {
        Holding { inner, holder: self.holder, hangs: (self.holder == role).then(|| Hangs) }
    }
}

impl Publisher for Holding<u64> {
    type Item = u64;

    fn subscribe<S: Subscriber<u64>>(self, subscriber: S) {
        Count(self.inner).subscribe(self.wrap(subscriber, Holder::Subscriber));
    }
}

impl<S: Subscriber<u64>> Subscriber<u64> for Holding<S> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        let subscription = self.wrap(subscription, Holder::Subscription);
        self.inner.on_subscribe(Arc::new(subscription));
    }

    fn on_next(&mut self, item: u64) {
        self.inner.on_next(item);
    }

    fn on_error(self, error: Error) {
        self.inner.on_error(error);
    }

    fn on_complete(self) {
        if self.holder == Holder::Task {
            return drop(tokio::spawn(async move {
                drop(Hangs);
                self.inner.on_complete();
            }));
        }
        self.inner.on_complete();
        drop(self.hangs);
    }
}

impl Subscription for Holding<Arc<dyn Subscription>> {
    fn request(&self, n: u64) {
        self.inner.request(n);
    }

    fn cancel(&self) {
        self.inner.cancel();
    }
}

fn report(holder: Holder, runtime: Runtime) -> Report {
    let tck = PublisherTck::new(move |inner| Holding { inner, holder, hangs: None });
    tck.runtime(runtime).only("end::completion").time_scale(IMPATIENT).run()
}

#[test]
fn in_a_call_of_the_kits_it_is_not_a_missing_completion() {
    let owned = PublisherTck::with_setup(|n| async move { Fixture::new(Count(n)).owner(Hangs) });
    for (report, expected) in [
        (report(Holder::Subscription, Runtime::default()), "drop(subscription) did not return"),
        (report(Holder::Subscriber, Runtime::default()), "a drop that hangs"),
        (owned.only("end::completion").time_scale(IMPATIENT).run(), "tear-down did not finish"),
    ] {
        assert!(report.findings().contains(expected), "{report}");
        assert!(!report.broken_rules().contains(&Rule::SignalsCompletion), "{report}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn in_a_task_it_is_named_as_the_cause() {
    for runtime in [Runtime::MultiThread, Runtime::CurrentThread] {
        let findings = report(Holder::Task, runtime).findings();
        assert!(findings.contains("a task of the subject hangs in a drop"), "{findings}");
    }
}
