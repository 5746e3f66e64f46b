use rs_api::{Error, Publisher};

use crate::{
    Source,
    blueprint::Ready,
    engine::{Arbiter, Arbitrated, Next, Transform, Verdict},
};

impl<T: Send + 'static> Source<T> {
    /// Emits the stream that `make` gives, which is called at the first request. Without one, or
    /// after a [graceful stop](crate::Materializer::shutdown), it is never called.
    ///
    /// With [`concat`](crate::CombineOps::concat), it defines a stream by recursion. That takes no
    /// stack, however deep it goes, as long as no other operator follows the recursive call.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let costly = Source::lazy(|| Source::from_iter(vec![1, 2]));
    /// assert_eq!(costly.run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("lazySource", "lazyFuture", "defer"))]
    pub fn lazy<P, F>(make: F) -> Source<T, Ready<Arbitrated<Lazy<F>, Lazy<F>>>>
    where
        P: Publisher<Item = T>,
        F: FnOnce() -> P + Send + 'static,
    {
        Source::from_def(Ready("lazy".into(), Arbitrated::of(Lazy(Some(make)))))
    }
}

#[derive(Clone)]
pub struct Lazy<F>(Option<F>);

impl<P: Publisher, F: FnOnce() -> P + Send + 'static> Transform<()> for Lazy<F> {
    type Item = P::Item;
    const SUPERVISED: bool = false;

    fn apply(&mut self, (): ()) -> Result<Verdict<P::Item>, Error> {
        Ok(Verdict::Skip)
    }

    fn swap(&mut self, arbiter: impl Arbiter<P::Item>) -> Result<(), Error> {
        let progress = arbiter.progress();
        // A shutdown starts nothing new, or an endless recursion would outlast it.
        match self.0.take_if(|_| progress.has_demand && !progress.stops.is_draining) {
            Some(make) => arbiter.leaving().subscribe(make()),
            None if !progress.stops.is_draining => arbiter.then(Next::Wait),
            None => {}
        }
        Ok(())
    }
}
