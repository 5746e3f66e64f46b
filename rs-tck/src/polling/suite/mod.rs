//! What users tell the kit about each kind of subject.

mod async_read;
mod async_write;
mod channel;
mod collection;
mod future;
mod reading;
mod sink;
mod stream;

use std::sync::Arc;

pub use async_read::{AsyncBufReadTck, AsyncReadTck, BodyTck};
pub use async_write::AsyncWriteTck;
pub use channel::ChannelTck;
pub use collection::CollectionTck;
pub use future::FutureTck;
pub use sink::SinkTck;
pub use stream::StreamTck;

use crate::{
    harness::Check,
    polling::{
        self,
        case::{Case, replay},
    },
};

/// One way to look at a subject.
enum View {
    Read(polling::read::Subject),
    Write(polling::write::Subject),
    Channel(polling::channel::Subject),
    /// A pipe of bytes, of which only the races are checked as a channel's.
    Races(polling::channel::Subject),
    Collection(polling::collection::Subject),
}

impl View {
    fn checks(self) -> Vec<Check> {
        match self {
            Self::Read(it) => polling::read::all(&Arc::new(it)),
            Self::Write(it) => polling::write::all(&Arc::new(it)),
            Self::Channel(it) => polling::channel::all(&Arc::new(it)),
            Self::Races(it) => Arc::new(it).races(),
            Self::Collection(it) => polling::collection::all(&Arc::new(it)),
        }
    }

    /// A view as a channel comes after the subject's own.
    fn replay(mut views: Vec<Self>, case: Case) -> Check {
        let index = if polling::channel::is_for_a_channel(&case) { views.len() - 1 } else { 0 };
        match views.swap_remove(index) {
            Self::Read(it) => replay(&Arc::new(it), case),
            Self::Write(it) => replay(&Arc::new(it), case),
            Self::Channel(it) | Self::Races(it) => replay(&Arc::new(it), case),
            Self::Collection(it) => replay(&Arc::new(it), case),
        }
    }
}

/// The methods that these suites share. Each has a field `settings`, and a method `views`.
macro_rules! suite_methods {
    ($kind:literal) => {
        crate::settings::settings_methods!();

        /// Runs the checks. It blocks, and needs no runtime from the caller.
        ///
        /// # Panics
        ///
        /// If one of the kit's environment variables has a value that cannot be used.
        pub fn run(self) -> crate::Report {
            let settings = self.settings.clone();
            let checks = self.views().into_iter().flat_map(super::View::checks).collect();
            crate::harness::run_suite(crate::report::Suite::Polled($kind), &settings, checks)
        }

        /// Runs one schedule, as a failure's snippet does.
        pub fn replay(self, length: u64, steps: &[crate::PollStep]) -> crate::Report {
            let settings = self.settings.clone().for_replay();
            let case = crate::polling::case::Case::new(length, steps.iter().copied());
            let check = super::View::replay(self.views(), case);
            crate::harness::run_suite(crate::report::Suite::Polled($kind), &settings, vec![check])
        }
    };
}

macro_rules! debug_by_name {
    ($suite:ident $(<$($parameter:ident $(: $bound:ident)?),*>)?) => {
        impl$(<$($parameter $(: $bound)?),*>)? std::fmt::Debug for $suite$(<$($parameter),*>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let name = &self.settings.name;
                f.debug_struct(stringify!($suite)).field("name", name).finish_non_exhaustive()
            }
        }
    };
}

use {debug_by_name, suite_methods};
