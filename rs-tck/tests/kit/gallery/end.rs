//! The ways in which a stream ends.

use rs_api::{BoxSubscriber, Error, Subscriber};
use rs_tck::Element;

#[derive(Clone)]
pub enum End {
    Completed,
    Failed(Error),
    Cancelled,
    /// No demand is left and every handle is gone, so none can come (R1).
    Orphaned,
}

impl End {
    /// Sends the terminal signal, if this end has one, and lets the subscriber go.
    pub fn tell(self, subscriber: BoxSubscriber<Element>) {
        match self {
            Self::Completed => subscriber.on_complete(),
            Self::Failed(error) => subscriber.on_error(error),
            Self::Cancelled | Self::Orphaned => drop(subscriber),
        }
    }
}
