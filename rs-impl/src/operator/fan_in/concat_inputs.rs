//! The junction of `Graph::concat`, whose inputs are all subscribed to from the start.

use std::{collections::VecDeque, mem};

use rs_api::{Error, Subscriber};

use crate::engine::{Context, Inlet, Stage, Step};

pub struct ConcatInputs<T> {
    inlets: VecDeque<Inlet<T>>,
    has_started: bool,
    has_emitted: bool,
}

impl<T> ConcatInputs<T> {
    pub fn new(inlets: Vec<Inlet<T>>) -> Self {
        Self { inlets: inlets.into(), has_started: false, has_emitted: false }
    }
}

impl<T: Send + 'static> Stage for ConcatInputs<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let Self { inlets, has_started, has_emitted } = self;
        if !mem::replace(has_started, true) {
            // What has been round a loop needs a place until its turn comes.
            inlets.iter_mut().filter(|inlet| inlet.is_feedback()).for_each(|inlet| inlet.pull(cx));
        }
        let (is_last, current) = (inlets.len() == 1, &mut inlets[0]);
        if current.is_feedback() {
            current.pull(cx);
        }
        *has_emitted |= current.relay(cx);
        // A graceful shutdown has taken a loop's first element, so nothing will ever come round.
        let is_stuck =
            is_last && current.is_feedback() && current.len() == 0 && !current.has_ended();
        if is_stuck && cx.is_draining() && !*has_emitted {
            return Ok(Step::Complete);
        }
        if is_last || !current.is_complete() {
            return Ok(current.outcome());
        }
        inlets.pop_front();
        Ok(Step::Again)
    }
}
