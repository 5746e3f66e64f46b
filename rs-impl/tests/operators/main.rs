//! The operators as their users see them. One binary, because each would link for seconds.

mod support;

mod async_boundary;
mod boxed;
mod buffers;
mod cancel;
mod chunks;
mod conformance;
mod conversions;
mod endings;
mod example;
mod examples;
mod failures;
mod fairness;
mod files;
mod flat_map_merge;
mod framing;
mod grouped_within;
mod gzip;
mod handles;
mod long_chain;
mod map_async;
mod materialized;
mod model;
mod runtimes;
mod sources;
