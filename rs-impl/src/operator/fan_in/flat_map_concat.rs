use rs_api::{Error, Publisher};

use crate::engine::{Arbiter, Arbitrated, Steps, Transform, Verdict};

pub type Flattened<T, F> = Arbitrated<F, FlatMapConcat<T, F>>;

pub fn flattened<T, F>(f: F) -> Flattened<T, F> {
    Arbitrated(f, |f| FlatMapConcat { f, next: None })
}

pub struct FlatMapConcat<T, F> {
    f: F,
    /// The element whose stream is next. That stream need not be `Send`, so it cannot wait here.
    next: Option<T>,
}

impl<T: Send + 'static, F: FnMut(T) -> P + Send + 'static, P: Publisher> Transform<T>
    for FlatMapConcat<T, F>
{
    type Item = P::Item;
    const IS_AT_HAND: bool = P::IS_AT_HAND;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<P::Item>, Error> {
        self.next = Some(item);
        Ok(Verdict::Swap)
    }

    fn swap(&mut self, arbiter: impl Arbiter<P::Item>) -> Result<(), Error> {
        if let Some(stream) = self.next.take().map(&mut self.f) {
            arbiter.leaving().subscribe_inner(stream);
        }
        Ok(())
    }

    #[inline]
    fn at_hand(
        &mut self,
        _: Option<&mut Result<(), Error>>,
        _: bool,
    ) -> Option<impl Steps<P::Item> + use<T, F, P>> {
        self.next.take().map(&mut self.f).map(P::into_steps)
    }
}
