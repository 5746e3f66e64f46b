//! The rules, and what the kit knows about each.

mod catalogue;

use std::fmt;

pub use catalogue::Rule;

/// How a rule is settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The kit has checks for it.
    Test,
    /// A breach does not compile.
    Types,
    /// The traits give no way to break it.
    Construction,
    /// It grants something, and the other side is tested against that.
    Permission,
    /// The kit measures and reports, and never fails.
    Advice,
}

/// One of the two ends of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Party {
    Publisher,
    Subscriber,
}

struct Entry {
    number: &'static str,
    method: Method,
    asks: &'static str,
    usual_cause: &'static str,
}

impl Rule {
    /// Its number in the specification, such as `"3.17"` or `"R2"`. `Display` prints the same.
    pub fn number(self) -> &'static str {
        self.entry().number
    }

    /// How it is settled.
    pub fn method(self) -> Method {
        self.entry().method
    }

    /// What it asks, in one line. [`rs_api::spec`] has the full text.
    pub fn asks(self) -> &'static str {
        self.entry().asks
    }

    /// The mistake that most often breaks it. `None` for a rule that cannot be broken.
    pub fn usual_cause(self) -> Option<&'static str> {
        Some(self.entry().usual_cause).filter(|cause| !cause.is_empty())
    }

    /// Whether the suite for `party` has checks of it.
    pub(crate) fn binds(self, party: Party) -> bool {
        match self {
            Self::SignalsReturn | Self::NoSilentDrop | Self::Batches | Self::ExactlyOnce => true,
            Self::SubscribeOnce => party == Party::Publisher,
            _ => self.number().starts_with('2') == (party == Party::Subscriber),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.number())
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Test => "test",
            Self::Types => "types",
            Self::Construction => "construction",
            Self::Permission => "permission",
            Self::Advice => "advice",
        })
    }
}
