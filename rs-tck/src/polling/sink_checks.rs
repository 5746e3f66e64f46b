//! The checks of the sink suite.

use std::sync::{Arc, atomic::Ordering::SeqCst};

use super::{
    LENGTHS, Manner,
    pipe::Plumbing,
    writing::{Call, Subject, Writing},
};
use crate::{
    Rule::{self, *},
    harness::{Check, Played, Stage, Wave},
    oracle::Breach,
};

pub fn all(subject: Subject) -> Vec<Check> {
    let subject = Arc::new(subject);
    let script =
        |name, rules: &'static [Rule], script| Check::script(name, rules, &subject, script);
    let arrive = if subject.is_adaptor {
        &[ExactlyOnce, PollsReturn, WithinDemand][..]
    } else {
        &[ExactlyOnce, PollsReturn]
    };
    vec![
        script("elements::arrive", arrive, |stage, subject| {
            close_after_each_length(stage, subject, Manner::Wait, true)
        })
        .in_wave(Wave::First),
        script("flush::delivers", &[FlushDelivers], each_flush_delivers),
        script("flush::by_closing", &[FlushDelivers], |stage, subject| {
            close_after_each_length(stage, subject, Manner::Wait, false)
        }),
        script("wake::after_two_polls", &[WakeUp], |stage, subject| {
            close_after_each_length(stage, subject, Manner::Insist, true)
        }),
        script("wake::the_latest_task", &[LatestWaker], |stage, subject| {
            [true, false].into_iter().try_for_each(|flushes| {
                close_after_each_length(stage, subject, Manner::Move, flushes)
            })
        }),
        script("wake::when_the_far_end_leaves", &[WakeUp], a_waiting_sink_hears_that_nobody_reads),
        script("failure::is_passed_on", &[PassesFailure], a_failure_is_passed_on)
            .requiring(subject.is_adaptor, "only an adaptor has an inner sink to fail"),
        script("buffer::is_bounded", &[BoundedBuffer], the_buffer_is_bounded).requiring(
            subject.max_read_ahead < 1 << 22,
            "`max_read_ahead` sets no bound that it could reach",
        ),
        script("dropping::releases_everything", &[DropReleases], a_drop_releases_everything),
    ]
}

fn close_after_each_length(
    stage: &Stage,
    subject: &Subject,
    manner: Manner,
    flushes: bool,
) -> Played {
    // An inner sink that takes a whole buffer at once leads down other paths than a narrow one.
    let capacities = if subject.is_adaptor { &[4, 300][..] } else { &[4] };
    let mut rounds =
        capacities.iter().flat_map(|&capacity| LENGTHS.map(|length| (capacity, length)));
    rounds.try_for_each(|(capacity, length)| {
        let plumbing = Plumbing { capacity, ..Plumbing::default() };
        let mut writing = Writing::through(plumbing, stage, subject, manner)?;
        writing.send(length)?;
        if flushes {
            writing.drive(Call::Flush)?;
        }
        writing.drive(Call::Close)?;
        writing.expect_end()?;
        stage.end_round()
    })
}

fn each_flush_delivers(stage: &Stage, subject: &Subject) -> Played {
    let mut writing = Writing::open(stage, subject, Manner::Wait)?;
    (0..20).chain(LENGTHS).chain([1, 1]).try_for_each(|count| {
        writing.send(count)?;
        writing.drive(Call::Flush)?;
        writing.expect_all(Call::Flush)
    })
}

fn a_waiting_sink_hears_that_nobody_reads(stage: &Stage, subject: &Subject) -> Played {
    let mut writing = Writing::open(stage, subject, Manner::Wait)?;
    let is_waiting = writing.fill(2_000)?;
    writing.leave_far_end();
    if is_waiting {
        writing.wait(Call::Ready)?;
    }
    if writing.send(20)? {
        writing.drive(Call::Flush)?;
    }
    Ok(())
}

fn a_failure_is_passed_on(stage: &Stage, subject: &Subject) -> Played {
    for (call, count) in [Call::Ready, Call::Flush, Call::Close]
        .into_iter()
        .flat_map(|call| [(call, 1), (call, 200)])
    {
        let plumbing = Plumbing { fails_at: Some(call), ..Plumbing::default() };
        let mut writing = Writing::through(plumbing.clone(), stage, subject, Manner::Wait)?;
        let succeeds =
            writing.send(count)? && writing.drive(Call::Flush)? && writing.drive(Call::Close)?;
        if succeeds && plumbing.has_failed.load(SeqCst) {
            let breach = Breach::new(
                PassesFailure,
                "every call succeeded, though its inner sink has failed",
            );
            return stage.fail(&format!("the inner sink's {} was an error", call.name()), breach);
        }
        drop(writing);
        stage.end_round()?;
    }
    Ok(())
}

fn the_buffer_is_bounded(stage: &Stage, subject: &Subject) -> Played {
    let limit = subject.max_read_ahead;
    if Writing::open(stage, subject, Manner::Wait)?.fill(limit)? {
        return Ok(());
    }
    let breach = Breach::new(
        BoundedBuffer,
        format!("it took more than {limit} elements while nothing read them"),
    );
    stage.fail(
        "poll_ready is still ready",
        breach.or_help("if it is meant to be unbounded, see `max_read_ahead`"),
    )
}

fn a_drop_releases_everything(stage: &Stage, subject: &Subject) -> Played {
    let moments: [fn(&mut Writing<'_>) -> Played<bool>; 6] = [
        |_| Ok(true),
        |it| it.send(1),
        |it| it.send(120),
        |it| it.fill(2_000),
        |it| it.send(3).and_then(|_| it.drive(Call::Flush)),
        |it| it.send(3).and_then(|_| it.drive(Call::Close)),
    ];
    moments.into_iter().try_for_each(|moment| {
        let mut writing = Writing::open(stage, subject, Manner::Wait)?;
        moment(&mut writing)?;
        writing.drop_and_await_release()?;
        stage.end_round()
    })
}
