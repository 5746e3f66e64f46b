//! The processor suite: the other two suites, each on one half, and checks of what crosses over.

mod checks;
mod halves;
mod tck;

pub use tck::ProcessorTck;
