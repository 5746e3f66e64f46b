//! Runs generated cases, and shrinks the first that fails.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};

use super::{Harness, LEAST_ROUNDS, Runner, ScriptResult};
use crate::Verdict;

const CASES: usize = 256;

/// Each try that hangs the subject leaves a thread behind, which may spin.
const MOST_ABANDONED: usize = 8;

/// Shrinking may make so many tries whatever the time, so that a busy machine finds the same case.
const LEAST_TRIES: usize = 100;

type RunCase<C> = Arc<dyn Fn(&Harness, &C) -> ScriptResult + Send + Sync>;

/// `snippet` gives the code that replays a case.
pub fn search<C: Clone + Send + 'static>(
    runner: &Runner,
    cases: impl Strategy<Value = C>,
    snippet: fn(&C) -> String,
    run_case: impl Fn(&Harness, &C) -> ScriptResult + Send + Sync + 'static,
) -> Result<Option<String>, Verdict> {
    let run_case: RunCase<C> = Arc::new(run_case);
    let random =
        TestRng::from_seed(RngAlgorithm::ChaCha, &runner.settings.seed.to_le_bytes().repeat(4));
    let mut source = TestRunner::new_with_rng(Config::default(), random);
    let mut total = 0;
    for count in runner.settings.portions(CASES) {
        let grow = |_| cases.new_tree(&mut source).expect("no strategy of the kit rejects a value");
        let mut trees: Vec<_> = (0..count).map(grow).collect();
        let (passed_cases, result) =
            run_all(runner, &run_case, trees.iter().map(ValueTree::current).collect());
        total += passed_cases;
        if let Err(Verdict::Failed(first)) = result {
            let tree = trees.swap_remove(passed_cases.min(count - 1));
            let original = tree.current();
            let (case, mut failure) = match shrink(runner, &run_case, tree) {
                Some((case, Verdict::Failed(failure))) => (case, failure),
                _ => (original, first),
            };
            failure.replay = Some(snippet(&case));
            return Err(Verdict::Failed(failure));
        }
        result?;
    }
    Ok(Some(format!("{total} schedules from seed {}", runner.settings.seed)))
}

/// How many passed before one failed or the time was up, and the outcome.
fn run_all<C: Send + 'static>(
    runner: &Runner,
    run_case: &RunCase<C>,
    cases: Vec<C>,
) -> (usize, Result<(), Verdict>) {
    let passed = Arc::new(AtomicUsize::new(0));
    let (run_case, count) = (run_case.clone(), passed.clone());
    let result = runner.attempt(move |harness| {
        let deadline = Instant::now() + harness.settings.search_time() * 4;
        for case in &cases {
            run_case(harness, case)?;
            if count.fetch_add(1, Relaxed) + 1 >= LEAST_ROUNDS && Instant::now() > deadline {
                break;
            }
        }
        Ok(())
    });
    (passed.load(Relaxed), result)
}

/// Shrinks with a short time-out, and then confirms the result with the full one.
fn shrink<C: Clone + Send + 'static>(
    runner: &Runner,
    run_case: &RunCase<C>,
    mut tree: impl ValueTree<Value = C>,
) -> Option<(C, Verdict)> {
    let mut quick = runner.clone();
    quick.timeout /= 50;
    let deadline = Instant::now() + runner.timeout * 2;
    let (mut smallest, mut more) = (None, tree.simplify());
    let mut has_time = (0..).map(|tries| tries < LEAST_TRIES || Instant::now() < deadline);
    while more && has_time.next() == Some(true) && runner.abandoned() < MOST_ABANDONED {
        more = if let (_, Err(Verdict::Failed(_))) = run_all(&quick, run_case, vec![tree.current()])
        {
            smallest = Some(tree.current());
            tree.simplify()
        } else {
            tree.complicate()
        };
    }
    let smallest = smallest?;
    let verdict = run_all(runner, run_case, vec![smallest.clone()]).1.err()?;
    Some((smallest, verdict))
}
