//! The bugs. Each has a program of its name in `bugs/`, which describes it.

/// A name, a crate, its bad release and its fixed release.
pub type Bug = (&'static str, &'static str, &'static str, &'static str);

pub const BUGS: &[Bug] = &[
    ("async-channel-busy-loop", "async-channel", "1.4.1", "1.4.2"),
    ("body-drops-trailers", "tower-http", "0.6.11", "0.7.1"),
    ("channel-dropped-receiver", "futures-channel", "0.3.3", "0.3.4"),
    ("delay-queue-clear", "tokio-util", "0.7.19", "0.7.20"),
    ("delay-queue-remove", "tokio-util", "0.7.11", "0.7.12"),
    ("encoder-holds-output", "async-compression", "0.4.39", "0.4.40"),
    ("encoder-repeats-on-retry", "async-compression", "0.4.57", "0.4.58"),
    ("encoder-short-flush", "async-compression", "0.4.20", "0.4.21"),
    ("flume-idle-polls", "flume", "0.10.13", "0.10.14"),
    ("flume-last-item", "flume", "0.10.14", "0.11.0"),
    ("flume-order", "flume", "0.10.10", "0.10.11"),
    ("join-all-leaks", "futures-buffered", "0.2.13", "0.2.14"),
    ("join-of-nothing", "futures-concurrency", "7.4.1", "7.4.2"),
    ("loole-send-done-early", "loole", "0.4.0", "0.4.1"),
    ("loole-sink-overwrites", "loole", "0.5.0", "0.5.1"),
    ("map-while-resumes", "tokio-stream", "0.1.18", "0.1.19"),
    ("merge-woken-in-poll", "futures-buffered", "0.2.10", "0.2.11"),
    ("piper-last-bytes", "piper", "0.2.4", "0.2.5"),
    ("race-never-ends", "futures-lite", "2.6.1", "2.7.0"),
    ("select-ends-early", "futures-util", "0.3.23", "0.3.24"),
    ("stream-reader-after-end", "tokio-util", "0.7.19", "0.7.20"),
    ("thingbuf-send-spins", "thingbuf", "0.1.5", "0.1.6"),
    ("timeout-size-hint", "tokio-stream", "0.1.6", "0.1.7"),
    ("try-filter-map-after-error", "futures-util", "0.3.7", "0.3.8"),
    ("unfold-close-after-error", "futures-util", "0.3.25", "0.3.26"),
    ("unicycle-leaks-inputs", "unicycle", "0.10.1", "0.10.2"),
];
