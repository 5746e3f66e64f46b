//! The checks of the stream suite.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use super::{
    LENGTHS, OnPending,
    feed::Pauses,
    stream_driver::{Kind, StreamDriver, Subject},
};
use crate::{
    Rule::{self, *},
    Verdict,
    harness::{Check, Extent, Harness, Phase, ScriptResult, over_the_limit},
    oracle::Breach,
};

pub fn all(subject: Subject) -> Vec<Check> {
    let (claims, subject) = (subject.claims.clone(), Arc::new(subject));
    let script =
        |name, rules: &'static [Rule], script| Check::script(name, rules, &subject, script);
    let ends = if claims.kind == Kind::Adaptor {
        &[SignalsCompletion, EndCancels][..]
    } else {
        &[SignalsCompletion]
    };
    let counts = |check: Check| {
        check.requiring(
            claims.outputs.is_some(),
            "it needs to know how many elements come out; see `outputs`",
        )
    };
    vec![
        script("elements::end", ends, |harness, subject| {
            read_all(harness, subject, never(), OnPending::Wait)
        })
        .requiring(!claims.is_endless, "its streams are endless")
        .in_phase(Phase::First),
        counts(script("elements::with_gaps", &[ExactlyOnce], |harness, subject| {
            read_all(harness, subject, Arc::new(|index| index % 3 == 1), OnPending::PollAgain)
        })),
        script("wake::after_pending", &[WakeUp, PollsReturn], |harness, subject| {
            read_all(harness, subject, always(), OnPending::Wait)
        }),
        script("wake::the_latest_task", &[LatestWaker], |harness, subject| {
            read_all(harness, subject, always(), OnPending::ChangeWaker)
        }),
        counts(script("abandon::at_once", &[CancelSafety], |harness, subject| {
            read_all(harness, subject, always(), OnPending::DropFuture)
        })),
        counts(script("abandon::when_woken", &[CancelSafety], |harness, subject| {
            read_all(harness, subject, always(), OnPending::DropFutureWhenWoken)
        })),
        script("hints::size", &[TrueSizeHint], size_hints_hold),
        termination(&subject).requiring(claims.is_fused, "it needs a `FusedStream`; see `fused`"),
        prefetch_is_bounded(subject.clone())
            .requiring(
                claims.kind == Kind::Adaptor,
                "only an adaptor has an input to prefetch from",
            )
            .requiring(
                claims.max_read_ahead < 1 << 22,
                "`max_read_ahead` sets no bound that it could reach",
            )
            .requiring(
                claims.max_len > claims.max_read_ahead.saturating_add(2),
                "`max_len` keeps its input within `max_read_ahead`",
            ),
        script("dropping::releases_everything", &[DropReleases], a_drop_releases_everything),
        generated(subject.clone()),
    ]
}

fn never() -> Pauses {
    Arc::new(|_| false)
}

fn always() -> Pauses {
    Arc::new(|_| true)
}

/// Runs `round` on a stream of each length.
fn each_length(
    harness: &Harness,
    subject: &Subject,
    pauses: &Pauses,
    mut round: impl FnMut(StreamDriver<'_>) -> ScriptResult,
) -> ScriptResult {
    LENGTHS.into_iter().try_for_each(|length| {
        round(StreamDriver::open(harness, subject, length, pauses.clone())?)?;
        harness.end_round()
    })
}

fn read_all(
    harness: &Harness,
    subject: &Subject,
    pauses: Pauses,
    on_pending: OnPending,
) -> ScriptResult {
    each_length(harness, subject, &pauses, |mut driver| {
        while driver.next(on_pending)? {}
        Ok(())
    })
}

fn size_hints_hold(harness: &Harness, subject: &Subject) -> ScriptResult {
    [never(), always()].iter().try_for_each(|pauses| {
        each_length(harness, subject, pauses, |mut driver| {
            let mut hints = Vec::new();
            let mut note = |driver: &StreamDriver<'_>| {
                let Some(hint) = driver.hint()? else {
                    return harness.skip("only a `Stream` has a `size_hint`");
                };
                hints.push((driver.taken, hint));
                Ok(())
            };
            while driver.next_watched(OnPending::Wait, &mut note)? {}
            let is_false = |&(taken, (least, most)): &(u64, (usize, Option<usize>))| {
                let left = (driver.taken - taken) as usize;
                most.is_some_and(|most| left > most) || left < least && !subject.claims.is_endless
            };
            let Some((taken, hint)) = hints.into_iter().find(is_false) else { return Ok(()) };
            let message = format!(
                "after {taken} elements `size_hint` was {hint:?}, and {} more came",
                driver.taken - taken
            );
            harness
                .fail(&format!("size_hint had been {hint:?}"), Breach::new(TrueSizeHint, message))
        })
    })
}

fn termination(subject: &Arc<Subject>) -> Check {
    let subject = subject.clone();
    Check::new("hints::terminated", &[TrueTermination], move |runner| {
        let subject = subject.clone();
        let admits_its_end = runner.attempt(move |harness| {
            let mut admits = true;
            for pauses in [never(), always()] {
                each_length(harness, &subject, &pauses, |driver| {
                    ends_truly(harness, &subject, driver).map(|it| admits &= it)
                })?;
            }
            Ok(admits)
        })?;
        let advice = "`is_terminated` is false after `None`, so a `select!` loop would spin on it";
        if admits_its_end { Ok(None) } else { Err(Verdict::Advice(advice.to_owned())) }
    })
}

/// Whether it says that it has terminated, once it has.
fn ends_truly(
    harness: &Harness,
    subject: &Subject,
    mut driver: StreamDriver<'_>,
) -> ScriptResult<bool> {
    let mut said_so = false;
    while driver.next_watched(OnPending::Wait, |it| it.is_terminated().map(|it| said_so |= it))? {
        if said_so {
            let breach =
                Breach::new(TrueTermination, "an element came after `is_terminated` was true");
            return harness.fail("is_terminated had been true", breach);
        }
    }
    if subject.claims.is_endless || driver.is_terminated()? {
        return Ok(true);
    }
    harness.recorder.remark("is_terminated: false");
    harness.recorder.implicate(TrueTermination);
    if driver.stays_ended()? {
        return Ok(false);
    }
    let message = "`is_terminated` is false after `None`, and the next poll did not give `None`";
    harness.fail("poll_next after None", Breach::new(TrueTermination, message))
}

fn prefetch_is_bounded(subject: Arc<Subject>) -> Check {
    let script = move |harness: &Harness, extent| {
        let length = 2 * subject.claims.max_read_ahead + 1_000;
        // What it reads in the background, while nobody polls it.
        let mut driver = StreamDriver::open(harness, &subject, length, never())?;
        if driver.next(OnPending::Wait)? {
            harness
                .until_at_rest(|| Ok(Some(driver.pulled()).filter(|&pulled| pulled < length)))?;
            expect_within_limit(harness, &subject, &driver)?;
        }
        drop(driver);
        harness.end_round()?;
        if extent == Extent::Whole {
            let mut driver = StreamDriver::open(harness, &subject, length, never())?;
            while driver.next(OnPending::Wait)? {
                expect_within_limit(harness, &subject, &driver)?;
            }
        }
        Ok(None)
    };
    Check::new("buffer::is_bounded", &[BoundedBuffer], move |runner| {
        runner.measure_prefetch(script.clone())
    })
}

fn expect_within_limit(
    harness: &Harness,
    subject: &Subject,
    driver: &StreamDriver<'_>,
) -> ScriptResult {
    let (limit, outputs) = (subject.claims.max_read_ahead, subject.claims.outputs.as_ref());
    // It may have turned the kit's elements into others. The input itself counts as one.
    let beyond = driver.pulled().saturating_sub(limit + 1);
    let holds_outputs = beyond > 0 && outputs.is_some_and(|outputs| outputs(beyond) > driver.taken);
    if driver.leaks.alive() as u64 <= limit + 1 && !holds_outputs {
        return Ok(());
    }
    let message = format!("it has prefetched more than {limit} elements");
    let remark = format!("{} in, and {} out", driver.pulled(), driver.taken);
    harness.fail(&remark, over_the_limit(BoundedBuffer, message))
}

fn a_drop_releases_everything(harness: &Harness, subject: &Subject) -> ScriptResult {
    // How many it reads, and whether it then polls once more.
    let moments =
        [(0, false), (0, true), (1, false), (1, true), (5, true), (120, false), (u64::MAX, false)];
    for pauses in [never(), always()] {
        for (count, polls) in moments {
            let mut driver = StreamDriver::open(harness, subject, 200, pauses.clone())?;
            let mut is_open = true;
            while is_open && driver.taken < count {
                is_open = driver.next(OnPending::Wait)?;
            }
            if is_open && polls {
                _ = driver.poll()?;
            }
            driver.drop_and_await_release()?;
            harness.end_round()?;
        }
    }
    Ok(())
}

fn generated(subject: Arc<Subject>) -> Check {
    use OnPending::*;
    let check = Check::new("generated::polls", &[WakeUp, LatestWaker], move |runner| {
        let subject = subject.clone();
        runner.repeat(200, move |harness, round| {
            let seed = (harness.settings.seed, round);
            let dice = move |throw: (u8, u64)| {
                BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, throw))
            };
            let pauses = Arc::new(move |index| dice((0, index)) % 8 <= dice((1, 0)) % 8);
            let mut driver = StreamDriver::open(harness, &subject, dice((2, 0)) % 80, pauses)?;
            let choices = [Wait, PollAgain, ChangeWaker, DropFuture, DropFutureWhenWoken];
            while driver.next(choices[dice((3, driver.taken)) as usize % choices.len()])? {}
            drop(driver);
            harness.end_round()
        })
    });
    check.in_phase(Phase::Search)
}
