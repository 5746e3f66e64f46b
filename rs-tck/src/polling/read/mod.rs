//! The checks of what is read: a stream, a future, a reader of bytes or a body.

mod checks;
mod driver;
mod hints;
mod in_order;
mod race;
mod resources;
mod subject;

pub use checks::all;
pub use in_order::InOrder;
pub use subject::{Claims, Inputs, Kind, Make, Output, Reader, Shape, Subject};
