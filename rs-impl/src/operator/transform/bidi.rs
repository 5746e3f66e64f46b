use super::Map;
use crate::{
    BidiFlow, Flow, TransformOps,
    blueprint::{Ready, Then, part::Identity},
    engine::Inline,
};

type Mapping<F> = Then<Ready<Identity>, Inline<Map<F>>>;

impl<I1, O1, I2, O2, F1, F2> BidiFlow<I1, O1, I2, O2, Mapping<F1>, Mapping<F2>>
where
    I1: Send + 'static,
    O1: Send + 'static,
    I2: Send + 'static,
    O2: Send + 'static,
    F1: FnMut(I1) -> O1 + Send + 'static,
    F2: FnMut(I2) -> O2 + Send + 'static,
{
    /// A layer that maps each element, in either direction.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let celsius = BidiFlow::from_functions(|c: i32| c + 273, |k: i32| k - 273);
    /// let doubled = celsius.join(Flow::<i32>::new().map(|kelvin| kelvin * 2));
    /// assert_eq!(Source::single(0).via(doubled).run_collect::<Vec<_>>().await?, [273]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "fromFunctions")]
    pub fn from_functions(outbound: F1, inbound: F2) -> Self {
        Self::from_flows(Flow::new().map(outbound), Flow::new().map(inbound))
    }
}
