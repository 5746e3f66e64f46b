//! An operator is a function from a subscriber to a subscriber. These are the ways to join them.

use std::sync::Arc;

use rs_api::{BoxSubscriber, Error, Publisher, Subscriber, Subscription};

use crate::engine::Scope;

/// One step of a stream, ready to run.
pub trait Operator<I>: Send + 'static {
    type Item: Send + 'static;
    type Input<S: Subscriber<Self::Item>>: Subscriber<I>;

    /// Puts the operator in front of `downstream`. A stage starts now.
    fn wrap<S: Subscriber<Self::Item>>(self, downstream: S) -> Self::Input<S>;
}

/// A part of a stream, with the settings of the section that it was built in.
pub struct Scoped<X>(pub X, pub Scope);

/// The operator that does nothing.
#[derive(Clone)]
pub struct Identity;

impl<T: Send + 'static> Operator<T> for Identity {
    type Item = T;
    type Input<S: Subscriber<T>> = S;

    fn wrap<S: Subscriber<T>>(self, downstream: S) -> S {
        downstream
    }
}

/// One operator after another.
#[derive(Clone)]
pub struct Chain<A, B>(pub A, pub B);

impl<I, A: Operator<I>, B: Operator<A::Item>> Operator<I> for Chain<A, B> {
    type Item = B::Item;
    type Input<S: Subscriber<B::Item>> = A::Input<B::Input<S>>;

    fn wrap<S: Subscriber<B::Item>>(self, downstream: S) -> Self::Input<S> {
        self.0.wrap(self.1.wrap(downstream))
    }
}

impl<I, A, B> Operator<I> for Scoped<Chain<A, B>>
where
    Chain<Scoped<A>, Scoped<B>>: Operator<I>,
    Self: Send + 'static,
{
    type Item = <Chain<Scoped<A>, Scoped<B>> as Operator<I>>::Item;
    type Input<S: Subscriber<Self::Item>> = <Chain<Scoped<A>, Scoped<B>> as Operator<I>>::Input<S>;

    fn wrap<S: Subscriber<Self::Item>>(self, downstream: S) -> Self::Input<S> {
        let Self(Chain(first, second), scope) = self;
        Chain(Scoped(first, scope.clone()), Scoped(second, scope)).wrap(downstream)
    }
}

/// An operator after a publisher.
pub struct Operated<P, Op>(pub P, pub Op);

impl<P: Publisher, Op: Operator<P::Item>> Publisher for Operated<P, Op> {
    type Item = Op::Item;

    fn subscribe<S: Subscriber<Op::Item>>(self, subscriber: S) {
        self.0.subscribe(self.1.wrap(subscriber));
    }
}

/// An operator before a subscriber. They are joined at the first signal, so that nothing starts
/// before the whole stream is built.
pub struct Deferred<Op, S, In> {
    parts: Option<(Op, S)>,
    joined: Option<In>,
}

impl<Op, S, In> Deferred<Op, S, In> {
    pub fn new(operator: Op, downstream: S) -> Self {
        Self { parts: Some((operator, downstream)), joined: None }
    }
}

impl<I, Op, S, In> Subscriber<I> for Deferred<Op, S, In>
where
    Op: Operator<I, Input<S> = In>,
    S: Subscriber<Op::Item>,
    In: Subscriber<I>,
{
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        if let Some((operator, downstream)) = self.parts.take() {
            self.joined = Some(operator.wrap(downstream));
        }
        if let Some(input) = &mut self.joined {
            input.on_subscribe(subscription);
        }
    }

    #[inline]
    fn on_next(&mut self, item: I) {
        if let Some(input) = &mut self.joined {
            input.on_next(item);
        }
    }

    #[inline]
    fn on_next_batch(&mut self, items: impl Iterator<Item = I>) {
        if let Some(input) = &mut self.joined {
            input.on_next_batch(items);
        }
    }

    fn on_error(self, error: Error) {
        if let Some(input) = self.joined {
            input.on_error(error);
        }
    }

    fn on_complete(self) {
        if let Some(input) = self.joined {
            input.on_complete();
        }
    }
}

/// An operator of any type.
pub struct BoxOperator<I, O>(Box<dyn FnOnce(BoxSubscriber<O>) -> BoxSubscriber<I> + Send>);

impl<I: 'static, O: 'static> BoxOperator<I, O> {
    pub fn new(operator: impl Operator<I, Item = O>) -> Self {
        Self(Box::new(|downstream| BoxSubscriber::new(operator.wrap(downstream))))
    }
}

impl<I: 'static, O: Send + 'static> Operator<I> for BoxOperator<I, O> {
    type Item = O;
    type Input<S: Subscriber<O>> = BoxSubscriber<I>;

    fn wrap<S: Subscriber<O>>(self, downstream: S) -> BoxSubscriber<I> {
        (self.0)(BoxSubscriber::new(downstream))
    }
}

/// A stream that is built, and has not started.
pub trait Start: Send + 'static {
    fn start(self);
}

impl<P: Publisher + Send + 'static, S: Subscriber<P::Item>> Start for (P, S) {
    fn start(self) {
        self.0.subscribe(self.1);
    }
}

/// Whatever starts stages. As an operator, it does so when its stream starts, and passes all on.
pub struct Starter(Box<dyn FnOnce() + Send>);

impl Starter {
    pub fn new(start: impl FnOnce() + Send + 'static) -> Self {
        Self(Box::new(start))
    }

    pub fn of(stream: impl Start) -> Self {
        Self::new(|| stream.start())
    }

    pub fn before<S>(self, subscriber: S) -> Starting<S> {
        Deferred::new(self, subscriber)
    }
}

/// A subscriber whose first signal runs a [`Starter`].
pub type Starting<S> = Deferred<Starter, S, S>;

impl Start for Starter {
    fn start(self) {
        self.0();
    }
}

impl<T: Send + 'static> Operator<T> for Starter {
    type Item = T;
    type Input<S: Subscriber<T>> = S;

    fn wrap<S: Subscriber<T>>(self, downstream: S) -> S {
        self.start();
        downstream
    }
}
