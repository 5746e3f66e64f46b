//! What the rows of several crates share.

use std::{sync::Arc, time::Duration};

use rs_tck::Element;

pub const TICK: Duration = Duration::from_millis(1);

/// The output of a future that gathers `n` elements.
pub fn all(n: u64) -> Vec<Element> {
    (0..n).map(Element::new).collect()
}

/// Makes a fan-in of a function of two inputs. It needs `inputs(2..=2)`.
pub fn of_two<T, U>(join: impl Fn(T, T) -> U) -> impl Fn(Vec<T>) -> U {
    move |mut inputs| join(inputs.remove(0), inputs.remove(0))
}

/// What a reader gives that takes 1,000 bytes.
pub fn first_1000(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(1000);
    bytes
}

/// What a reader gives that is chained to `b"tail"`.
pub fn with_tail(bytes: Vec<u8>) -> Vec<u8> {
    [&bytes[..], b"tail"].concat()
}

/// Both ends of a signal that is one shared value.
pub fn shared<T>(value: T) -> (Arc<T>, Arc<T>) {
    let value = Arc::new(value);
    (value.clone(), value)
}
