//! Plays a schedule against a subject.

use std::{sync::Arc, thread, time::Duration};

use super::{Case, Moment, Spy, Step, Stream, Subject, Subscribe, Tap};
use crate::{
    Rule, Runtime,
    element::Census,
    harness::{Activity, Played, Stage, spin_until},
    oracle::{Action, Breach, Oracle, Place, Plot},
    rule::Party,
};

/// One round: a stream from its `subscribe` to its release.
pub fn play(stage: &Stage, subject: &dyn Subject, case: &Case) -> Played {
    play_with(stage, subject, case, |_| Ok(()))
}

/// Runs `more` after the steps of the case.
pub fn play_with<T>(
    stage: &Stage,
    subject: &dyn Subject,
    case: &Case,
    more: impl FnOnce(&Player<'_>) -> Played<T>,
) -> Played<T> {
    let case = fitted(subject, case);
    let Stream { plot, census, mut ways_in, aftermath } = subject.open(stage, &case, 1)?;
    let player = Player::subscribe(stage, "", plot, ways_in.remove(0), &case.steps)?;
    player.take(&case.steps)?;
    let result = more(&player)?;
    player.finish()?;
    aftermath.map_or(Ok(()), |check| check(stage, &player.tap.link.oracle()))?;
    census.map_or(Ok(()), |census| player.expect_no_leak(census))?;
    stage.end_round()?;
    Ok(result)
}

/// Gives the case a length that the subject can make. An endless stream is cancelled there.
pub fn fitted(subject: &dyn Subject, case: &Case) -> Case {
    let profile = subject.profile();
    let length = profile.nearest(case.length);
    let endless = profile.is_endless() && !case.has(Step::Failing);
    let stop = endless.then_some(Step::Inside(Moment::Next(length), Action::Cancel));
    Case::new(length, case.steps.iter().copied().chain(stop))
}

/// The script's side of one subscription.
pub struct Player<'a> {
    stage: &'a Stage,
    pub tap: Arc<Tap>,
    /// Its rounds are many and short, so it waits awake if other threads do the work.
    spins: bool,
}

impl<'a> Player<'a> {
    /// Returns once `on_subscribe` has come.
    pub fn subscribe(
        stage: &'a Stage,
        name: &'static str,
        plot: Plot,
        way_in: Subscribe,
        steps: &[Step],
    ) -> Played<Self> {
        let player = Self::connect(stage, name, plot, way_in, steps);
        player.until_subscribed().map(|()| player)
    }

    /// Calls `subscribe`, and no more.
    pub fn connect(
        stage: &'a Stage,
        name: &'static str,
        plot: Plot,
        way_in: Subscribe,
        steps: &[Step],
    ) -> Self {
        let link = stage.scene.link(name, Party::Publisher, plot);
        let races = steps.iter().any(|step| matches!(step, Step::Race(..) | Step::Leaving(..)));
        let spins = races && stage.settings.runtime == Runtime::MultiThread;
        let player = Self { stage, tap: Tap::new(link.clone(), stage.handle().clone()), spins };
        let tap = player.tap.clone();
        stage.at_end_of_round(move || tap.abort());
        if races {
            stage.scene.put_at_stake(Rule::ConcurrentCalls);
        }
        let spy = Spy::new(player.tap.clone(), stage.settings.clone(), steps);
        _ = link.guard(Activity::Subscribe, [], || way_in(spy));
        player
    }

    pub fn until_subscribed(&self) -> Played {
        self.until(|| self.tap.has_held())
    }

    pub fn take(&self, steps: &[Step]) -> Played {
        steps.iter().try_for_each(|&step| self.step(step))
    }

    fn step(&self, step: Step) -> Played {
        let Self { stage, tap, .. } = self;
        match step {
            Step::Do(action) => tap.act(action, Place::Outside),
            Step::Repeat(times, action) => {
                (0..times).try_for_each(|_| self.step(Step::Do(action)))?
            }
            Step::OffRuntime(action) => {
                thread::scope(|scope| _ = scope.spawn(|| tap.act(action, Place::OffRuntime)));
            }
            Step::Race(times, here, there) => tap.act_after(here, Place::Outside, times, || {
                tap.act_elsewhere(there, Place::OtherThread, times);
            }),
            Step::Settle => self.until(|| tap.link.is_settled())?,
            Step::Quiet => stage.quiet()?,
            _ => {}
        }
        stage.proceed()
    }

    fn until(&self, done: impl Fn() -> bool) -> Played {
        if self.spins {
            spin_until(Duration::from_micros(15), &done);
        }
        let link = self.tap.link.clone();
        let blocked = || Breach::new(Rule::SubscribeFirst, "the runtime's thread was blocked");
        self.stage.until(done, move || link.oracle().silence().unwrap_or_else(blocked))
    }

    pub fn finish(&self) -> Played {
        self.step(Step::Settle)?;
        if self.tap.link.oracle().end.is_none() {
            self.take(&[Step::Do(Action::Cancel), Step::Settle])?;
        }
        Ok(())
    }

    pub fn expect_no_leak(&self, census: Census) -> Played {
        let (rule, end) = match self.tap.link.oracle() {
            Oracle { end: None, .. } => return Ok(()),
            Oracle { cancelled_before_end: true, .. } => (Rule::ExactlyOnce, "the cancel"),
            _ => (Rule::EndReleases, "the end"),
        };
        let alive = census.clone();
        let leak = move || {
            let message = format!("{} elements, or their source, outlived {end}", alive.alive());
            Breach::new(rule, message).also(Rule::ExactlyOnce)
        };
        self.stage.until(|| census.alive() == 0, leak)
    }
}
