use std::{
    ops::{Deref, DerefMut},
    panic::{AssertUnwindSafe, catch_unwind},
};

/// A subject whose drop may panic, without harm to a script that is not looking at that.
pub struct Guarded<S>(Option<S>);

const THERE: &str = "it is taken only by value";

impl<S> Guarded<S> {
    pub fn new(subject: S) -> Self {
        Self(Some(subject))
    }

    pub fn into_inner(mut self) -> S {
        self.0.take().expect(THERE)
    }
}

impl<S> Deref for Guarded<S> {
    type Target = S;

    fn deref(&self) -> &S {
        self.0.as_ref().expect(THERE)
    }
}

impl<S> DerefMut for Guarded<S> {
    fn deref_mut(&mut self) -> &mut S {
        self.0.as_mut().expect(THERE)
    }
}

impl<S> Drop for Guarded<S> {
    fn drop(&mut self) {
        _ = catch_unwind(AssertUnwindSafe(|| drop(self.0.take())));
    }
}
