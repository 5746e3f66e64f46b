//! The checks of the stream suite.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use super::{
    LENGTHS, Manner,
    feed::Pauses,
    reading::{Kind, Reading, Subject},
};
use crate::{
    Rule::{self, *},
    Verdict,
    harness::{Check, Played, Stage, Wave},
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
        script("elements::end", ends, |stage, subject| {
            read_all(stage, subject, never(), Manner::Wait)
        })
        .requiring(!claims.is_endless, "its streams are endless")
        .in_wave(Wave::First),
        counts(script("elements::with_gaps", &[ExactlyOnce], |stage, subject| {
            read_all(stage, subject, Arc::new(|index| index % 3 == 1), Manner::Insist)
        })),
        script("wake::after_pending", &[WakeUp, PollsReturn], |stage, subject| {
            read_all(stage, subject, always(), Manner::Wait)
        }),
        script("wake::the_latest_task", &[LatestWaker], |stage, subject| {
            read_all(stage, subject, always(), Manner::Move)
        }),
        counts(script("abandon::at_once", &[CancelSafety], |stage, subject| {
            read_all(stage, subject, always(), Manner::Abandon)
        })),
        counts(script("abandon::when_woken", &[CancelSafety], |stage, subject| {
            read_all(stage, subject, always(), Manner::AbandonWhenWoken)
        })),
        script("hints::size", &[TrueSizeHint], size_hints_hold),
        termination(&subject).requiring(claims.is_fused, "it needs a `FusedStream`; see `fused`"),
        script("buffer::is_bounded", &[BoundedBuffer], read_ahead_is_bounded)
            .requiring(claims.kind == Kind::Adaptor, "only an adaptor has an input to read ahead")
            .requiring(
                claims.max_read_ahead < 1 << 22,
                "`max_read_ahead` sets no bound that it could reach",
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

/// Plays `round` on a stream of each length.
fn each_length(
    stage: &Stage,
    subject: &Subject,
    pauses: &Pauses,
    mut round: impl FnMut(Reading<'_>) -> Played,
) -> Played {
    LENGTHS.into_iter().try_for_each(|length| {
        round(Reading::open(stage, subject, length, pauses.clone())?)?;
        stage.end_round()
    })
}

fn read_all(stage: &Stage, subject: &Subject, pauses: Pauses, manner: Manner) -> Played {
    each_length(stage, subject, &pauses, |mut reading| {
        while reading.next(manner)? {}
        Ok(())
    })
}

fn size_hints_hold(stage: &Stage, subject: &Subject) -> Played {
    [never(), always()].iter().try_for_each(|pauses| {
        each_length(stage, subject, pauses, |mut reading| {
            let mut hints = Vec::new();
            let mut note = |reading: &Reading<'_>| {
                let Some(hint) = reading.hint()? else {
                    return stage.skip("only a `Stream` has a `size_hint`");
                };
                hints.push((reading.taken, hint));
                Ok(())
            };
            while reading.next_watched(Manner::Wait, &mut note)? {}
            let is_false = |&(taken, (least, most)): &(u64, (usize, Option<usize>))| {
                let left = (reading.taken - taken) as usize;
                most.is_some_and(|most| left > most) || left < least && !subject.claims.is_endless
            };
            let Some((taken, hint)) = hints.into_iter().find(is_false) else { return Ok(()) };
            let message = format!(
                "after {taken} elements `size_hint` was {hint:?}, and {} more came",
                reading.taken - taken
            );
            stage.fail(&format!("size_hint had been {hint:?}"), Breach::new(TrueSizeHint, message))
        })
    })
}

fn termination(subject: &Arc<Subject>) -> Check {
    let subject = subject.clone();
    Check::new("hints::terminated", &[TrueTermination], move |runner| {
        let subject = subject.clone();
        let admits_its_end = runner.attempt(move |stage| {
            let mut admits = true;
            for pauses in [never(), always()] {
                each_length(stage, &subject, &pauses, |reading| {
                    ends_truly(stage, &subject, reading).map(|it| admits &= it)
                })?;
            }
            Ok(admits)
        })?;
        let advice = "`is_terminated` is false after `None`, so a `select!` loop would spin on it";
        if admits_its_end { Ok(None) } else { Err(Verdict::Advice(advice.to_owned())) }
    })
}

/// Whether it says that it has terminated, once it has.
fn ends_truly(stage: &Stage, subject: &Subject, mut reading: Reading<'_>) -> Played<bool> {
    let mut said_so = false;
    while reading.next_watched(Manner::Wait, |it| it.is_terminated().map(|it| said_so |= it))? {
        if said_so {
            let breach =
                Breach::new(TrueTermination, "an element came after `is_terminated` was true");
            return stage.fail("is_terminated had been true", breach);
        }
    }
    if subject.claims.is_endless || reading.is_terminated()? {
        return Ok(true);
    }
    stage.scene.remark("is_terminated: false");
    stage.scene.put_at_stake(TrueTermination);
    if reading.stays_ended()? {
        return Ok(false);
    }
    let message = "`is_terminated` is false after `None`, and the next poll did not give `None`";
    stage.fail("poll_next after None", Breach::new(TrueTermination, message))
}

fn read_ahead_is_bounded(stage: &Stage, subject: &Subject) -> Played {
    let limit = subject.claims.max_read_ahead;
    let mut reading = Reading::open(stage, subject, 2 * limit + 1_000, never())?;
    let gate = reading.gate.clone().expect("an adaptor has an input");
    while reading.next(Manner::Wait)? {
        // Let whatever reads in the background go as far as it will.
        let mut pulled = 0;
        while reading.taken == 1 && std::mem::replace(&mut pulled, gate.pulled()) != pulled {
            stage.quiet()?;
        }
        // It may have turned the kit's elements into others. The input itself counts as one.
        let far_ahead = gate.pulled().saturating_sub(limit + 1);
        let owes = |outputs: &Arc<dyn Fn(u64) -> u64 + Send + Sync>| {
            far_ahead > 0 && outputs(far_ahead) > reading.taken
        };
        if reading.census.alive() as u64 > limit + 1
            || subject.claims.outputs.as_ref().is_some_and(owes)
        {
            let breach =
                Breach::new(BoundedBuffer, format!("it has read more than {limit} elements ahead"));
            let remark = format!("{} in, and {} out", gate.pulled(), reading.taken);
            return stage.fail(&remark, breach.or_help("if that is its job, see `max_read_ahead`"));
        }
    }
    Ok(())
}

fn a_drop_releases_everything(stage: &Stage, subject: &Subject) -> Played {
    // How many it reads, and whether it then polls once more.
    let moments =
        [(0, false), (0, true), (1, false), (1, true), (5, true), (120, false), (u64::MAX, false)];
    for pauses in [never(), always()] {
        for (count, polls) in moments {
            let mut reading = Reading::open(stage, subject, 200, pauses.clone())?;
            let mut is_open = true;
            while is_open && reading.taken < count {
                is_open = reading.next(Manner::Wait)?;
            }
            if is_open && polls {
                _ = reading.poll()?;
            }
            reading.drop_and_await_release()?;
            stage.end_round()?;
        }
    }
    Ok(())
}

fn generated(subject: Arc<Subject>) -> Check {
    use Manner::*;
    let check = Check::new("generated::polls", &[WakeUp, LatestWaker], move |runner| {
        let subject = subject.clone();
        let played = runner.repeat(200, move |stage, round| {
            let seed = (stage.settings.seed, round);
            let dice = move |throw: (u8, u64)| {
                BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, throw))
            };
            let pauses = Arc::new(move |index| dice((0, index)) % 8 <= dice((1, 0)) % 8);
            let mut reading = Reading::open(stage, &subject, dice((2, 0)) % 80, pauses)?;
            let manners = [Wait, Insist, Move, Abandon, AbandonWhenWoken];
            while reading.next(manners[dice((3, reading.taken)) as usize % manners.len()])? {}
            drop(reading);
            stage.end_round()
        });
        played.map(|()| None)
    });
    check.in_wave(Wave::Search)
}
