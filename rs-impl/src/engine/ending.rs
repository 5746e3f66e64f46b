use rs_api::{Error, Subscriber, Subscription};

/// How a stream ended, as seen from one point of it.
#[derive(Clone, Debug)]
pub enum Ending {
    Completed,
    Failed(Error),
    /// Downstream cancelled, perhaps with a cause.
    Cancelled(Option<Error>),
}

impl Ending {
    /// A cancel with no cause is no failure.
    pub fn into_result(self) -> Result<(), Error> {
        match self {
            Self::Completed | Self::Cancelled(None) => Ok(()),
            Self::Failed(error) | Self::Cancelled(Some(error)) => Err(error),
        }
    }

    pub fn cause(&self) -> Option<Error> {
        self.clone().into_result().err()
    }

    pub fn cancel(&self, upstream: &dyn Subscription) {
        match self.cause() {
            None => upstream.cancel(),
            Some(cause) => upstream.cancel_with(cause),
        }
    }

    /// After a cancel, the subscriber is only dropped (3.13).
    pub fn signal<T>(self, subscriber: impl Subscriber<T>) {
        match self {
            Self::Completed => subscriber.on_complete(),
            Self::Failed(error) => subscriber.on_error(error),
            Self::Cancelled(_) => {}
        }
    }

    /// 2.13: a subscriber's panic is a cancel, and not a hidden one.
    pub fn of_subscriber_panic(panic: Error) -> Self {
        tracing::error!(error = %panic, "a subscriber panicked, so its stream is cancelled");
        Self::Cancelled(Some(panic))
    }
}

impl From<Result<(), Error>> for Ending {
    fn from(end: Result<(), Error>) -> Self {
        end.map_or_else(Self::Failed, |()| Self::Completed)
    }
}
