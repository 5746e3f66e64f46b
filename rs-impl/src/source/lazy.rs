use rs_api::{Error, Publisher, Subscriber};

use super::Never;
use crate::{
    Operators, Source,
    blueprint::{Then, picture::Label},
    engine::{Context, Inlet, Logic, Staged, Step},
    source::silent,
};

impl<T: Send + 'static> Source<T> {
    /// Emits the stream that `make` gives, which is called at the first request. Without one, it is
    /// never called.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let costly = Source::lazy(|| Source::from_iter(vec![1, 2]));
    /// assert_eq!(costly.run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("lazySource", "lazyFuture", "defer"))]
    pub fn lazy<P, F>(make: F) -> Source<T, Then<Never<T>, Staged<Lazy<F>>>>
    where
        P: Publisher<Item = T>,
        F: FnOnce() -> P + Send + 'static,
    {
        silent(Label::UNSEEN, None).then("lazy", Staged(Lazy(Some(make))))
    }
}

#[derive(Clone)]
pub struct Lazy<F>(Option<F>);

impl<P: Publisher, F: FnOnce() -> P + Send + 'static> Logic<P::Item> for Lazy<F> {
    type Item = P::Item;
    type State = ();

    fn step(
        &mut self,
        (): &mut Self::State,
        input: &mut Inlet<P::Item>,
        cx: &mut Context<'_, impl Subscriber<P::Item>>,
    ) -> Result<Step, Error> {
        if let Some(make) = self.0.take_if(|_| cx.demand() > 0) {
            *input = Inlet::open(cx, make());
        }
        input.relay(cx);
        Ok(input.outcome())
    }
}
