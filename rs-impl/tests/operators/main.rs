//! The operators as their users see them. One binary, because each would link for seconds.

mod support;

mod async_boundary;
mod boxed;
mod buffers;
mod cancel;
mod conformance;
mod conversions;
mod edge_numbers;
mod endings;
mod example;
mod failures;
mod fairness;
mod fan_in;
mod flat_map_merge;
mod grouped_within;
mod handles;
mod kill_switch;
mod long_chain;
mod map_async;
mod materialized;
mod materializer;
mod model;
mod queue;
mod rate;
mod recovery;
mod resources;
mod runtimes;
mod sections;
mod sinks;
mod sources;
mod stack;
mod supervision;
mod timing;
