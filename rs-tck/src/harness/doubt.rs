//! Why a check that ran could not tell.

use crate::Verdict;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    TooSlow,
    TooBusy,
    /// The part of the fixture that did not finish.
    Fixture(&'static str),
    Spins,
    HasAThread,
    StillGoing,
    NeedsARealClock,
}

/// Only what more time can cure is inconclusive, or a legal subject could never pass.
impl From<Doubt> for Verdict {
    fn from(doubt: Doubt) -> Self {
        let inconclusive = |reason: &str| Self::Inconclusive(reason.to_owned());
        let undecidable = |reason: &str| Self::Undecidable(reason.to_owned());
        match doubt {
            Doubt::TooSlow => inconclusive(
                "cut short, with no fault so far; raise `time_scale` or RS_TCK_TIME_SCALE, or use \
                 `Runtime::PausedClock` if the subject waits on timers",
            ),
            Doubt::TooBusy => inconclusive(
                "the machine was too busy to run the subject; free it, or raise `time_scale` or \
                 RS_TCK_TIME_SCALE",
            ),
            Doubt::Fixture(part) => Self::Inconclusive(format!(
                "the fixture's {part} did not finish; unless it hangs, raise `time_scale` or \
                 RS_TCK_TIME_SCALE"
            )),
            Doubt::Spins => undecidable(
                "the subject was never idle, so its silence shows nothing; unless it spins, raise \
                 `time_scale`",
            ),
            Doubt::HasAThread => undecidable(
                "it stopped within the limit, but it has a thread of its own, which may go on later",
            ),
            Doubt::StillGoing => undecidable("it was within the limit, but had not come to rest"),
            Doubt::NeedsARealClock => undecidable(
                "it stopped within the limit, but may go on after a timer, and it gave no result \
                 on a paused clock",
            ),
        }
    }
}
