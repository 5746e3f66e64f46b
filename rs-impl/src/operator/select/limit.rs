use rs_api::{Error, ErrorKind};

use crate::engine::{Transform, Verdict};

#[derive(Clone)]
pub struct Limit {
    pub most: u64,
    pub seen: u64,
}

impl<T: Send + 'static> Transform<T> for Limit {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        if self.seen == self.most {
            let message = format!("the stream has more than its limit of {} elements", self.most);
            return Ok(Verdict::End(Err(Error::with_kind(ErrorKind::LimitExceeded, message))));
        }
        self.seen += 1;
        Ok(Verdict::Emit(item))
    }
}
