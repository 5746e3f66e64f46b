use rs_api::{Error, Publisher, Subscriber};

use super::Other;
use crate::engine::{Context, Inlet, Logic, Step};

#[derive(Clone)]
pub struct Interleave<P> {
    pub other: Other<P>,
    pub segment: usize,
}

impl<P: Publisher + Send + 'static> Logic<P::Item> for Interleave<P> {
    type Item = P::Item;
    /// The other stream, whose turn it is, and how much of that turn is used.
    type State = (Option<Inlet<P::Item>>, usize, usize);

    fn step(
        &mut self,
        (other, turn, used): &mut Self::State,
        input: &mut Inlet<P::Item>,
        cx: &mut Context<'_, impl Subscriber<P::Item>>,
    ) -> Result<Step, Error> {
        let mut inlets = [input, self.other.inlet(other, cx)];
        inlets.iter_mut().for_each(|inlet| inlet.pull(cx));
        let mut next_up = |inlets: &[&mut Inlet<_>; 2], taken| {
            *used += taken;
            if (*used >= self.segment || inlets[*turn].is_complete())
                && !inlets[1 - *turn].is_complete()
            {
                (*turn, *used) = (1 - *turn, 0);
            }
            *turn
        };
        let mut current = next_up(&inlets, 0);

        cx.emit_each(|| {
            let item = inlets[current].next()?;
            current = next_up(&inlets, 1);
            Some(item)
        });
        Ok(if inlets[current].is_drained() {
            inlets[current].outcome()
        } else {
            inlets[0].wait().or(inlets[1].wait())
        })
    }
}
