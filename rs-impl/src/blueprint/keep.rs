/// The usual ways to combine two materialized values, for `via_mat` and `to_mat`. Any closure of
/// two arguments does as well.
///
/// ```
/// use rs_impl::prelude::*;
///
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let source = Source::from_iter(1..=3).map_mat(|()| "numbers");
/// let (name, sum) = source.to_mat(Sink::fold(0, |sum, x| sum + x), Keep::both).run();
/// assert_eq!((name, sum.await?), ("numbers", 6));
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub enum Keep {}

/// The type that [`Keep::left`] has in a blueprint.
pub type KeepLeft<L, R> = fn(L, R) -> L;

impl Keep {
    /// Keeps the upstream value.
    pub fn left<L, R>(left: L, _: R) -> L {
        left
    }

    /// Keeps the downstream value.
    pub fn right<L, R>(_: L, right: R) -> R {
        right
    }

    /// Keeps both values, as a pair.
    pub fn both<L, R>(left: L, right: R) -> (L, R) {
        (left, right)
    }

    /// Keeps neither value.
    pub fn none<L, R>(_: L, _: R) {}
}
