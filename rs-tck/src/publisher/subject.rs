//! A publisher as the checks see it, whatever its type. A processor with its input fed is one too.

use std::ops::RangeInclusive;

use super::{Case, Spy};
use crate::{
    element::LeakCounter,
    harness::{Harness, ScriptResult},
    oracle::{Oracle, Scenario},
};

pub trait Subject: Send + Sync + 'static {
    fn profile(&self) -> &Profile;

    /// Makes a stream for `case`, with a subscribe function for each of `subscribers`.
    fn open(&self, harness: &Harness, case: &Case, subscribers: usize) -> ScriptResult<Stream>;
}

pub type Subscribe = Box<dyn FnOnce(Spy)>;

pub type FinalCheck = Box<dyn FnOnce(&Harness, &Oracle) -> ScriptResult>;

pub struct Stream {
    pub scenario: Scenario,
    pub leaks: Option<LeakCounter>,
    pub subscribe_fns: Vec<Subscribe>,
    /// What else must hold once the subscriber has been released.
    pub final_check: Option<FinalCheck>,
}

/// What the fixture says of its streams.
#[derive(Clone, Debug)]
pub struct Profile {
    pub lengths: RangeInclusive<u64>,
    pub ending: Ending,
    pub can_fail: bool,
    pub can_stall: bool,
    pub counts_elements: bool,
    pub knows_elements: bool,
    pub sharing: Option<Sharing>,
    pub is_processor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Completes,
    Fails,
    Never,
    /// It keeps its own pace, and may fail when the subscriber falls behind.
    Hot,
}

/// What the clones of a publisher do with a subscriber each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Unicast,
    Multicast,
    FirstOnly,
}

/// A hot stream cannot be hurried, so the kit takes no more than this of one.
const HOT_LENGTH: u64 = 32;

impl Default for Profile {
    fn default() -> Self {
        Self {
            lengths: 0..=u64::MAX,
            ending: Ending::Completes,
            can_fail: false,
            can_stall: false,
            counts_elements: false,
            knows_elements: false,
            sharing: None,
            is_processor: false,
        }
    }
}

impl Profile {
    pub fn is_endless(&self) -> bool {
        matches!(self.ending, Ending::Never | Ending::Hot)
    }

    /// The length nearest to `wanted` that the fixture can make.
    pub fn nearest(&self, wanted: u64) -> u64 {
        let wanted = if self.ending == Ending::Hot { wanted.min(HOT_LENGTH) } else { wanted };
        wanted.clamp(*self.lengths.start(), *self.lengths.end())
    }
}
