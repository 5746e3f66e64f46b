//! What the kit knows of a channel.

use super::Seed;
use crate::polling::items::Items;

pub type Ends = (Vec<Seed>, Vec<Box<dyn Items>>);

pub struct Subject {
    /// Makes one with so many senders and receivers.
    pub make: Box<dyn Fn(usize, usize) -> Ends + Send + Sync>,
    pub claims: Claims,
}

impl Subject {
    /// One sender and one receiver.
    pub fn pair(
        make: impl Fn() -> (Seed, Box<dyn Items>) + Send + Sync + 'static,
        claims: Claims,
    ) -> Self {
        let make = Box::new(move |_, _| {
            let (sender, receiver) = make();
            (vec![sender], vec![receiver])
        });
        Self { make, claims }
    }
}

#[derive(Clone)]
pub struct Claims {
    pub senders: usize,
    pub receivers: usize,
    /// The most elements that are ever sent into it.
    pub max_len: u64,
    /// Each receiver gets each element.
    pub is_broadcast: bool,
    pub is_unordered: bool,
    /// A send cannot leave a part of its element behind, so it may be dropped.
    pub is_atomic: bool,
    pub can_close: bool,
    /// It carries signals, one at a time, and has no end.
    pub is_signal: bool,
    /// Its user has described only a stream. So the receiver may hold elements back until more
    /// come, and a send may panic once the receiver has gone.
    pub is_lenient: bool,
}

impl Claims {
    /// How many of an end that can be cloned the checks use.
    pub const MANY: usize = 3;
}

impl Default for Claims {
    fn default() -> Self {
        Self {
            senders: 1,
            receivers: 1,
            max_len: u64::MAX,
            is_broadcast: false,
            is_unordered: false,
            is_atomic: true,
            can_close: false,
            is_signal: false,
            is_lenient: false,
        }
    }
}
