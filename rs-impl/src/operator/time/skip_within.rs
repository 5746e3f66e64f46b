use std::time::Duration;

use rs_api::Error;
use tokio::time::Instant;

use crate::{
    engine::{Scope, Transform, Verdict},
    stage::after,
};

#[derive(Clone)]
pub struct SkipWithin {
    pub time: Duration,
    /// Gone once it has passed, which saves looking at the clock.
    pub until: Option<Instant>,
}

impl<T: Send + 'static> Transform<T> for SkipWithin {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        self.until.take_if(|until| Instant::now() >= *until);
        Ok(if self.until.is_some() { Verdict::Skip } else { Verdict::Emit(item) })
    }

    fn start(&mut self, _: &Scope) {
        self.until = Some(after(Instant::now(), self.time));
    }
}
