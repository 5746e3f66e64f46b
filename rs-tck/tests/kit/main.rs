//! The kit's own tests, in one binary.

mod gallery;
mod trial;
