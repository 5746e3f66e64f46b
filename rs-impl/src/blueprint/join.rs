//! Two flows, each of which feeds the other.

use rs_api::Publisher;

use super::{Flow, FlowDef, Keep, Runnable, RunnableDef, compose::Join, keep::KeepLeft};
use crate::{
    engine::{Inlet, Operated, Scope, Starter},
    picture::{Draw, Picture, PortName, Role},
};

impl<I: Send + 'static, O: Send + 'static, D: FlowDef<I, Item = O>> Flow<I, O, D> {
    /// Connects this flow's output to `other`, and that one's to this flow's input, as a connection
    /// is joined to its handler. It keeps this flow's materialized value.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let peer = Flow::from_sink_and_source(Sink::collect::<Vec<_>>(), Source::from_iter(1..=2));
    /// let (replies, ()) = peer.join(Flow::<i32>::new().map(|x| -x)).run();
    /// assert_eq!(replies.await?, [-1, -2]);
    /// # Ok(()) }
    /// ```
    pub fn join<F>(
        self,
        other: Flow<O, I, F>,
    ) -> Runnable<Ring<I, Join<D, F, KeepLeft<D::Mat, F::Mat>>>>
    where
        F: FlowDef<O, Item = I>,
    {
        Runnable::from_def(Ring(self.via_mat(other, Keep::left as _)))
    }
}

/// A flow that feeds itself.
pub struct Ring<T, D>(Flow<T, T, D>);

impl<T, D: Clone> Clone for Ring<T, D> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T, D: Draw> Draw for Ring<T, D> {
    fn draw(&self, picture: &mut Picture) {
        let [input, output] = ["in", "out"].map(|name| [PortName::from(name)]);
        picture.junction("join".into(), Role::Seeds, [&input, &output]);
        picture.leave(&output[0]);
        self.0.def.draw(picture);
        picture.enter(&input[0]);
    }
}

impl<T: Send + 'static, D: FlowDef<T, Item = T>> RunnableDef for Ring<T, D> {
    type Mat = D::Mat;
    type Stream = Starter;

    fn build(self, scope: &Scope) -> (Starter, D::Mat) {
        let ((operator, mat), (feeder, input)) = (self.0.def.build(scope), Inlet::new());
        (Starter::new(|| Operated(input, operator).subscribe(feeder)), mat)
    }
}
