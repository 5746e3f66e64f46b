//! A cached file, read as one `String` for each line.

use std::{
    fs,
    hint::black_box,
    io::{self, BufRead},
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use rs_impl::prelude::*;
use tempfile::{NamedTempFile, TempPath};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{
    element::mix,
    sides::{Role, Side},
    work::{LONG, Work},
};

/// The size of our chunks. The peers' default is 8 KiB, which is slower.
const BUFFER: usize = 64 * 1024;

pub fn singles() -> Vec<Work> {
    // Written in the round that warms up, and removed with the work.
    let file = Arc::new(OnceLock::new());
    let path = move |lines| file.get_or_init(|| write_file(lines)).to_path_buf();
    let [a, b, c, d] = [(); 4].map(|()| path.clone());
    let sides = vec![
        Side::ours(move |n| ours(a(n))),
        Side::peer("tokio lines, 8 KiB", move |n| with_tokio(b(n), 8 * 1024)),
        Side::peer("tokio lines, 64 KiB", move |n| with_tokio(c(n), BUFFER)),
        Side::blocking("std lines, blocking", Role::Reference, move |n| with_std(d(n))),
    ];
    vec![Work::single("a file's lines", "String", LONG, sides)]
}

/// Lines of 20 to 100 bytes.
fn write_file(lines: u64) -> TempPath {
    let line = |n: u64| format!("{n:>0$}\n", 20 + (n * n % 81) as usize);
    let path = NamedTempFile::new().unwrap().into_temp_path();
    fs::write(&path, (0..lines).map(line).collect::<String>()).unwrap();
    path
}

/// `black_box` keeps the compiler from leaving the allocation out.
fn mix_line(sum: u64, line: String) -> u64 {
    mix(sum, black_box(&line).len() as u64)
}

async fn ours(path: PathBuf) -> u64 {
    Source::file(path).lines().run_fold(0, mix_line).await.unwrap()
}

async fn with_tokio(path: PathBuf, buffer: usize) -> u64 {
    let file = tokio::fs::File::open(path).await.unwrap();
    let (mut lines, mut sum) = (BufReader::with_capacity(buffer, file).lines(), 0);
    while let Some(line) = lines.next_line().await.unwrap() {
        sum = mix_line(sum, line);
    }
    sum
}

fn with_std(path: PathBuf) -> u64 {
    let reader = io::BufReader::with_capacity(BUFFER, fs::File::open(path).unwrap());
    reader.lines().map(Result::unwrap).fold(0, mix_line)
}
