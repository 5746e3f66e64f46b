use async_trait::async_trait;

/// The other end of a subscriber: the handle, future or channel that its user holds.
///
/// Every hook is optional, and each one that is present lets the kit check more.
#[async_trait]
pub trait Owner: Send + Sync + 'static {
    /// Makes the subscriber want at least one more element. The kit calls it whenever there is no
    /// demand, so it must not wait for an element to arrive.
    async fn ask_for_more(&self) -> Hook {
        Hook::Absent
    }

    /// Makes the subscriber lose interest, as dropping its handle would. It should then cancel.
    async fn lose_interest(&self) -> Hook {
        Hook::Absent
    }

    /// How the stream looks to the owner. The kit asks again while the answer is
    /// [`Outcome::Pending`]; the hook may also wait for the end.
    async fn outcome(&self) -> Option<Outcome> {
        None
    }
}

/// No owner, and so no hooks.
impl Owner for () {}

#[async_trait]
impl Owner for Box<dyn Owner> {
    async fn ask_for_more(&self) -> Hook {
        (**self).ask_for_more().await
    }

    async fn lose_interest(&self) -> Hook {
        (**self).lose_interest().await
    }

    async fn outcome(&self) -> Option<Outcome> {
        (**self).outcome().await
    }
}

/// Whether a hook of an [`Owner`] did anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    /// It has done what was asked.
    Done,
    /// This subscriber has no such control.
    Absent,
}

/// What an [`Owner`] saw of its stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// No result yet.
    Pending,
    /// Success.
    Completed {
        /// How many elements reached the owner, if it can tell.
        elements: Option<u64>,
    },
    /// A failure of any kind.
    Failed,
}
