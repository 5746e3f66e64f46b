use rs_api::Publisher;

use crate::engine::{Context, Inlet};

/// The second input of an operator, until it is subscribed to.
#[derive(Clone)]
pub struct Other<P>(Option<P>);

impl<P: Publisher> Other<P> {
    pub fn new(publisher: P) -> Self {
        Self(Some(publisher))
    }

    /// Its inlet, which the first call puts in `slot`.
    pub fn inlet<'a, S>(
        &mut self,
        slot: &'a mut Option<Inlet<P::Item>>,
        cx: &mut Context<'_, S>,
    ) -> &'a mut Inlet<P::Item> {
        slot.get_or_insert_with(|| Inlet::open(cx, self.0.take().expect("the slot is filled once")))
    }
}
