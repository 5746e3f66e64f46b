//! The publisher suite. A check is a list of [`Step`]s, played by a [`Spy`] and a [`Player`].

pub mod checks;
mod expectation;
mod play;
mod spy;
mod stack;
mod step;
mod subject;
mod tap;
mod tck;

pub use expectation::{Expectation, expectation, way_in};
pub use play::{Player, fitted, play, play_with};
pub use spy::{Mismatch, Spy};
pub use step::{Case, Moment, Step};
pub use subject::{Ending, Profile, Sharing, Stream, Subject, Subscribe};
pub use tap::{CancelCause, Tap};
pub use tck::PublisherTck;
