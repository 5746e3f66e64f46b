/// What is known of a stream before it runs.
#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    /// The number of its elements. A stream that fails may have fewer.
    pub length: Option<u64>,
    pub may_complete: bool,
    pub may_fail: bool,
    /// Whether demand is always answered, by an element or the end.
    pub answers: bool,
    /// Whether it is the output of a processor whose input fails.
    pub relays_failure: bool,
    /// Whether the kit made all of it, so that a breach that an error names is the subject's.
    pub is_scripted: bool,
}

impl Scenario {
    pub const UNKNOWN: Self = Self {
        may_complete: true,
        may_fail: true,
        answers: false,
        is_scripted: false,
        ..Self::ENDLESS
    };
    pub const ENDLESS: Self = Self {
        length: None,
        may_complete: false,
        may_fail: false,
        answers: true,
        relays_failure: false,
        is_scripted: true,
    };

    pub fn completes(length: Option<u64>) -> Self {
        Self { length, may_complete: true, ..Self::ENDLESS }
    }

    pub fn fails(length: Option<u64>) -> Self {
        Self { length, may_fail: true, ..Self::ENDLESS }
    }

    pub fn is_finite(&self) -> bool {
        self.may_complete || self.length.is_some()
    }

    pub fn must_fail(&self) -> bool {
        self.may_fail && !self.may_complete && self.length.is_some()
    }
}
