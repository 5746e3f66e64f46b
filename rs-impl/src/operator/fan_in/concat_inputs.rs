//! The junction of `Graph::concat`, whose inputs are all subscribed to from the start.

use std::{collections::VecDeque, mem};

use rs_api::{Error, Subscriber};

use crate::engine::{Context, Inlet, Stage, Step};

pub struct ConcatInputs<T> {
    inlets: VecDeque<Inlet<T>>,
    has_started: bool,
}

impl<T> ConcatInputs<T> {
    pub fn new(inlets: Vec<Inlet<T>>) -> Self {
        Self { inlets: inlets.into(), has_started: false }
    }
}

impl<T: Send + 'static> Stage for ConcatInputs<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let Self { inlets, has_started } = self;
        if !mem::replace(has_started, true) {
            // What has been round a loop needs a place until its turn comes.
            inlets.iter_mut().filter(|inlet| inlet.is_feedback()).for_each(|inlet| inlet.pull(cx));
        }
        let (is_last, current) = (inlets.len() == 1, &mut inlets[0]);
        if current.is_feedback() {
            current.pull(cx);
        }
        current.relay(cx);
        if is_last || !current.is_complete() {
            return Ok(current.outcome());
        }
        inlets.pop_front();
        Ok(Step::Again)
    }
}
