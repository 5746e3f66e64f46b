//! One piece of work, and the cases in which it is timed.

use std::{fmt, sync::LazyLock};

use tokio::runtime::Builder;

use crate::{
    element::{Element, Form, Typed},
    sides::Side,
};

pub const LONG: u64 = 1_000_000;
pub const LENGTHS: [u64; 3] = [1, 100, LONG];

pub struct Work {
    /// Its longest case, on two workers.
    case: Case,
    has_other_cases: bool,
    pub sides: Vec<Side>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Case {
    pub work: &'static str,
    pub element: &'static str,
    pub form: &'static str,
    /// How many elements enter a stream.
    pub length: u64,
    pub runtime: Runtime,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Runtime {
    TwoWorkers,
    OneThread,
}

impl Work {
    /// Timed at each length, on each runtime.
    pub fn across_the_board<E: Element, F: Form>(name: &'static str, sides: Vec<Side>) -> Self {
        let case = Case { element: E::NAME, form: F::NAME, ..Case::usual(name) };
        Self { case, has_other_cases: true, sides }
    }

    /// Timed in one case only.
    pub fn single(
        name: &'static str,
        element: &'static str,
        length: u64,
        sides: Vec<Side>,
    ) -> Self {
        Self { case: Case { element, length, ..Case::usual(name) }, has_other_cases: false, sides }
    }

    pub fn cases(&self) -> impl Iterator<Item = Case> {
        let on = |runtime| LENGTHS.map(|length| Case { length, runtime, ..self.case });
        let all = [Runtime::TwoWorkers, Runtime::OneThread].map(on).concat();
        if self.has_other_cases { all } else { vec![self.case] }.into_iter()
    }
}

impl Case {
    pub const fn usual(work: &'static str) -> Self {
        let (element, form) = (u64::NAME, Typed::NAME);
        Self { work, element, form, length: LONG, runtime: Runtime::TwoWorkers }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { work, element, form, length, runtime } = self;
        let runtime = if *runtime == Runtime::TwoWorkers { "two workers" } else { "one thread" };
        write!(f, "{work}: {length} of {element}, {form}, {runtime}")
    }
}

impl Runtime {
    /// Runs a future as a task.
    pub fn run<T: Send + 'static>(self, future: impl Future<Output = T> + Send + 'static) -> T {
        static RUNTIMES: LazyLock<[tokio::runtime::Runtime; 2]> = LazyLock::new(|| {
            [Builder::new_multi_thread(), Builder::new_current_thread()]
                .map(|mut builder| builder.worker_threads(2).enable_all().build().unwrap())
        });
        let runtime = &RUNTIMES[self as usize];
        runtime.block_on(runtime.spawn(future)).unwrap()
    }
}
