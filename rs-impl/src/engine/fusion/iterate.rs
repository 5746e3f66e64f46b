//! An iterator as a source, subscribed to or at hand.

use rs_api::{Error, Subscriber};

use super::{Stepped, Steps};
use crate::engine::{Context, Length, Stage, Step, guarded};

/// The iterator, or the panic of `into_iter`, which `subscribe` may not pass on (1.9).
pub struct Iterate<I>(Option<Result<I, Error>>);

impl<I> Iterate<I> {
    #[inline]
    pub fn new(items: impl IntoIterator<IntoIter = I>) -> Self {
        Self(Some(guarded(|| items.into_iter())))
    }
}

impl<I: Iterator<Item: Send + 'static> + Send + 'static> Stage for Iterate<I> {
    type Item = I::Item;
    const GENERATES: bool = true;
    const IS_AT_HAND: bool = true;

    #[inline]
    fn into_steps(self) -> impl Steps<I::Item> {
        Elements(self.0.expect("it has had no step"))
    }

    #[inline(never)]
    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<I::Item>>) -> Result<Step, Error> {
        // Moved out for the step, so that the compiler can keep it in registers.
        let mut items = self.0.take().expect("a failed stage has no more steps")?;
        let ran_out = cx.emit(&mut items);
        self.0 = Some(Ok(items));
        Ok(if ran_out { Step::Complete } else { Step::Wait })
    }

    fn length(&self) -> Length {
        self.0.iter().flatten().next().map_or(Length::Finite, |items| Length::of(items.size_hint()))
    }
}

struct Elements<I>(Result<I, Error>);

impl<I: Iterator> Iterator for Elements<I> {
    type Item = Stepped<I::Item>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.0 {
            Ok(items) => guarded(|| items.next()).transpose().map(|item| item.map(Some)),
            Err(panic) => Some(Err(panic.clone())),
        }
    }

    /// The default would reach `f` through a reference, which keeps it from being inlined.
    #[inline(always)]
    fn find_map<B, F: FnMut(Self::Item) -> Option<B>>(&mut self, mut f: F) -> Option<B> {
        loop {
            if let found @ Some(_) = f(self.next()?) {
                return found;
            }
        }
    }
}
