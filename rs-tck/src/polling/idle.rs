//! Finds memory that grows while a subject is polled in vain.
//!
//! The kit cannot see the allocator. It counts the clones of its waker, and on Linux the pages that
//! the polling thread touches for the first time.

use std::{fs, mem, task::Context, time::Instant};

use super::task::Task;
use crate::{
    Rule,
    harness::{Harness, ScriptResult},
    oracle::Breach,
};

const BATCH: u64 = 1_024;
const LEAST_POLLS: u64 = 8 * BATCH;
const MOST_POLLS: u64 = 1 << 22;
const PAGE: u64 = 4_096;

/// The polls are timed in windows of doubling length. It has grown if so many in a row have.
const GROWING_WINDOWS: u32 = 3;
/// Half a pointer for each poll.
const LEAST_GROWTH: u64 = 4;
/// Less than this may be a buffer that is still filling.
const LEAST_TOTAL: u64 = 2 << 20;
const MOST_BALLAST: u64 = 128 << 20;

/// `poll` is false once the subject is no longer `Pending`.
pub fn expect_flat_memory(
    harness: &Harness,
    task: &Task,
    method: &'static str,
    mut poll: impl FnMut(&mut Context<'_>) -> bool,
) -> ScriptResult {
    let fail = |what: String| {
        let message = format!("while {method} stayed Pending, {what}");
        harness.fail("polled again and again", Breach::new(Rule::FlatMemory, message))
    };
    let _ballast = use_up_touched_pages();
    let (start, first) = (Instant::now(), Usage::now());
    let (mut polls, mut growing) = (0, 0);
    for window in (0..).map(|doublings| BATCH << doublings) {
        let before = Usage::now();
        for _ in 0..window / BATCH {
            if !task.poll(harness, method, |cx| (0..BATCH).all(|_| poll(cx)))? {
                return Ok(());
            }
            harness.recorder.advance();
            task.has_woken_itself(harness, method)?;
        }
        polls += window;
        if task.waker_clones() as u64 > 4 * BATCH {
            return fail(format!("it kept {} wakers over {polls} polls", task.waker_clones()));
        }
        let now = Usage::now();
        let has_grown = now.touched.saturating_sub(before.touched) >= LEAST_GROWTH * window;
        growing = if has_grown { growing + 1 } else { 0 };
        // Pages that are touched and given back are no growth. Other threads give pages back too.
        let kept = now.resident.saturating_sub(first.resident.min(before.resident));
        let total = (now.touched - first.touched).min(kept);
        if growing >= GROWING_WINDOWS && total >= LEAST_TOTAL {
            return fail(format!("its memory grew by {} kB over {polls} polls", total / 1000));
        }
        // A suspicion is followed up by count, since a busy machine would use up any time.
        let is_enough = match has_grown {
            true => polls >= MOST_POLLS,
            false => polls >= LEAST_POLLS && start.elapsed() > harness.settings.millis(25),
        };
        if is_enough {
            break;
        }
    }
    Ok(())
}

/// The allocator would serve the subject from pages that earlier checks have touched and freed.
fn use_up_touched_pages() -> Vec<Vec<u8>> {
    const PAGES: u64 = 64;
    let (mut ballast, mut before) = (Vec::new(), Usage::now());
    while before.resident > 0 && (ballast.len() as u64) < MOST_BALLAST / PAGE {
        ballast.extend((0..PAGES).map(|_| vec![1; PAGE as usize]));
        let earlier = mem::replace(&mut before, Usage::now());
        if before.touched - earlier.touched >= (PAGES - 2) * PAGE {
            break;
        }
    }
    ballast
}

/// In bytes. Both are 0 where the system does not tell.
struct Usage {
    /// By this thread, for the first time.
    touched: u64,
    /// Of the whole process.
    resident: u64,
}

impl Usage {
    /// After the name in brackets, field 7 counts minor faults and field 21 resident pages.
    fn now() -> Self {
        let stat = fs::read_to_string("/proc/thread-self/stat").unwrap_or_default();
        let pages = |field| stat.rsplit_once(") ")?.1.split(' ').nth(field)?.parse::<u64>().ok();
        let [touched, resident] = [7, 21].map(|field| pages(field).unwrap_or(0) * PAGE);
        Self { touched, resident }
    }
}
