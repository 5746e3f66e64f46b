use std::{fmt::Debug, sync::Arc};

use rs_api::Error;
use tracing::{Level, level_filters::LevelFilter};

use crate::engine::{Ending, Scope, TerminationHook, Transform, Verdict};

/// `tracing` needs the level of each event to be a constant.
macro_rules! event {
    ($scope:expr, $($fields:tt)*) => {
        match ($scope.get().level, $scope.span()) {
            (Level::ERROR, span) => tracing::error!(parent: span, $($fields)*),
            (Level::WARN, span) => tracing::warn!(parent: span, $($fields)*),
            (Level::INFO, span) => tracing::info!(parent: span, $($fields)*),
            (Level::DEBUG, span) => tracing::debug!(parent: span, $($fields)*),
            (_, span) => tracing::trace!(parent: span, $($fields)*),
        }
    };
}

#[derive(Clone)]
pub struct Log {
    name: Arc<str>,
    scope: Scope,
    /// The scope's, at hand.
    level: Level,
}

impl Log {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), scope: Scope::default(), level: Level::DEBUG }
    }

    #[cold]
    fn element<T: Debug>(&self, element: T) -> T {
        event!(self.scope, log = &*self.name, ?element, "element");
        element
    }
}

impl<T: Debug + Send + 'static> Transform<T> for Log {
    type Item = T;

    #[inline]
    fn apply(&mut self, item: T) -> Result<Verdict<T>, Error> {
        Ok(Verdict::Emit(if self.level <= LevelFilter::current() {
            self.element(item)
        } else {
            item
        }))
    }

    fn start(&mut self, scope: &Scope) {
        (self.scope, self.level) = (scope.clone(), scope.get().level);
    }
}

impl TerminationHook for Log {
    type Guard = ();

    fn end(self, ending: &mut Ending, scope: &Scope) {
        let log = &*self.name;
        match ending {
            Ending::Completed => event!(scope, log, "completed"),
            Ending::Cancelled(cause) => event!(scope, log, ?cause, "cancelled"),
            Ending::Failed(error) => tracing::error!(parent: scope.span(), log, %error, "failed"),
        }
    }
}
