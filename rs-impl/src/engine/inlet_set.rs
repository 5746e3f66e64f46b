//! Any number of inputs, merged. A step looks only at those that have news.

use std::{
    collections::VecDeque,
    mem,
    sync::Arc,
    task::{Wake, Waker},
};

use rs_api::{Error, Publisher, Subscriber};
use tokio::runtime::Handle;

use super::{Context, Inlet, READ_AHEAD, guarded, sync::Mutex};

pub struct InletSet<T> {
    slots: Vec<Slot<T>>,
    /// Slots whose stream has ended, kept for the next.
    free: Vec<usize>,
    /// Slots with elements, in the order of their turns.
    line: VecDeque<usize>,
    /// Slots whose mailbox has changed.
    news: Arc<Mutex<Vec<usize>>>,
    /// Swapped with `news`, to read it with no lock held.
    read: Vec<usize>,
    failure: Option<Error>,
    /// Where the stream was started. A thread outside it may be the one that subscribes.
    runtime: Option<Handle>,
}

struct Slot<T> {
    inlet: Inlet<T>,
    place: Place,
}

#[derive(PartialEq)]
enum Place {
    Waiting,
    InLine,
    Free,
}

impl<T: Send + 'static> InletSet<T> {
    pub fn new() -> Self {
        Self {
            slots: Vec::new(),
            free: Vec::new(),
            line: VecDeque::new(),
            news: Arc::default(),
            read: Vec::new(),
            failure: None,
            runtime: Handle::try_current().ok(),
        }
    }

    /// The number of streams that are not yet drained.
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// The first failure of any stream. The others are cancelled then, and only drain.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    pub fn subscribe<S>(&mut self, cx: &mut Context<'_, S>, publisher: impl Publisher<Item = T>) {
        let (index, feeder) = match self.free.pop() {
            Some(index) => (index, self.slots[index].inlet.reopen()),
            None => {
                let index = self.slots.len();
                let (feeder, mut inlet) = Inlet::new();
                let bell = Bell { index, news: self.news.clone(), stage: cx.waker().clone() };
                inlet.attach(cx.control, Arc::new(bell).into());
                self.slots.push(Slot { inlet, place: Place::Free });
                (index, feeder)
            }
        };
        self.slots[index].place = Place::Waiting;
        self.slots[index].inlet.refill(READ_AHEAD);
        let _inside = self.runtime.as_ref().map(Handle::enter);
        if let Err(panic) = guarded(|| publisher.subscribe(feeder)) {
            self.slots[index].inlet.fail(panic);
        }
    }

    /// Takes in the news, and emits from each stream in turn.
    pub fn emit(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) {
        let mut read = mem::take(&mut self.read);
        mem::swap(&mut read, &mut self.news.lock());
        read.drain(..).for_each(|index| self.visit(index));
        self.read = read;

        for _ in 0..self.line.len() {
            if cx.demand() == 0 {
                return;
            }
            let Some(index) = self.line.pop_front() else { return };
            self.slots[index].inlet.emit(cx);
            self.slots[index].place = Place::Waiting;
            self.visit(index);
        }
    }

    fn visit(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        slot.inlet.refill(READ_AHEAD);
        let failure = slot.inlet.failure().filter(|_| self.failure.is_none()).cloned();
        if slot.place == Place::Waiting && slot.inlet.is_drained() {
            slot.place = Place::Free;
            self.free.push(index);
        } else if slot.place == Place::Waiting && slot.inlet.len() > 0 {
            slot.place = Place::InLine;
            self.line.push_back(index);
        }
        if let Some(error) = failure {
            self.failure = Some(error.clone());
            for index in 0..self.slots.len() {
                self.slots[index].inlet.stop(error.clone());
                self.visit(index);
            }
        }
    }
}

/// Wakes the stage, and tells it which slot to look at.
struct Bell {
    index: usize,
    news: Arc<Mutex<Vec<usize>>>,
    stage: Waker,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.news.lock().push(self.index);
        self.stage.wake_by_ref();
    }
}
