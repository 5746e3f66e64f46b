//! The junctions that every graph has.

use crate::{
    blueprint::{at_least_one, picture::Role},
    engine::{Inlet, Junction, Stage, Through},
    graph::{Graph, Input, JunctionPorts, Output, PortNames},
    operator::{
        fan_in::{ConcatInputs, Interleave, Merge, Order, Pair, Zip, Zipper},
        fan_out::{FanOut, Unzip, balance, broadcast, partition},
    },
};

/// Junctions with several outputs. Each reads its input for as long as any output is open, and ends
/// every output as its input ends. If a branch fails and does not recover, all fail.
///
/// Each takes [up to 256](crate::Attributes::prefetch) elements from its input at a time, and all but
/// `partition` only what its outputs have requested. An output in a loop has room for 64 more, and so
/// have those of a broadcast or an unzip that lead to zips.
impl Graph {
    /// Gives every output a clone of each element.
    ///
    /// - **Emits** when all open outputs have demand.
    /// - **Backpressures** when any of them does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream or a branch does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let pairs = Graph::build(|g| {
    ///     let (input, [plain, squared]) = g.broadcast(["plain", "squared"]);
    ///     (input, plain.zip(squared.map(|x: u8| x * x)), ())
    /// })?;
    /// assert_eq!(Source::from_iter(2..=3).via(pairs).run_collect::<Vec<_>>().await?, [(2, 4), (3, 9)]);
    /// # Ok(()) }
    /// ```
    #[track_caller]
    pub fn broadcast<T, N>(&mut self, outputs: N) -> (Input<T>, N::Of<Output<T>>)
    where
        T: Clone + Send + 'static,
        N: PortNames,
    {
        self.fan_out("broadcast", outputs, broadcast(), true)
    }

    /// Gives each element to one output that has demand. Those that have demand get equal shares.
    /// What an output has been given is lost if it cancels.
    ///
    /// - **Emits** when any output has demand.
    /// - **Backpressures** when all do.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream or a branch does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let pool = Graph::build(|g| {
    ///     let ((jobs, workers), (results, done)) = (g.balance(3), g.merge(3));
    ///     for (worker, result) in workers.into_iter().zip(results) {
    ///         g.add(worker.async_boundary(1).map(|x: u32| x * x).to(result));
    ///     }
    ///     (jobs, done, ())
    /// })?;
    /// assert_eq!(Source::from_iter(1..=4).via(pool).run_fold(0, |sum, x| sum + x).await?, 30);
    /// # Ok(()) }
    /// ```
    #[track_caller]
    pub fn balance<T, N>(&mut self, outputs: N) -> (Input<T>, N::Of<Output<T>>)
    where
        T: Send + 'static,
        N: PortNames,
    {
        self.fan_out("balance", outputs, balance(), false)
    }

    /// Gives each element to the output whose index `choose` returns. One for an output that has
    /// cancelled is dropped.
    ///
    /// - **Emits** when the chosen output has demand.
    /// - **Backpressures** until it has.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream or a branch does, `choose` panics, or there is no such output.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let sorter = Graph::build(|g| {
    ///     let (input, [even, odd]) = g.partition(["even", "odd"], |x: &usize| x % 2);
    ///     let odd = g.add(odd.to_mat(Sink::collect::<Vec<_>>(), Keep::right));
    ///     (input, (g.add(even.to_mat(Sink::count(), Keep::right)), odd))
    /// })?;
    /// let (even, odd) = Source::from_iter(1..=5).run_with(sorter);
    /// assert_eq!((even.await?, odd.await?), (2, vec![1, 3, 5]));
    /// # Ok(()) }
    /// ```
    #[track_caller]
    pub fn partition<T, N, F>(&mut self, outputs: N, choose: F) -> (Input<T>, N::Of<Output<T>>)
    where
        T: Send + 'static,
        N: PortNames,
        F: FnMut(&T) -> usize + Send + 'static,
    {
        self.fan_out("partition", outputs, partition(choose), false)
    }

    /// Sends the two halves of each pair their own ways.
    ///
    /// - **Emits** when both outputs have demand or are closed.
    /// - **Backpressures** when either does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream or a branch does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let swap = Graph::build(|g| {
    ///     let (input, (left, right)) = g.unzip();
    ///     (input, right.zip(left), ())
    /// })?;
    /// assert_eq!(Source::single((1, 'a')).via(swap).run_collect::<Vec<_>>().await?, [('a', 1)]);
    /// # Ok(()) }
    /// ```
    #[track_caller]
    pub fn unzip<L, R>(&mut self) -> (Input<(L, R)>, (Output<L>, Output<R>))
    where
        L: Send + 'static,
        R: Send + 'static,
    {
        self.unzipping("unzip", |pair| pair)
    }

    /// Like [`unzip`](Self::unzip), on the pairs that `split` makes of the elements.
    #[doc(alias = "UnzipWith")]
    #[track_caller]
    pub fn unzip_with<T, L, R, F>(&mut self, split: F) -> (Input<T>, (Output<L>, Output<R>))
    where
        T: Send + 'static,
        L: Send + 'static,
        R: Send + 'static,
        F: FnMut(T) -> (L, R) + Send + 'static,
    {
        self.unzipping("unzip_with", split)
    }

    #[track_caller]
    fn fan_out<T: Send + 'static, N: PortNames, A>(
        &mut self,
        name: &'static str,
        outputs: N,
        fan_out: FanOut<T, A>,
        is_lockstep: bool,
    ) -> (Input<T>, N::Of<Output<T>>) {
        at_least_one(name, "number of outputs", outputs.count());
        self.place(name, Role::Passes, |ports| {
            ports.is_lockstep = is_lockstep;
            let ((input, inlet), mut outlets) = (ports.input("in"), Vec::new());
            let outputs = outputs.each(|name| {
                let (outlet, output) = ports.output(name);
                outlets.push(outlet);
                output
            });
            (fan_out.junction(inlet, outlets), (input, outputs))
        })
    }

    #[track_caller]
    fn unzipping<T: Send + 'static, L: Send + 'static, R: Send + 'static>(
        &mut self,
        name: &'static str,
        split: impl FnMut(T) -> (L, R) + Send + 'static,
    ) -> (Input<T>, (Output<L>, Output<R>)) {
        self.place(name, Role::Passes, |ports| {
            ports.is_lockstep = true;
            let (port, input) = ports.input("in");
            let ((left, first), (right, second)) = (ports.output("left"), ports.output("right"));
            (Box::new(Unzip { input, left, right, split }), (port, (first, second)))
        })
    }
}

/// Junctions with several inputs. Each emits, backpressures and ends as the
/// [operator](crate::CombineOps) that it is named after.
impl Graph {
    /// [Merges](crate::CombineOps::merge) its inputs.
    ///
    /// In a loop, each input that comes round has room for 4,096 elements, and the others wait
    /// while it holds a quarter of that.
    #[track_caller]
    pub fn merge<T, N>(&mut self, inputs: N) -> (N::Of<Input<T>>, Output<T>)
    where
        T: Send + 'static,
        N: PortNames,
    {
        self.fan_in("merge", Role::Merges, inputs, |inlets| Merge::new(Order::Fair, inlets))
    }

    /// Like [`merge`](Self::merge), with one more input, which goes first whenever it has an
    /// element. It comes first in the result too.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let merged = Graph::build(|g| {
    ///     let (urgent, [normal], merged) = g.merge_preferred(["normal"]);
    ///     g.add(Source::from_iter([1, 2]).to(normal));
    ///     g.add(Source::from_iter([8, 9]).to(urgent));
    ///     (merged, ())
    /// })?;
    /// assert_eq!(merged.run_collect::<Vec<_>>().await?, [8, 9, 1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "MergePreferred")]
    #[track_caller]
    pub fn merge_preferred<T, N>(&mut self, others: N) -> (Input<T>, N::Of<Input<T>>, Output<T>)
    where
        T: Send + 'static,
        N: PortNames,
    {
        at_least_one("merge_preferred", "number of other inputs", others.count());
        self.place("merge_preferred", Role::Merges, |ports| {
            let (preferred, first) = ports.input("preferred");
            let (others, inlets) = open_inputs(ports, others, vec![first]);
            let (junction, output) = joining(ports, Merge::new(Order::FirstPreferred, inlets));
            (junction, (preferred, others, output))
        })
    }

    /// Like [`merge`](Self::merge), and the inputs that have elements take turns of as many as
    /// their `weights`.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let merged = Graph::build(|g| {
    ///     let ([often, seldom], merged) = g.merge_prioritized(["often", "seldom"], &[3, 1]);
    ///     g.add(Source::repeat('a').to(often));
    ///     g.add(Source::repeat('b').to(seldom));
    ///     (merged, ())
    /// })?;
    /// assert_eq!(merged.take(8).run_collect::<String>().await?, "aaabaaab");
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If a weight is 0, or there is not one for each input.
    #[doc(alias = "MergePrioritized")]
    #[track_caller]
    pub fn merge_prioritized<T, N>(
        &mut self,
        inputs: N,
        weights: &[usize],
    ) -> (N::Of<Input<T>>, Output<T>)
    where
        T: Send + 'static,
        N: PortNames,
    {
        assert!(
            weights.len() == inputs.count(),
            "`merge_prioritized` needs a weight for each input"
        );
        at_least_one("merge_prioritized", "weight", weights.iter().copied().min().unwrap_or(1));
        let merge = |inlets| Merge::new(Order::Shares(weights.to_vec()), inlets);
        self.fan_in("merge_prioritized", Role::Merges, inputs, merge)
    }

    /// [Concatenates](crate::CombineOps::concat) its inputs. All are subscribed to from the start,
    /// and nothing is requested of one before its turn.
    #[track_caller]
    pub fn concat<T, N>(&mut self, inputs: N) -> (N::Of<Input<T>>, Output<T>)
    where
        T: Send + 'static,
        N: PortNames,
    {
        self.fan_in("concat", Role::Passes, inputs, ConcatInputs::new)
    }

    /// [Interleaves](crate::CombineOps::interleave) its inputs, `segment` elements at a time.
    ///
    /// # Panics
    ///
    /// If `segment` is 0.
    #[track_caller]
    pub fn interleave<T, N>(&mut self, inputs: N, segment: usize) -> (N::Of<Input<T>>, Output<T>)
    where
        T: Send + 'static,
        N: PortNames,
    {
        let segment = at_least_one("interleave", "segment", segment);
        self.fan_in("interleave", Role::Passes, inputs, |inlets| Interleave::new(segment, inlets))
    }

    /// [Pairs](crate::CombineOps::zip) the elements of two inputs.
    #[track_caller]
    pub fn zip<L, R>(&mut self) -> ((Input<L>, Input<R>), Output<(L, R)>)
    where
        L: Send + 'static,
        R: Send + 'static,
    {
        self.zipping("zip", Pair)
    }

    /// Like [`zip`](Self::zip), and passes each pair through `f`.
    #[doc(alias = "ZipWith")]
    #[track_caller]
    pub fn zip_with<L, R, U, F>(&mut self, f: F) -> ((Input<L>, Input<R>), Output<U>)
    where
        L: Send + 'static,
        R: Send + 'static,
        U: Send + 'static,
        F: FnMut(L, R) -> U + Send + 'static,
    {
        self.zipping("zip_with", f)
    }

    #[track_caller]
    fn fan_in<T: Send + 'static, N: PortNames, G: Stage<Item = T>>(
        &mut self,
        name: &'static str,
        role: Role,
        inputs: N,
        make: impl FnOnce(Vec<Inlet<T>>) -> G,
    ) -> (N::Of<Input<T>>, Output<T>) {
        at_least_one(name, "number of inputs", inputs.count());
        self.place(name, role, |ports| {
            let (inputs, inlets) = open_inputs(ports, inputs, Vec::new());
            let (junction, output) = joining(ports, make(inlets));
            (junction, (inputs, output))
        })
    }

    #[track_caller]
    fn zipping<L: Send + 'static, R: Send + 'static, U: Send + 'static>(
        &mut self,
        name: &'static str,
        f: impl Zipper<L, R, Item = U>,
    ) -> ((Input<L>, Input<R>), Output<U>) {
        self.place(name, Role::Zips, |ports| {
            let ((first, left), (second, right)) = (ports.input("left"), ports.input("right"));
            let (junction, output) = joining(ports, Zip(f, left, right));
            (junction, ((first, second), output))
        })
    }
}

fn open_inputs<T: Send + 'static, N: PortNames>(
    ports: &mut JunctionPorts,
    names: N,
    mut inlets: Vec<Inlet<T>>,
) -> (N::Of<Input<T>>, Vec<Inlet<T>>) {
    let inputs = names.each(|name| {
        let (input, inlet) = ports.input(name);
        inlets.push(inlet);
        input
    });
    (inputs, inlets)
}

fn joining<G: Stage>(ports: &mut JunctionPorts, stage: G) -> (Box<dyn Junction>, Output<G::Item>) {
    let (outlet, output) = ports.output("out");
    (Box::new(Through(stage, outlet)), output)
}
