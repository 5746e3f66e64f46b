use crate::blueprint::picture::Label;

/// What [`Source`](crate::Source) and [`Flow`](crate::Flow) have in common: an end that operators
/// can be appended to.
///
/// Each operator is written once, as a method of one of these traits, which every `Operators` has.
/// The [prelude](crate::prelude) brings them all. What holds for all operators is in the [crate's
/// documentation](crate#what-every-operator-does).
///
/// | trait | operators |
/// |---|---|
/// | [`TransformOps`](crate::TransformOps) | `map`, `map_concat`, `scan`, `stateful_map`, `log` |
/// | [`SelectOps`](crate::SelectOps) | `filter`, `take`, `skip`, `limit`, `dedup` |
/// | [`GatherOps`](crate::GatherOps) | `fold`, `reduce`, `grouped`, `sliding` |
/// | [`AsyncOps`](crate::AsyncOps) | `async_boundary`, `map_async`, `map_blocking` |
/// | [`RateOps`](crate::RateOps) | `buffer`, `conflate`, `batch`, `expand`, `throttle` |
/// | [`TimeOps`](crate::TimeOps) | `grouped_within`, `delay`, `debounce`, time-outs |
/// | [`CombineOps`](crate::CombineOps) | `concat`, `zip`, `merge`, `flat_map_merge` |
/// | [`BranchOps`](crate::BranchOps) | `also_to`, `wire_tap`, `divert_to` |
/// | [`SubstreamOps`](crate::SubstreamOps) | `group_by`, `split_when`, `prefix_and_tail` |
/// | [`FailureOps`](crate::FailureOps) | `map_error`, `recover`, `recover_with` |
/// | [`ByteOps`](crate::ByteOps) | `lines`, `decode_frames`, `gzip`, `gunzip` |
pub trait Operators: Sized {
    /// The type of the elements at this point of the stream.
    type Item: Send + 'static;
    /// This blueprint with the operator `Op` appended, which emits `U`.
    type With<U: Send + 'static, Op>: Operators<Item = U>;

    /// This blueprint with the junction `F` appended, which emits `U`.
    type Via<U: Send + 'static, F>: Operators<Item = U>;

    #[doc(hidden)]
    fn then<U: Send + 'static, Op>(
        self,
        label: impl Into<Label>,
        operator: Op,
    ) -> Self::With<U, Op>;

    #[doc(hidden)]
    fn append<U: Send + 'static, F>(self, junction: F) -> Self::Via<U, F>;
}

/// Refuses a 0, at the line that builds the blueprint.
#[track_caller]
pub fn at_least_one<N: PartialEq + From<u8>>(operator: &str, argument: &str, value: N) -> N {
    assert!(value != N::from(0), "`{operator}` needs a {argument} of at least 1");
    value
}
