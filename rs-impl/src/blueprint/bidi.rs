use std::fmt;

use super::{
    Flow, FlowDef, Keep,
    compose::{Append, Join},
    drawing::printing,
};
use crate::blueprint::picture::{Draw, Picture};

/// One layer of a protocol: a flow on the way out, and a flow on the way back.
///
/// ```text
///        +--------------+
///  I1 -->|   outbound   |--> O1
///  O2 <--|   inbound    |<-- I2
///        +--------------+
/// ```
///
/// It is `Clone` when its flows are.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let codec = BidiFlow::from_flows(
///     Flow::<u32>::new().map(|number| number.to_string()),
///     Flow::<Bytes>::new().try_map(|frame| String::from_utf8_lossy(&frame).parse::<u32>()),
/// );
/// let framing = BidiFlow::from_flows(
///     Flow::<String>::new().encode_frames(Framing::length_prefix(4)),
///     Flow::<Bytes>::new().decode_frames(Framing::length_prefix(4)),
/// );
/// let echo = Flow::<Bytes>::new(); // in the place of a connection
/// let client = codec.atop(framing).join(echo);
/// assert_eq!(Source::from_iter([7, 42]).via(client).run_collect::<Vec<_>>().await?, [7, 42]);
/// # Ok(()) }
/// ```
#[must_use = "a flow does nothing until it is run"]
pub struct BidiFlow<I1, O1, I2, O2, D1, D2> {
    outbound: Flow<I1, O1, D1>,
    inbound: Flow<I2, O2, D2>,
}

/// Two flows with a third between them, whose value `M` is kept.
type Around<D1, F, D2, L, M> = Append<Join<D1, F, fn(L, M) -> M>, D2>;

impl<I1, O1, I2, O2, D1, D2> BidiFlow<I1, O1, I2, O2, D1, D2>
where
    D1: FlowDef<I1, Item = O1>,
    D2: FlowDef<I2, Item = O2>,
{
    /// A layer of two flows.
    #[doc(alias = "fromFlows")]
    pub fn from_flows(outbound: Flow<I1, O1, D1>, inbound: Flow<I2, O2, D2>) -> Self {
        Self { outbound, inbound }
    }

    /// The two flows, outbound first. Join them by hand to keep their materialized values.
    pub fn into_flows(self) -> (Flow<I1, O1, D1>, Flow<I2, O2, D2>) {
        (self.outbound, self.inbound)
    }

    /// Puts `lower` between this layer and the transport. The two flows keep the materialized
    /// values of this layer's.
    pub fn atop<O, I, L1, L2>(
        self,
        lower: BidiFlow<O1, O, I, I2, L1, L2>,
    ) -> BidiFlow<I1, O, I, O2, Append<D1, L1>, Join<L2, D2, fn(L2::Mat, D2::Mat) -> D2::Mat>>
    where
        L1: FlowDef<O1, Item = O>,
        L2: FlowDef<I, Item = I2>,
    {
        BidiFlow {
            outbound: Flow::from_def(Append(self.outbound.def, lower.outbound.def)),
            inbound: Flow::from_def(Join(lower.inbound.def, self.inbound.def, Keep::right as _)),
        }
    }

    /// The same layer, turned round: as the transport sees it. The other side of a connection
    /// joins this to its handler.
    pub fn reversed(self) -> BidiFlow<I2, O2, I1, O1, D2, D1> {
        BidiFlow { outbound: self.inbound, inbound: self.outbound }
    }

    /// Closes the far side with `flow`, and keeps that flow's materialized value.
    pub fn join<F>(self, flow: Flow<O1, I2, F>) -> Flow<I1, O2, Around<D1, F, D2, D1::Mat, F::Mat>>
    where
        F: FlowDef<O1, Item = I2>,
    {
        Flow::from_def(Append(
            Join(self.outbound.def, flow.def, Keep::right as _),
            self.inbound.def,
        ))
    }
}

impl<I1, O1, I2, O2, D1: Draw, D2: Draw> BidiFlow<I1, O1, I2, O2, D1, D2> {
    printing!(|layer| {
        let mut picture = Picture::of(&layer.outbound.def, (true, true));
        picture.stream((true, true), |picture| layer.inbound.def.draw(picture));
        picture
    });
}

impl<I1, O1, I2, O2, D1: Clone, D2: Clone> Clone for BidiFlow<I1, O1, I2, O2, D1, D2> {
    fn clone(&self) -> Self {
        Self { outbound: self.outbound.clone(), inbound: self.inbound.clone() }
    }
}

impl<I1, O1, I2, O2, D1, D2> fmt::Debug for BidiFlow<I1, O1, I2, O2, D1, D2> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BidiFlow").finish_non_exhaustive()
    }
}
