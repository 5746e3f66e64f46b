use std::mem;

use rs_api::{Error, Subscriber};

use super::{FanIn, Inlets};
use crate::engine::{Context, Step};

#[derive(Clone, Default)]
pub struct Concat {
    /// The last input goes first.
    backwards: bool,
    /// The others follow only if the first has no element.
    only_if_empty: bool,
    has_emitted: bool,
}

impl Concat {
    pub const BACKWARDS: Self = Self { backwards: true, only_if_empty: false, has_emitted: false };
    pub const IF_EMPTY: Self = Self { backwards: false, only_if_empty: true, has_emitted: false };
}

impl<T: Send + 'static> FanIn<T> for Concat {
    type Item = T;
    type Inlets = Inlets<T>;

    fn step(
        &mut self,
        inlets: &mut Inlets<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        if mem::take(&mut self.backwards) {
            inlets.reverse();
        }
        // What has been round a loop needs a place until its turn comes.
        inlets.iter_mut().filter(|inlet| inlet.is_feedback()).for_each(|inlet| inlet.pull(cx));
        self.has_emitted |= inlets[0].relay(cx);
        if self.has_emitted && self.only_if_empty {
            inlets.truncate(1);
        }
        // A graceful shutdown has taken a loop's first element, so nothing will ever come round.
        if cx.is_draining()
            && !self.has_emitted
            && let [last] = &inlets[..]
            && last.len() == 0
            && !last.has_ended()
            && (last.is_feedback() || cx.scope().is_in_loop())
        {
            return Ok(Step::Complete);
        }
        if inlets.len() == 1 || !inlets[0].is_complete() {
            return Ok(inlets[0].outcome());
        }
        inlets.remove(0);
        Ok(Step::Again)
    }
}
