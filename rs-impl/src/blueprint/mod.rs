//! Blueprints: values that describe a stream, and do nothing until they are run.
//!
//! Each public type wraps a *definition*, whose `build` makes the materialized value, and a part that
//! is ready to start. Everything is built, and then it is started in a scope.

/// What a blueprint's type says of its stages if they are left out. Errors show the name.
pub enum AddImplDefOrUseABox {}

/// `Clone` and `Debug` for a blueprint, with no bound on the types of its elements.
macro_rules! blueprint {
    ($name:ident $(, $item:ident)*) => {
        impl<$($item,)* D> $name<$($item,)* D> {
            pub(crate) fn from_def(def: D) -> Self {
                Self { def, _items: std::marker::PhantomData }
            }
        }

        impl<$($item,)* D: Clone> Clone for $name<$($item,)* D> {
            fn clone(&self) -> Self {
                Self::from_def(self.def.clone())
            }
        }

        impl<$($item,)* D> std::fmt::Debug for $name<$($item,)* D> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

mod bidi;
mod boxed;
mod compose;
mod drawing;
mod flow;
mod keep;
mod operators;
pub mod part;
pub mod picture;
mod runnable;
mod sink;
mod source;

pub use bidi::BidiFlow;
pub use boxed::{
    BoxCloneFlow, BoxCloneRunnable, BoxCloneSink, BoxCloneSource, BoxFlow, BoxRunnable, BoxSink,
    BoxSource,
};
pub use compose::{Before, Join, Plan, Ready, Then};
pub use flow::{Flow, FlowDef};
pub use keep::Keep;
pub use operators::{Operators, at_least_one};
pub use runnable::{Runnable, RunnableDef};
pub use sink::{Sink, SinkDef};
pub use source::{Source, SourceDef};
