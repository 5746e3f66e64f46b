//! The threads on which the subject of one attempt may run, and what they are doing.
//!
//! The kit knows its own thread, the runtime's, and each thread that has called it. On Linux it
//! also reads their scheduling state, and finds the subject's unnamed threads before they call.

use std::{
    cell::Cell,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, Weak,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use super::lock;

/// How the name of each of the kit's threads starts.
pub const THREAD_NAME: &str = "rs-tck";

/// Lives as long as its thread, and holds the path of the thread's `stat` file if there is one.
struct Identity(Option<PathBuf>);

thread_local! {
    static IDENTITY: Arc<Identity> = {
        let task = fs::read_link("/proc/thread-self").ok();
        Arc::new(Identity(task.map(|task| Path::new("/proc").join(task).join("stat"))))
    };
    /// The attempt that this thread last registered with.
    static REGISTERED: Cell<Option<usize>> = const { Cell::new(None) };
}

pub struct Threads {
    attempt: usize,
    known: Mutex<Vec<Weak<Identity>>>,
    /// How many of the runtime's workers have no task to run.
    parked: AtomicUsize,
    /// How many times a worker has run out of tasks.
    parks: AtomicUsize,
}

/// What the operating system says of some threads.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Whether any is running, or waiting for a core.
    pub is_runnable: bool,
    pub cpu_time: Duration,
}

/// Whether the subject has a thread of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extra {
    None,
    /// A thread with a name of its own has started, which may as well be another test's.
    Possible,
    Own,
}

impl Default for Threads {
    fn default() -> Self {
        static ATTEMPTS: AtomicUsize = AtomicUsize::new(0);
        let (known, parked, parks) = Default::default();
        Self { attempt: ATTEMPTS.fetch_add(1, SeqCst), known, parked, parks }
    }
}

impl Threads {
    /// The name of the attempt's own threads. Linux keeps 15 bytes of it.
    pub fn name(&self) -> String {
        format!("{THREAD_NAME}-{}", self.attempt % 100_000_000)
    }

    /// Registers the current thread.
    pub fn register(&self) {
        if REGISTERED.replace(Some(self.attempt)) == Some(self.attempt) {
            return;
        }
        // A thread that is exiting has no identity left, and will run nothing more.
        if let Ok(identity) = IDENTITY.try_with(Arc::downgrade) {
            let mut known = lock(&self.known);
            known.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&identity));
            known.push(identity);
        }
    }

    pub fn on_park(&self) {
        self.parked.fetch_add(1, SeqCst);
        self.parks.fetch_add(1, SeqCst);
    }

    pub fn on_unpark(&self) {
        self.parked.fetch_sub(1, SeqCst);
    }

    pub fn parked(&self) -> usize {
        self.parked.load(SeqCst)
    }

    pub fn parks(&self) -> usize {
        self.parks.load(SeqCst)
    }

    /// Whether one of the runtime's `workers` is asleep in the middle of a task.
    pub fn has_a_blocked_task(&self, workers: usize) -> bool {
        self.parked() < workers && self.usage().is_some_and(|usage| !usage.is_runnable)
    }

    /// Whether there are more than the `expected` threads. Call it on the attempt's first thread.
    pub fn beyond(&self, expected: usize) -> Extra {
        // A Linux thread inherits the name of the one that spawns it, unless it is given one.
        let (name, newer) = (self.name(), names_from_this_thread_on());
        let named = newer.iter().filter(|other| **other == name).count();
        let known = lock(&self.known).iter().filter(|it| it.strong_count() > 0).count();
        if named.max(known) > expected {
            Extra::Own
        } else if newer.iter().any(|other| !other.starts_with(THREAD_NAME)) {
            Extra::Possible
        } else {
            Extra::None
        }
    }

    /// The usage of all but the current thread. `None` if the operating system does not tell.
    pub fn usage(&self) -> Option<Usage> {
        let this = IDENTITY.with(Arc::clone);
        this.0.as_ref()?;
        let known: Vec<_> = lock(&self.known).iter().filter_map(Weak::upgrade).collect();
        let others = known.iter().filter(|other| !Arc::ptr_eq(other, &this));
        let usages = others.filter_map(|other| read_usage(other.0.as_ref()?));
        Some(usages.fold(Usage::default(), |sum, usage| Usage {
            is_runnable: sum.is_runnable || usage.is_runnable,
            cpu_time: sum.cpu_time + usage.cpu_time,
        }))
    }
}

/// The names of this thread and of those that started after it. Empty except on Linux.
fn names_from_this_thread_on() -> Vec<String> {
    let id = |task: &Path| task.file_name()?.to_str()?.parse::<u64>().ok();
    let this = fs::read_link("/proc/thread-self").ok().and_then(|task| id(&task));
    let tasks = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    // Linux lists them in the order of their start, whereas their ids wrap.
    let newer = tasks.map(|task| task.path()).skip_while(|task| id(task) != this);
    let name = |task: PathBuf| fs::read_to_string(task.join("comm")).ok();
    newer.filter_map(name).map(|name| name.trim_end().to_owned()).collect()
}

/// After the name in brackets, field 0 is the state, and fields 11 and 12 count 10 ms of CPU time.
fn read_usage(stat: &Path) -> Option<Usage> {
    let stat = fs::read_to_string(stat).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    let is_runnable = matches!(fields.next()?, "R" | "D");
    let ticks: Option<u64> = fields.skip(10).take(2).map(|it| it.parse::<u64>().ok()).sum();
    Some(Usage { is_runnable, cpu_time: Duration::from_millis(10 * ticks?) })
}
