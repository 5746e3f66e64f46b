//! Stages that are written like an iterator adaptor.

use std::mem;

use rs_api::{Error, Subscriber};

use crate::engine::{Context, Directive, Inlet, Logic, Scope, Step, guarded};

/// A stage that waits for nothing but its input. It reads ahead only while there is demand.
pub trait Adaptor<I>: Send + 'static {
    type Item: Send + 'static;
    type State: Default + Send + 'static;

    /// The next output. `None` asks for more input, or ends the stream if the input is drained.
    ///
    /// An error or a panic cancels upstream and fails the stream, unless it is supervised.
    fn next(
        &mut self,
        state: &mut Self::State,
        input: &mut Inlet<I>,
    ) -> Result<Option<Self::Item>, Error>;

    /// Whether it can go on after a failed call of `next`. A restart makes a fresh state.
    const SUPERVISED: bool = false;
}

/// An [`Adaptor`] as a [`Logic`].
#[derive(Clone)]
pub struct Adapted<A>(pub A);

impl<A> Adapted<A> {
    /// Like `next`, but a failure goes into the input, and `failed` is set.
    #[inline(always)]
    fn advance<I: Send + 'static>(
        &mut self,
        (state, failed): (&mut A::State, &mut bool),
        input: &mut Inlet<I>,
        scope: &Scope,
    ) -> Option<A::Item>
    where
        A: Adaptor<I>,
    {
        while !*failed {
            let error = match guarded(|| self.0.next(state, input)) {
                Ok(Ok(output)) => return output,
                Ok(Err(error)) | Err(error) => error,
            };
            match if A::SUPERVISED { scope.supervise(error) } else { Err(error) } {
                Ok(Directive::Restart) => *state = A::State::default(),
                Ok(_) => {}
                Err(error) => {
                    input.fail(scope.blame(error));
                    *failed = true;
                }
            }
        }
        None
    }
}

impl<I: Send + 'static, A: Adaptor<I>> Logic<I> for Adapted<A> {
    type Item = A::Item;
    /// The output that is next, which shows whether an end must wait for demand.
    type State = (A::State, Option<A::Item>, bool);

    #[inline]
    fn step(
        &mut self,
        (state, upcoming, failed): &mut Self::State,
        input: &mut Inlet<I>,
        cx: &mut Context<'_, impl Subscriber<A::Item>>,
    ) -> Result<Step, Error> {
        let (scope, wanted) = (cx.scope(), cx.demand() > 0);
        if wanted {
            input.pull(cx)
        } else {
            input.pull_up_to(cx, 0)
        }
        if upcoming.is_none() && (wanted || input.has_ended()) {
            *upcoming = self.advance((state, failed), input, scope);
            if upcoming.is_none() {
                return Ok(input.outcome());
            }
        }
        // Moved out for the loop, so that the compiler can keep them in registers.
        let (mut moved, mut has_failed) = (mem::take(state), *failed);
        cx.emit_held_then(upcoming, || self.advance((&mut moved, &mut has_failed), input, scope));
        (*state, *failed) = (moved, has_failed);
        Ok(Step::Wait)
    }
}
