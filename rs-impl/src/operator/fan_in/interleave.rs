use rs_api::{Error, Subscriber};

use super::{FanIn, Inlets};
use crate::{
    blueprint::at_least_one,
    engine::{Context, Inlet, Step},
};

#[derive(Clone)]
pub struct Interleave {
    segment: usize,
    turn: usize,
    /// How much of the turn is used.
    used: usize,
}

impl Interleave {
    #[track_caller]
    pub fn new(segment: usize) -> Self {
        Self { segment: at_least_one("interleave", "segment", segment), turn: 0, used: 0 }
    }

    /// Passes the turn on, if it is over and another input is left.
    fn advance<T: Send + 'static>(&mut self, inlets: &Inlets<T>) {
        let mut in_turn = (self.turn + 1..inlets.len()).chain(0..=self.turn);
        if (self.used >= self.segment || inlets[self.turn].is_complete())
            && let Some(next) = in_turn.find(|&index| !inlets[index].is_complete())
        {
            (self.turn, self.used) = (next, 0);
        }
    }
}

impl<T: Send + 'static> FanIn<T> for Interleave {
    type Item = T;
    type Inlets = Inlets<T>;

    fn step(
        &mut self,
        inlets: &mut Inlets<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        inlets.iter_mut().for_each(|inlet| inlet.pull(cx));
        self.advance(inlets);
        cx.emit_each(|| {
            let item = inlets[self.turn].next()?;
            self.used += 1;
            self.advance(inlets);
            Some(item)
        });
        let wait = || inlets.iter().map(Inlet::wait).fold(Step::Wait, Step::or);
        Ok(inlets[self.turn].end().cloned().map_or_else(wait, Step::from))
    }
}
