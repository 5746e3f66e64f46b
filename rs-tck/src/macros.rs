//! The suites as ordinary tests.

/// Makes a module `name` with a `#[test]` for each group of a [`PublisherTck`](crate::PublisherTck).
///
/// ```
/// # mod count { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../rs-api/samples/count.rs")); }
/// # use count::Count;
/// // The tests `conformance::subscribe`, `conformance::demand`, and so on.
/// rs_tck::publisher_tests!(conformance, rs_tck::PublisherTck::new(Count));
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! publisher_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck, subscribe demand end cancel inside_signals race generated);
    };
}

/// As [`publisher_tests!`], for a [`SubscriberTck`](crate::SubscriberTck).
#[macro_export]
macro_rules! subscriber_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck, elements ending);
    };
}

/// As [`publisher_tests!`], for a [`ProcessorTck`](crate::ProcessorTck).
#[macro_export]
macro_rules! processor_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!(
            $name, $tck,
            subscribe demand end cancel inside_signals race generated elements ending through
        );
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __tests {
    ($name:ident, $tck:expr, $($group:ident)*) => {
        #[cfg(test)]
        mod $name {
            // A module of its own, where the tests' names do not hide the user's functions.
            mod fixture {
                #[allow(unused_imports)]
                use super::super::*;

                pub fn __run(group: &str) -> $crate::Report {
                    $tck.only(group).run()
                }
            }

            $(#[test]
            fn $group() {
                fixture::__run(concat!(stringify!($group), "::")).assert_conformant();
            })*
        }
    };
}
