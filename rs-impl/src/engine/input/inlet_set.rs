//! Any number of inputs, merged. A step looks only at those that have changed.

use std::{collections::VecDeque, mem, task::Waker};

use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{Context, Guards, Inlet, ReadySet, Scope};

const SHORT_STREAM: usize = 16;

pub struct InletSet<T> {
    streams: Streams,
    slots: Vec<Slot<T>>,
    /// Slots whose stream has ended, kept for the next.
    free: Vec<usize>,
    /// Slots with elements, in the order of their turns.
    line: VecDeque<usize>,
    /// How many elements the first in line has emitted in its turn.
    used: usize,
    /// Slots whose mailbox has changed.
    ready: ReadySet,
    /// How many streams have ended, and still have elements here.
    ended: usize,
    failure: Option<Error>,
}

/// What the inputs are, which decides how much is prefetched from each.
#[derive(Clone, Copy)]
pub enum Streams {
    /// Many are short, so each is asked for [`SHORT_STREAM`] elements at least.
    Inner,
    /// Each is read like the input of any stage.
    Lasting,
    /// Each has this prefetch, and one that fails only leaves.
    Independent(usize),
}

struct Slot<T> {
    inlet: Inlet<T>,
    waker: Waker,
    place: Place,
    has_ended: bool,
    guards: Option<Guards>,
}

#[derive(PartialEq)]
enum Place {
    Waiting,
    InLine,
    Free,
}

impl<T> InletSet<T> {
    pub fn of(streams: Streams) -> Self {
        let (slots, free, line, used, ready, ended, failure) = Default::default();
        Self { streams, slots, free, line, used, ready, ended, failure }
    }
}

impl<T: Send + 'static> InletSet<T> {
    /// The number of streams that are not yet drained.
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// The number of streams that have elements here.
    pub fn waiting(&self) -> usize {
        self.line.len()
    }

    /// The number of streams that have ended, and still have elements here.
    pub fn ended(&self) -> usize {
        self.ended
    }

    /// The first failure of any stream. The others are cancelled then, and only drain.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    pub fn get(&self, index: usize) -> &Inlet<T> {
        &self.slots[index].inlet
    }

    pub fn subscribe<S>(
        &mut self,
        scope: &Scope,
        cx: &mut Context<'_, S>,
        publisher: impl Publisher<Item = T>,
    ) {
        let least = least_of_an_inner_stream(cx.scope);
        let reopened = self.free.last().and_then(|&index| self.slots[index].inlet.reopen(least));
        let (index, feeder) = match reopened.and_then(|feeder| self.free.pop().zip(Some(feeder))) {
            Some(reopened) => reopened,
            None => {
                let (feeder, inlet) = Inlet::new();
                let index = self.seat(cx, inlet);
                self.pull(cx, index);
                (index, feeder)
            }
        };
        let slot = &mut self.slots[index];
        (slot.place, slot.guards) = (Place::Waiting, scope.get().guards.clone());
        if let Err(panic) = scope.subscribe(publisher, feeder) {
            slot.inlet.fail(scope.blame(panic));
        }
        self.visit(cx, index);
    }

    /// Adds inlets that are fed already. In an empty set, their indices are their places here.
    pub fn adopt<S>(&mut self, cx: &mut Context<'_, S>, inlets: Vec<Inlet<T>>) {
        let indices = Vec::from_iter(inlets.into_iter().map(|inlet| self.seat(cx, inlet)));
        indices.into_iter().for_each(|index| self.visit(cx, index));
    }

    /// Takes in what has arrived, and emits from each stream in turn.
    pub fn emit(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) {
        self.poll_ready_set(cx);
        self.emit_in_turns(cx, &[]);
    }

    pub fn poll_ready_set<S>(&mut self, cx: &mut Context<'_, S>) {
        self.ready.collect();
        while let Some(index) = self.ready.next() {
            self.visit(cx, index);
        }
    }

    /// One turn for each stream: of as many elements as its share, or else of those that it has.
    pub fn emit_in_turns(&mut self, cx: &mut Context<'_, impl Subscriber<T>>, shares: &[usize]) {
        for _ in 0..self.line.len() {
            let Some(&index) = self.line.front().filter(|_| cx.demand() > 0) else { return };
            let (share, inlet) = (shares.get(index), &mut self.slots[index].inlet);
            let waiting = inlet.len();
            match share {
                Some(share) => cx.emit(&mut inlet.take(share - self.used)),
                None => inlet.pass_on(cx),
            };
            self.used += waiting - inlet.len();
            self.visit(cx, index);
            let slot = &mut self.slots[index];
            if share.is_none_or(|&share| self.used == share) || slot.inlet.len() == 0 {
                (slot.place, self.used) = (Place::Waiting, 0);
                self.line.pop_front();
                self.classify(index);
            }
        }
    }

    /// Emits from one stream, out of turn.
    pub fn emit_from(&mut self, cx: &mut Context<'_, impl Subscriber<T>>, index: usize) {
        if !self.slots[index].inlet.pass_on(cx) {
            return;
        }
        self.visit(cx, index);
        if self.slots[index].inlet.len() == 0 {
            self.line.retain(|&other| other != index);
            (self.slots[index].place, self.used) = (Place::Waiting, 0);
            self.classify(index);
        }
    }

    /// Cancels every stream. Each ends with this result, behind the elements that have arrived.
    pub fn shut(&mut self, end: &Result<(), Error>) {
        for index in 0..self.slots.len() {
            self.slots[index].inlet.shut(end.clone());
            self.classify(index);
        }
    }

    fn seat<S>(&mut self, cx: &mut Context<'_, S>, mut inlet: Inlet<T>) -> usize {
        let free = self.free.pop();
        let waker = free
            .map_or_else(|| self.ready.add_slot(&cx.notifier()), |it| self.slots[it].waker.clone());
        inlet.connect(cx, waker.clone());
        let slot = Slot { inlet, waker, place: Place::Waiting, has_ended: false, guards: None };
        match free {
            Some(index) => self.slots[index] = slot,
            None => self.slots.push(slot),
        }
        free.unwrap_or(self.slots.len() - 1)
    }

    fn visit<S>(&mut self, cx: &mut Context<'_, S>, index: usize) {
        self.pull(cx, index);
        let inlet = &self.slots[index].inlet;
        let spreads = self.failure.is_none() && !matches!(self.streams, Streams::Independent(_));
        let failure = inlet.failure().filter(|_| spreads).cloned();
        self.classify(index);
        if let Some(error) = failure {
            self.failure = Some(error.clone());
            self.shut(&Err(error));
        }
    }

    fn pull<S>(&mut self, cx: &mut Context<'_, S>, index: usize) {
        let inlet = &mut self.slots[index].inlet;
        match self.streams {
            Streams::Inner => inlet.pull_at_least(cx, least_of_an_inner_stream(cx.scope)),
            Streams::Lasting => inlet.pull(cx),
            Streams::Independent(prefetch) => inlet.refill(prefetch),
        }
    }

    fn classify(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        if slot.place != Place::Free && slot.inlet.has_ended() {
            self.ended += usize::from(!mem::replace(&mut slot.has_ended, true));
        }
        if slot.place == Place::Waiting && slot.inlet.is_drained() {
            (slot.place, slot.has_ended, self.ended) = (Place::Free, false, self.ended - 1);
            let _released = slot.guards.take().map(|guards| mem::take(&mut *guards.lock()));
            self.free.push(index);
        } else if slot.place == Place::Waiting && slot.inlet.len() > 0 {
            slot.place = Place::InLine;
            self.line.push_back(index);
        }
    }
}

fn least_of_an_inner_stream(scope: &Scope) -> usize {
    scope.prefetch().min(SHORT_STREAM)
}
