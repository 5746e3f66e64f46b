//! Input for encoders.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Bytes that do not compress, and are the same in every run.
pub fn noise(length: usize) -> Vec<u8> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    (0..length).map(|index| hasher.hash_one(index) as u8).collect()
}
