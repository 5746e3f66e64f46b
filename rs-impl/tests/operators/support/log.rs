use std::{
    fmt::{Debug, Write},
    sync::{LazyLock, Mutex},
};

use tracing::{Event, Metadata, Subscriber, field::Field, span};

static LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// What the whole process has logged, so each test looks for words of its own.
///
/// A subscriber for one thread would miss events: `tracing` caches, for all threads, whether the
/// first thread to reach a line was listening.
pub struct Log(());

impl Log {
    pub fn start() -> &'static Self {
        static LOG: LazyLock<Log> = LazyLock::new(|| {
            tracing::subscriber::set_global_default(Log(())).unwrap();
            Log(())
        });
        &LOG
    }

    pub fn mentions(&self, words: &str) -> usize {
        LINES.lock().unwrap().iter().filter(|line| line.contains(words)).count()
    }
}

impl Subscriber for Log {
    fn event(&self, event: &Event<'_>) {
        let mut line = String::new();
        event.record(&mut |_: &Field, value: &dyn Debug| write!(line, "{value:?} ").unwrap());
        LINES.lock().unwrap().push(line);
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event()
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
