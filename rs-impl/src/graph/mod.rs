//! Blueprints that branch and join.

mod assembly;
mod check;
mod liveness;
mod loops;
mod mat;
mod port;
mod shape;

use std::{borrow::Cow, fmt, panic::Location};

use assembly::{Assembly, GraphDef, Line, Recipe};
pub use mat::{Mat, Mats};
pub use port::{Input, JunctionPorts, Output, PortNames};
use rs_api::Error;
pub use shape::Shape;

use crate::{Runnable, RunnableDef, blueprint::picture::Role, engine::Junction};

/// Wires junctions together with streams.
///
/// A junction's method returns its ports, in the order in which elements flow. An [`Input`] is a
/// `Sink` and an [`Output`] is a `Source`, so each line of the picture is an ordinary stream, which
/// [`add`](Self::add) takes in.
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// // numbers --> broadcast --> double --> merge --> sum
/// //                       \-> negate -/
/// let graph = Graph::build(|g| {
///     let (fan_out, [upper, lower]) = g.broadcast(["upper", "lower"]);
///     let ([doubled, negated], merged) = g.merge(["upper", "lower"]);
///     g.add(Source::from_iter(1..=3).to(fan_out));
///     g.add(upper.map(|x| x * 2).to(doubled));
///     g.add(lower.map(|x: i32| -x).to(negated));
///     g.add(merged.to_mat(Sink::fold(0, |sum, x| sum + x), Keep::right))
/// })?;
/// assert_eq!(graph.clone().run().await?, 6);
/// assert_eq!(graph.run().await?, 6);
/// # Ok(()) }
/// ```
///
/// # Mistakes
///
/// A port is moved when it is connected, so it cannot be used twice:
///
/// ```compile_fail,E0382
/// # use rs_impl::prelude::*;
/// Graph::build(|g| {
///     let (fan_out, [left, _right]) = g.broadcast(["left", "right"]);
///     g.add(Source::single(1).to(fan_out));
///     g.add(left.to(Sink::ignore()));
///     g.add(left.to(Sink::ignore()));
/// });
/// ```
///
/// Nor can it be cloned:
///
/// ```compile_fail,E0599
/// # use rs_impl::prelude::*;
/// Graph::build(|g| {
///     let (fan_out, [left, _right]) = g.broadcast(["left", "right"]);
///     g.add(Source::single(1).to(fan_out.clone()));
/// });
/// ```
///
/// It takes one type of element:
///
/// ```compile_fail,E0308
/// # use rs_impl::prelude::*;
/// Graph::build(|g| {
///     let ([numbers, words], merged) = g.merge(["numbers", "words"]);
///     g.add(Source::single(1_u8).to(numbers));
///     g.add(Source::single("two").to(words));
///     g.add(merged.to(Sink::ignore()));
/// });
/// ```
///
/// A port that is left open, and a loop that can never move, are errors of [`build`](Self::build).
///
/// # Failure
///
/// A branch that fails cancels upstream with the cause, and a junction that hears of it fails all
/// its outputs. Once a failure reaches a sink or the open end, every source of the graph ends with
/// it too. Either way it waits behind the elements already accepted. Only a sink that has finished
/// by then keeps its result.
///
/// A branch that [recovers](crate::FailureOps) only leaves. Its handler must be in the same stream
/// of the graph: before the next junction's [`Input`], and before the graph's open end.
#[doc(alias = "GraphDSL")]
pub struct Graph {
    junctions: Vec<Placed>,
    lines: Vec<Box<dyn Line>>,
}

/// A junction that has not started.
struct Placed {
    name: Cow<'static, str>,
    role: Role,
    place: &'static Location<'static>,
    ports: JunctionPorts,
    junction: Box<dyn Junction>,
}

impl Graph {
    /// Makes a blueprint of what `wire` connects. What that returns decides the [`Shape`], and
    /// which materialized values are kept.
    ///
    /// The blueprint is `Clone`. A clone of `wire` is called now, and again for each run and each
    /// picture. So it should do nothing but wire, and do that alike each time.
    ///
    /// # Errors
    ///
    /// If a port is not connected, or the shape shows that a loop can never move.
    #[doc(alias("create", "fromGraph"))]
    pub fn build<S, F>(wire: F) -> Result<S::Blueprint<GraphDef<Recipe<F>>>, Error>
    where
        S: Shape,
        F: FnOnce(&mut Self) -> S + Clone + Send + 'static,
    {
        Assembly::of(wire.clone()).check()?;
        Ok(S::blueprint(GraphDef(Recipe(wire))))
    }

    /// Like [`build`](Self::build), for parts that cannot be cloned. It calls `wire` once, and the
    /// blueprint runs once.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (numbers, sender) = Source::maybe().pre_materialize();
    /// let graph = Graph::build_once(|g| g.add(numbers.to_mat(Sink::first(), Keep::right)))?;
    /// sender.send(7);
    /// assert_eq!(graph.run().await?, 7);
    /// # Ok(()) }
    /// ```
    pub fn build_once<S: Shape>(
        wire: impl FnOnce(&mut Self) -> S,
    ) -> Result<S::Blueprint<GraphDef<Assembly<S>>>, Error> {
        let assembly = Assembly::of(wire);
        assembly.check()?;
        Ok(S::blueprint(GraphDef(assembly)))
    }

    /// Makes `stream` a part of the graph. Return the result from the closure to keep its
    /// materialized value.
    pub fn add<D: RunnableDef>(&mut self, stream: Runnable<D>) -> Mat<D::Mat> {
        let (sender, mat) = Mat::new();
        self.lines.push(Box::new((stream.def, sender)));
        mat
    }

    /// Adds a [`Junction`] of your own. `make` opens its ports, and returns it with the ends that
    /// the graph connects.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// use rs_impl::stage::{Context, Inlet, Junction, Outlet, Step};
    ///
    /// /// Sends each element out of the two outputs in turn.
    /// struct Alternate(Inlet<u8>, [Outlet<u8>; 2]);
    ///
    /// impl Junction for Alternate {
    ///     fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
    ///         let Self(input, outlets) = self;
    ///         input.pull(cx);
    ///         while input.len() > 0 && outlets[0].demand(cx) > 0 {
    ///             outlets[0].emit_held(cx, &mut input.next());
    ///             outlets.swap(0, 1);
    ///         }
    ///         Ok(input.outcome())
    ///     }
    /// }
    ///
    /// let graph = Graph::build(|g| {
    ///     let (input, odd, even) = g.junction("alternate", |ports| {
    ///         let (input, inlet) = ports.input("in");
    ///         let ((first, odd), (second, even)) = (ports.output("odd"), ports.output("even"));
    ///         (Alternate(inlet, [first, second]), (input, odd, even))
    ///     });
    ///     g.add(Source::from_iter(1..=4).to(input));
    ///     (odd.zip(even), ())
    /// })?;
    /// assert_eq!(graph.run_collect::<Vec<_>>().await?, [(1, 2), (3, 4)]);
    /// # Ok(()) }
    /// ```
    #[track_caller]
    pub fn junction<J: Junction, R>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        make: impl FnOnce(&mut JunctionPorts) -> (J, R),
    ) -> R {
        self.place(name, Role::Seeds, |ports| {
            let (junction, ends) = make(ports);
            (Box::new(junction), ends)
        })
    }

    #[track_caller]
    pub(crate) fn place<R>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        role: Role,
        make: impl FnOnce(&mut JunctionPorts) -> (Box<dyn Junction>, R),
    ) -> R {
        let (name, place, mut ports) = (name.into(), Location::caller(), JunctionPorts::new());
        let (junction, ends) = make(&mut ports);
        self.junctions.push(Placed { name, role, place, ports, junction });
        ends
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph").finish_non_exhaustive()
    }
}
