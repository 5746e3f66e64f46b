//! A complete publisher and subscriber, and the mistake that most first attempts make.
//!
//! They use this crate alone. The project's tests run all three through the kit: the first two
//! pass, and the third fails. Numbers in the comments are [rules](crate::spec).
//!
//! # A publisher
//!
//! The subscriber itself is the permission to signal. It rests under the lock while there is no
//! demand. A call that finds it there takes it out, lets go of the lock and delivers. A call that
//! does not find it only leaves its change for the one that has it.
//!
//! ```
#![doc = include_str!("../samples/count.rs")]
//! ```
//!
//! # A subscriber
//!
//! ```
#![doc = include_str!("../samples/sum.rs")]
//! # mod count {
//! #     include!(concat!(env!("CARGO_MANIFEST_DIR"), "/samples/count.rs"));
//! # }
//! # use {count::Count, rs_api::Publisher};
//!
//! let (sum, wait) = Sum::new();
//! Count(101).subscribe(sum);
//! assert_eq!(wait().unwrap(), 5050);
//! ```
//!
//! # The tempting wrong publisher
//!
//! One lock around everything compiles, and works with a subscriber that requests from outside.
//! It deadlocks with the one above, which requests from inside a signal, as rule 3.2 allows.
//!
//! ```
#![doc = include_str!("../samples/locked.rs")]
//! ```
