//! How the definitions of `compose` appear in a picture, and the methods that print one.

use super::{
    Flow, Runnable, Sink, Source,
    compose::{Append, Before, Join, MapMat, Plan, Ready, Then},
};
use crate::blueprint::picture::{Draw, Picture};

impl<P> Draw for Ready<P> {
    fn draw(&self, picture: &mut Picture) {
        picture.step(self.0);
    }
}

impl<A, P, M> Draw for Plan<A, P, M> {
    fn draw(&self, picture: &mut Picture) {
        picture.step(self.label);
    }
}

impl<D: Draw, Op> Draw for Then<D, Op> {
    fn draw(&self, picture: &mut Picture) {
        self.0.draw(picture);
        picture.step(self.2);
    }
}

/// The operator is a detail of the sink.
impl<Op, K: Draw> Draw for Before<Op, K> {
    fn draw(&self, picture: &mut Picture) {
        self.1.draw(picture);
    }
}

impl<A: Draw, B: Draw, C> Draw for Join<A, B, C> {
    fn draw(&self, picture: &mut Picture) {
        self.0.draw(picture);
        self.1.draw(picture);
    }
}

impl<A: Draw, B: Draw> Draw for Append<A, B> {
    fn draw(&self, picture: &mut Picture) {
        self.0.draw(picture);
        self.1.draw(picture);
    }
}

impl<D: Draw, F> Draw for MapMat<D, F> {
    fn draw(&self, picture: &mut Picture) {
        self.0.draw(picture);
    }
}

/// The two printing methods of a blueprint, from the one expression that makes its picture.
macro_rules! printing {
    (|$blueprint:ident| $picture:expr) => {
        /// This blueprint as a [Mermaid](https://mermaid.js.org) flowchart.
        ///
        /// Each operator is a box. A [named](crate::Attributes::named) section is a frame, and an
        /// edge into another task is dashed: one after an `async_boundary`, or at the border of a
        /// section that runs elsewhere. Streams that are made while it runs are not shown.
        pub fn to_mermaid(&self) -> String {
            let $blueprint = self;
            $picture.to_mermaid()
        }

        /// The picture of [`to_mermaid`](Self::to_mermaid), in the DOT language of Graphviz.
        pub fn to_dot(&self) -> String {
            let $blueprint = self;
            $picture.to_dot()
        }
    };
}

pub(super) use printing;

impl<T, D: Draw> Source<T, D> {
    printing!(|source| Picture::of(&source.def, (false, true)));
}

impl<I, O, D: Draw> Flow<I, O, D> {
    printing!(|flow| Picture::of(&flow.def, (true, true)));
}

impl<T, D: Draw> Sink<T, D> {
    printing!(|sink| Picture::of(&sink.def, (true, false)));
}

impl<D: Draw> Runnable<D> {
    printing!(|stream| Picture::of(&stream.def, (false, false)));
}
