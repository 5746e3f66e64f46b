use std::{
    cell::RefCell,
    collections::BTreeMap,
    fmt::{Debug, Write},
    sync::{LazyLock, Mutex},
};

use tracing::{Event, Level, Metadata, Subscriber, field::Field, span};

/// Each line, as `LEVEL [section] values`, and how often it came.
static LINES: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
/// The section of each span, whose id counts from 1.
static SECTIONS: Mutex<Vec<String>> = Mutex::new(Vec::new());

thread_local! {
    static ENTERED: RefCell<Vec<span::Id>> = RefCell::default();
}

/// What the whole process has logged, down to `DEBUG`, so each test looks for words of its own.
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
        LINES.lock().unwrap().iter().filter(|(line, _)| line.contains(words)).map(|it| it.1).sum()
    }
}

impl Subscriber for Log {
    fn event(&self, event: &Event<'_>) {
        let current = || ENTERED.with_borrow(|spans| spans.last().cloned());
        let span = if event.is_contextual() { current() } else { event.parent().cloned() };
        let section = span.map(|id| SECTIONS.lock().unwrap()[id.into_u64() as usize - 1].clone());
        let mut line = format!("{} [{}] ", event.metadata().level(), section.unwrap_or_default());
        event.record(&mut |_: &Field, value: &dyn Debug| write!(line, "{value:?} ").unwrap());
        *LINES.lock().unwrap().entry(line).or_default() += 1;
    }

    /// Endless streams log their elements at `TRACE`.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() <= Level::DEBUG
    }

    fn new_span(&self, span: &span::Attributes<'_>) -> span::Id {
        let mut section = String::new();
        span.record(&mut |_: &Field, value: &dyn Debug| write!(section, "{value:?}").unwrap());
        let mut sections = SECTIONS.lock().unwrap();
        sections.push(section.replace('"', ""));
        span::Id::from_u64(sections.len() as u64)
    }

    fn enter(&self, span: &span::Id) {
        ENTERED.with_borrow_mut(|spans| spans.push(span.clone()));
    }

    fn exit(&self, _: &span::Id) {
        ENTERED.with_borrow_mut(Vec::pop);
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
}
