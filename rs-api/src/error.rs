use std::{any::Any, error::Error as StdError, fmt, io, sync::Arc};

type Cause = Box<dyn StdError + Send + Sync>;

/// Why a stream failed.
///
/// Like [`io::Error`], it wraps any error and adds a [kind](ErrorKind). It is transparent: its
/// message and its [`source`](StdError::source) are those of the error inside. Clones share that
/// error, so one failure can reach many subscribers.
///
/// ```
/// use rs_api::{Error, ErrorKind};
/// use std::num::ParseIntError;
///
/// let error = Error::new("ten".parse::<u8>().unwrap_err());
/// assert_eq!(error.kind(), ErrorKind::User);
/// assert_eq!(error.to_string(), "invalid digit found in string");
/// assert!(error.downcast_ref::<ParseIntError>().is_some());
/// ```
#[derive(Clone)]
pub struct Error(Arc<Inner>);

#[derive(Clone)]
struct Inner {
    kind: ErrorKind,
    cause: Arc<dyn StdError + Send + Sync>,
    section: Option<Box<str>>,
    rule: Option<Box<str>>,
}

/// The broad reason for an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An error of the application, or of a library that it calls.
    User,
    /// The subscriber requested 0 elements (rule 3.9).
    InvalidDemand,
    /// Code in the stream panicked.
    Panic,
    /// The producer went away without ending the stream (rule R1).
    Abandoned,
    /// The stream was cancelled before it had a result.
    Cancelled,
    /// A part of the stream needs an asynchronous runtime and found none.
    NoRuntime,
    /// A publisher or subscriber broke one of [the rules](crate::spec). [`Error::rule`] may say
    /// which, and the kit then reports that rule.
    Protocol,
    /// Something did not happen in time.
    TimedOut,
    /// A count, a size or a rate went past its limit, or a buffer overflowed.
    LimitExceeded,
    /// The result needs an element, and the stream had none.
    Empty,
    /// Whatever runs the stream has stopped it. No operator recovers from this.
    Aborted,
    /// A graceful stop has cut the stream's data short, such as the bytes of a file.
    Stopped,
    /// Parts of the stream wait for each other, so it can never move again.
    Stalled,
}

impl Error {
    /// Wraps an error or a message, with the kind [`ErrorKind::User`].
    ///
    /// An `Error` is returned as it is, also from inside an [`io::Error`], so that it keeps its
    /// kind and its type through any number of bridges.
    ///
    /// ```
    /// use rs_api::{Error, ErrorKind};
    ///
    /// let bridged = std::io::Error::other(Error::abandoned());
    /// assert_eq!(Error::new(bridged).kind(), ErrorKind::Abandoned);
    /// assert_eq!(Error::new(Error::invalid_demand()).kind(), ErrorKind::InvalidDemand);
    /// ```
    pub fn new(error: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        let cause = error.into();
        let mut layer: &(dyn StdError + 'static) = &*cause;
        while let Some(inner) = layer.downcast_ref().and_then(io::Error::get_ref) {
            layer = inner;
        }
        match layer.downcast_ref::<Self>() {
            Some(error) => error.clone(),
            None => Self::with_kind(ErrorKind::User, cause),
        }
    }

    /// Wraps an error or a message, with the given kind.
    ///
    /// With [`ErrorKind::Protocol`], a message that ends as in "… (rule 1.1)" sets the
    /// [`rule`](Self::rule), as [`breach`](Self::breach) does.
    pub fn with_kind(kind: ErrorKind, error: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        let cause = error.into();
        let text = (kind == ErrorKind::Protocol).then(|| cause.to_string());
        let rule = text.and_then(|it| Some(it.strip_suffix(')')?.rsplit_once("(rule ")?.1.into()));
        Self(Arc::new(Inner { kind, cause: cause.into(), section: None, rule }))
    }

    /// Says that the other end broke the [rule](crate::spec) with this number. The kind is
    /// [`ErrorKind::Protocol`].
    ///
    /// ```
    /// let error = rs_api::Error::breach("1.1", "one element too many").in_section("import");
    /// assert_eq!(error.rule(), Some("1.1"));
    /// ```
    pub fn breach(rule: &str, error: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        let (cause, rule) = (error.into().into(), Some(rule.into()));
        Self(Arc::new(Inner { kind: ErrorKind::Protocol, cause, section: None, rule }))
    }

    /// The answer to `request(0)` (rule 3.9).
    pub fn invalid_demand() -> Self {
        Self::with_kind(
            ErrorKind::InvalidDemand,
            "a request must be for at least 1 element (rule 3.9)",
        )
    }

    /// What a subscriber reports when it is dropped without a terminal signal (rule R1).
    pub fn abandoned() -> Self {
        Self::with_kind(ErrorKind::Abandoned, "the producer went away without ending the stream")
    }

    /// Turns a caught panic into an error that keeps its message.
    ///
    /// ```
    /// let payload = std::panic::catch_unwind(|| panic!("out of {}", "tea")).unwrap_err();
    /// assert_eq!(rs_api::Error::from_panic(payload).to_string(), "panicked: out of tea");
    /// ```
    pub fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let message = match text.or(payload.downcast_ref::<&str>().copied()) {
            Some(text) => format!("panicked: {text}"),
            None => "panicked".to_owned(),
        };
        Self::with_kind(ErrorKind::Panic, message)
    }

    /// Says in which named part of a stream the error arose. The first name stands.
    ///
    /// ```
    /// let error = rs_api::Error::new("no digits").in_section("parser").in_section("import");
    /// assert_eq!(error.section(), Some("parser"));
    /// assert_eq!(error.to_string(), "no digits (in `parser`)");
    /// ```
    #[must_use]
    pub fn in_section(self, name: &str) -> Self {
        let None = self.section() else { return self };
        Self(Arc::new(Inner { section: Some(name.into()), ..Inner::clone(&self.0) }))
    }

    /// The name given to [`in_section`](Self::in_section).
    pub fn section(&self) -> Option<&str> {
        self.0.section.as_deref()
    }

    /// The number of the rule that was broken, if this is a [`breach`](Self::breach).
    pub fn rule(&self) -> Option<&str> {
        self.0.rule.as_deref()
    }

    /// The broad reason for this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The error inside, if it is an `E`.
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        self.0.cause.downcast_ref()
    }

    /// What caused the error inside. The same as [`StdError::source`], without the import.
    pub fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.0.cause.source()
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Error");
        fields.field("kind", &self.0.kind).field("cause", &self.0.cause);
        self.section().map(|name| fields.field("section", &name));
        self.rule().map(|number| fields.field("rule", &number));
        fields.finish()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0.cause, f)?;
        self.section().map_or(Ok(()), |name| write!(f, " (in `{name}`)"))
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Error::source(self)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(error)
    }
}

impl From<Cause> for Error {
    fn from(error: Cause) -> Self {
        Self::new(error)
    }
}
