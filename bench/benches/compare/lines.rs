//! A cached file, read as one `String` for each line.

use std::{
    fs,
    hint::black_box,
    io::{self, BufRead},
    path::PathBuf,
    rc::Rc,
    sync::LazyLock,
};

use rs_impl::prelude::*;
use tempfile::{NamedTempFile, TempPath};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{
    mix, on_tokio,
    row::{Row, Side},
};

const LINES: u64 = 1_000_000;
/// The size of our chunks. The peers' default is 8 KiB, which is slower.
const BUFFER: usize = 64 * 1024;

pub fn rows() -> Vec<Row> {
    // Written in the round that warms up, and removed with the row.
    let file = Rc::new(LazyLock::new(write_file));
    let reading = |read: fn(PathBuf) -> u64| {
        let file = file.clone();
        move |_| read(file.to_path_buf())
    };
    let sides = vec![
        Side::ours(reading(|path| on_tokio(ours(path)))),
        Side::peer("tokio lines, 8 KiB", reading(|path| on_tokio(with_tokio(path, 8 * 1024)))),
        Side::peer("tokio lines, 64 KiB", reading(|path| on_tokio(with_tokio(path, BUFFER)))),
        Side::reference("std lines, blocking", reading(with_std)),
    ];
    vec![Row { name: "file lines", elements: LINES, target: Some(2.0), sides }]
}

/// Lines of 20 to 100 bytes.
fn write_file() -> TempPath {
    let line = |n: u64| format!("{n:>0$}\n", 20 + (n * n % 81) as usize);
    let path = NamedTempFile::new().unwrap().into_temp_path();
    fs::write(&path, (0..LINES).map(line).collect::<String>()).unwrap();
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
