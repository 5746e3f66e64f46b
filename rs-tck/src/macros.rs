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

/// Makes a module `name` with four `#[test]`s of a [`StreamTck`](crate::StreamTck): `elements`,
/// `wakers`, `resources` and `generated`.
///
/// ```
/// use futures::StreamExt;
///
/// rs_tck::stream_tests!(peekable, rs_tck::StreamTck::adaptor(|input| input.peekable()).identity());
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! stream_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck);
    };
}

/// As [`stream_tests!`], for a [`SinkTck`](crate::SinkTck).
#[macro_export]
macro_rules! sink_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck);
    };
}

/// As [`stream_tests!`], for a [`FutureTck`](crate::FutureTck).
#[macro_export]
macro_rules! future_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck);
    };
}

/// As [`stream_tests!`], for a [`ChannelTck`](crate::ChannelTck).
#[macro_export]
macro_rules! channel_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck);
    };
}

/// As [`stream_tests!`], for a [`CollectionTck`](crate::CollectionTck).
#[macro_export]
macro_rules! collection_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck);
    };
}

/// As [`stream_tests!`], for an [`AsyncReadTck`](crate::AsyncReadTck).
#[macro_export]
macro_rules! async_read_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck);
    };
}

/// As [`stream_tests!`], for an [`AsyncBufReadTck`](crate::AsyncBufReadTck).
#[macro_export]
macro_rules! async_buf_read_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck);
    };
}

/// As [`stream_tests!`], for an [`AsyncWriteTck`](crate::AsyncWriteTck).
#[macro_export]
macro_rules! async_write_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck);
    };
}

/// As [`stream_tests!`], for a [`BodyTck`](crate::BodyTck).
#[macro_export]
macro_rules! body_tests {
    ($name:ident, $tck:expr $(,)?) => {
        $crate::__tests!($name, $tck);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __tests {
    ($name:ident, $tck:expr) => {
        $crate::__tests!(
            $name, $tck,
            elements = "elements, flush, failure, abandon, hints",
            wakers = "wake, race",
            resources = "idle, buffer, dropping",
            generated = "generated"
        );
    };
    ($name:ident, $tck:expr, $($group:ident)*) => {
        $crate::__tests!($name, $tck, $($group = concat!(stringify!($group), "::")),*);
    };
    ($name:ident, $tck:expr, $($group:ident = $checks:expr),*) => {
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
                fixture::__run($checks).assert_conformant();
            })*
        }
    };
}
