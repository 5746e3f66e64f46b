use rs_api::{Error, Publisher, Subscriber};

use super::{FanIn, FlatMapMerge, Inlets};
use crate::{
    Operators, Source,
    blueprint::Then,
    engine::{Context, Inlet, Staged, Step},
    picture::Label,
    source::{FromIter, iterating},
};

impl<T: Send + 'static> Source<T> {
    /// [Merges](crate::CombineOps::merge) any number of streams. With none, it completes at once.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let all = Source::merge_all([1, 2, 3].map(Source::single));
    /// assert_eq!(all.run_fold(0, |sum, x| sum + x).await?, 6);
    /// # Ok(()) }
    /// ```
    #[doc(alias("mergeAll", "select_all", "combine"))]
    pub fn merge_all<P>(
        streams: impl IntoIterator<Item = P>,
    ) -> Source<T, Then<FromIter<Vec<P>>, Staged<FlatMapMerge<fn(P) -> P>>>>
    where
        P: Publisher<Item = T> + Send + 'static,
    {
        let merge = FlatMapMerge::of_sources(std::convert::identity as _);
        iterating(Label::UNSEEN, Vec::from_iter(streams)).then("merge_all", Staged(merge))
    }
}

#[derive(Clone)]
pub struct Merge {
    order: Order,
    turn: usize,
    /// How many elements the input whose turn it is has emitted in that turn.
    used: usize,
}

/// Which input goes next, of those that have elements.
#[derive(Clone)]
pub enum Order {
    /// Each in turn emits what it has.
    Fair,
    /// The first, and otherwise as `Fair`.
    FirstPreferred,
    /// Each in turn emits so many.
    Shares(Vec<usize>),
}

impl Merge {
    pub fn new(order: Order) -> Self {
        Self { order, turn: 0, used: 0 }
    }

    fn emit<T: Send + 'static>(
        &mut self,
        inlets: &mut Inlets<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) {
        let has_elements = |inlet: &Inlet<T>| inlet.len() > 0;
        // A loop that took in new elements while it is crowded would fill up and stall.
        if let Some(crowded) = inlets.first_from(0, Inlet::is_crowded) {
            inlets[crowded].emit(cx);
            return;
        }
        match &self.order {
            Order::FirstPreferred if has_elements(&inlets[0]) => _ = inlets[0].emit(cx),
            Order::Fair | Order::FirstPreferred => {
                while let Some(index) = inlets.first_from(self.turn, has_elements)
                    && inlets[index].emit(cx)
                {
                    self.turn = index + 1;
                }
            }
            Order::Shares(shares) => {
                // One that runs dry during this step may have more after a pull, and keeps its turn.
                let ready = Vec::from_iter(inlets.iter().map(has_elements));
                cx.emit_each(|| {
                    if self.used >= shares[self.turn] || !ready[self.turn] {
                        let mut others = (self.turn + 1..ready.len()).chain(0..=self.turn);
                        (self.turn, self.used) = (others.find(|&index| ready[index])?, 0);
                    }
                    inlets[self.turn].next().inspect(|_| self.used += 1)
                });
            }
        }
    }
}

impl<T: Send + 'static> FanIn<T> for Merge {
    type Item = T;
    type Inlets = Inlets<T>;

    fn step(
        &mut self,
        inlets: &mut Inlets<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        inlets.pull(cx);
        if let Some(error) = inlets.iter().find_map(Inlet::failure).cloned() {
            inlets.iter_mut().for_each(|inlet| inlet.shut(Err(error.clone())));
        } else if cx.is_draining() && inlets.iter().all(|it| it.is_feedback() || it.is_drained()) {
            // A loop has no source that a graceful shutdown could complete.
            inlets.iter_mut().for_each(|inlet| inlet.shut(Ok(())));
        }
        self.emit(inlets, cx);
        Ok(match inlets.iter().all(Inlet::is_drained) {
            true => {
                inlets.iter().find_map(Inlet::failure).cloned().map_or(Step::Complete, Step::Fail)
            }
            false => inlets.wait(),
        })
    }
}
