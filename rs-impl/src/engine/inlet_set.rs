//! Any number of inputs, merged. A step looks only at those that have news.

use std::collections::VecDeque;

use rs_api::{Error, Publisher, Subscriber};

use super::{Context, Inlet, Scope, news::News};

pub struct InletSet<T> {
    slots: Vec<Slot<T>>,
    /// Slots whose stream has ended, kept for the next.
    free: Vec<usize>,
    /// Slots with elements, in the order of their turns.
    line: VecDeque<usize>,
    /// Slots whose mailbox has changed.
    news: News,
    failure: Option<Error>,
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

impl<T> Default for InletSet<T> {
    fn default() -> Self {
        let (slots, free, line, news, failure) = Default::default();
        Self { slots, free, line, news, failure }
    }
}

impl<T: Send + 'static> InletSet<T> {
    /// The number of streams that are not yet drained.
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// The first failure of any stream. The others are cancelled then, and only drain.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    pub fn subscribe<S>(
        &mut self,
        scope: &Scope,
        cx: &mut Context<'_, S>,
        publisher: impl Publisher<Item = T>,
    ) {
        let (index, feeder) = match self.free.pop() {
            Some(index) => (index, self.slots[index].inlet.reopen()),
            None => {
                let index = self.slots.len();
                let (feeder, mut inlet) = Inlet::new();
                inlet.attach(cx.control, self.news.bell(cx.waker()));
                self.slots.push(Slot { inlet, place: Place::Free });
                (index, feeder)
            }
        };
        self.slots[index].place = Place::Waiting;
        self.slots[index].inlet.refill(cx.scope.buffer());

        if let Err(panic) = scope.subscribe(publisher, feeder) {
            self.slots[index].inlet.fail(scope.blame(panic));
        }
    }

    /// Takes in the news, and emits from each stream in turn.
    pub fn emit(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) {
        let window = cx.scope.buffer();
        self.news.collect();
        while let Some(index) = self.news.next() {
            self.visit(index, window);
        }

        for _ in 0..self.line.len() {
            if cx.demand() == 0 {
                return;
            }
            let Some(index) = self.line.pop_front() else { return };
            self.slots[index].inlet.emit(cx);
            self.slots[index].place = Place::Waiting;
            self.visit(index, window);
        }
    }

    fn visit(&mut self, index: usize, window: usize) {
        let slot = &mut self.slots[index];
        slot.inlet.refill(window);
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
                self.visit(index, window);
            }
        }
    }
}
