/// What a picture says of one part.
#[derive(Clone, Copy)]
pub struct Label {
    pub name: &'static str,
    pub role: Role,
}

/// What a part needs before it can emit, which tells whether a loop can move. One with no input
/// needs nothing.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// An element of its first input.
    Passes,
    /// The same, and what follows runs on another task.
    Boundary,
    /// An element of any input.
    Merges,
    /// An element of each input.
    Zips,
    /// Nothing, as far as is known: it may emit or end of its own accord.
    Seeds,
    /// It is where something else will be attached.
    OpenEnd,
    /// It is left out of the picture.
    Unseen,
}

impl Label {
    pub const UNSEEN: Self = Self::new("", Role::Unseen);

    pub const fn new(name: &'static str, role: Role) -> Self {
        Self { name, role }
    }

    pub const fn seeding(name: &'static str) -> Self {
        Self::new(name, Role::Seeds)
    }
}

impl From<&'static str> for Label {
    fn from(name: &'static str) -> Self {
        Self::new(name, Role::Passes)
    }
}
