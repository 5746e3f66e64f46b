//! The checks of a whole channel: all its senders and receivers, each as a task of its own.

mod checks;
mod driver;
mod ledger;
mod party;
mod race;
mod sender;
mod settle;
mod subject;

pub use checks::{all, is_for_a_channel};
pub use sender::{Calls, Seed, Sender, ToSeed};
pub use subject::{Claims, Subject};
