//! The checks of what is written to: a sink, or a writer of bytes.

mod checks;
mod driver;
mod far_end;
mod pipe;
mod race;
mod sink;
mod subject;

pub use checks::all;
pub use pipe::{Pipe, PipeReader};
pub use sink::Converting;
pub use subject::{Call, Outputs, Subject, Writer};
