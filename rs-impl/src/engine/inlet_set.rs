//! Any number of inputs, merged. A step looks only at those that have news.

use std::{collections::VecDeque, task::Waker};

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
    /// If the streams are independent, how far each is read ahead.
    own_window: Option<usize>,
}

struct Slot<T> {
    inlet: Inlet<T>,
    bell: Waker,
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
        Self { slots, free, line, news, failure, own_window: None }
    }
}

impl<T: Send + 'static> InletSet<T> {
    /// A set in which a stream that fails only leaves.
    pub fn independent(window: usize) -> Self {
        Self { own_window: Some(window), ..Self::default() }
    }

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
                let (feeder, inlet) = Inlet::new();
                (self.seat(cx, inlet), feeder)
            }
        };
        let window = self.window(cx);
        self.slots[index].place = Place::Waiting;
        self.slots[index].inlet.refill(window);

        if let Err(panic) = scope.subscribe(publisher, feeder) {
            self.slots[index].inlet.fail(scope.blame(panic));
        }
    }

    /// Adds an inlet that is fed already.
    pub fn adopt<S>(&mut self, cx: &mut Context<'_, S>, inlet: Inlet<T>) {
        let index = self.seat(cx, inlet);
        self.visit(index, self.window(cx));
    }

    fn seat<S>(&mut self, cx: &mut Context<'_, S>, mut inlet: Inlet<T>) -> usize {
        let free = self.free.pop();
        let bell =
            free.map_or_else(|| self.news.bell(cx.waker()), |it| self.slots[it].bell.clone());
        inlet.attach(cx.control, bell.clone());
        let slot = Slot { inlet, bell, place: Place::Waiting };
        match free {
            Some(index) => self.slots[index] = slot,
            None => self.slots.push(slot),
        }
        free.unwrap_or(self.slots.len() - 1)
    }

    fn window<S>(&self, cx: &Context<'_, S>) -> usize {
        self.own_window.unwrap_or(cx.scope.buffer())
    }

    /// Takes in the news, and emits from each stream in turn.
    pub fn emit(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) {
        let window = self.window(cx);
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
        let spreads = self.own_window.is_none() && self.failure.is_none();
        let failure = slot.inlet.failure().filter(|_| spreads).cloned();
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
                self.slots[index].inlet.shut(Err(error.clone()));
                self.visit(index, window);
            }
        }
    }
}
