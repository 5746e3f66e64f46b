//! Bytes: the kit's inputs and outputs of them, and the subjects that read and write them.

mod body;
mod content;
mod duplex;
mod feed;
mod pipe;
pub mod read_with;
mod reader;
pub mod write_with;
mod writer;

use proptest::{sample::select, strategy::Strategy};

pub use body::{BodyFeed, BodyReader};
pub use content::{Coding, Received};
pub use duplex::Duplex;
pub use feed::{ByteFeed, ChunkFeed};
pub use pipe::BytePipe;
pub use reader::{ByteReader, Read};
pub use writer::{ByteWriter, Write};

use super::case::Case;
use crate::PollStep::{self, *};

/// Lengths, with the most that the kit's side moves at a time, and the sizes of the subject's calls.
const TRANSFERS: [(u64, usize, &[usize]); 11] = [
    (0, 1, &[8]),
    (1, 1, &[1]),
    (3, 2, &[0, 1]),
    (17, 1, &[4096]),
    (17, 4096, &[1]),
    (1_100, 7, &[3, 0, 64]),
    (1_100, 300, &[5, 700]),
    (20_000, 9_000, &[100]),
    (20_000, 100, &[70_000]),
    (100_000, 4096, &[8192]),
    (200_000, 150_000, &[1, 140_000]),
];

/// A case with these steps for each kind of transfer.
pub fn transfer_cases(steps: &[PollStep]) -> Vec<Case> {
    let case = |&(length, chunks, sizes): &(_, _, &[usize])| {
        let sizes = sizes.iter().copied().map(Transfer);
        Case::new(length, steps.iter().copied().chain(sizes).chain([Chunks(chunks)]))
    };
    TRANSFERS.iter().map(case).collect()
}

/// The sizes in a generated schedule.
pub fn sizes() -> impl Strategy<Value = usize> {
    select(&[0, 1, 2, 7, 64, 1_000, 8_192, 70_000][..])
}
