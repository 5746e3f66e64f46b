//! Blueprints whose types can be written down.

use rs_api::BoxSubscriber;

use super::{Flow, FlowDef, Runnable, RunnableDef, Sink, SinkDef, Source, SourceDef};
use crate::{
    blueprint::{
        part::{BoxOperator, BoxPart, BoxScopedPublisher, BoxSinkPart, SinkPart, Start, Starter},
        picture::{Draw, Picture},
    },
    engine::{Operator, ScopedPublisher},
};

/// Any [`Source`] of `T` with the materialized value `M`. Made by [`Source::boxed`].
pub type BoxSource<T, M = ()> = Source<T, Boxed<NeedsBoxedClone<(BoxScopedPublisher<T>, M)>>>;
/// A [`BoxSource`] that is `Clone`. Made by [`Source::boxed_clone`].
pub type BoxCloneSource<T, M = ()> = Source<T, Boxed<Cloning<(BoxScopedPublisher<T>, M)>>>;
/// Any [`Flow`] from `I` to `O` with the materialized value `M`. Made by [`Flow::boxed`].
pub type BoxFlow<I, O, M = ()> = Flow<I, O, Boxed<NeedsBoxedClone<(BoxOperator<I, O>, M)>>>;
/// A [`BoxFlow`] that is `Clone`. Made by [`Flow::boxed_clone`].
pub type BoxCloneFlow<I, O, M = ()> = Flow<I, O, Boxed<Cloning<(BoxOperator<I, O>, M)>>>;
/// Any [`Sink`] of `T` with the materialized value `M`. Made by [`Sink::boxed`].
pub type BoxSink<T, M = ()> = Sink<T, Boxed<NeedsBoxedClone<(BoxSinkPart<T>, M)>>>;
/// A [`BoxSink`] that is `Clone`. Made by [`Sink::boxed_clone`].
pub type BoxCloneSink<T, M = ()> = Sink<T, Boxed<Cloning<(BoxSinkPart<T>, M)>>>;
/// Any [`Runnable`] with the materialized value `M`. Made by [`Runnable::boxed`].
pub type BoxRunnable<M = ()> = Runnable<Boxed<NeedsBoxedClone<(Starter, M)>>>;
/// A [`BoxRunnable`] that is `Clone`. Made by [`Runnable::boxed_clone`].
pub type BoxCloneRunnable<M = ()> = Runnable<Boxed<Cloning<(Starter, M)>>>;

/// A definition of any type.
#[derive(Clone)]
pub struct Boxed<B>(B);

impl<B: Build> Draw for Boxed<B> {
    fn draw(&self, picture: &mut Picture) {
        self.0.part().draw(picture);
    }
}

/// A box of either kind.
pub trait Build: Send + 'static {
    type Built;

    fn build(self) -> Self::Built;
    fn part(&self) -> &dyn Draw;
}

/// The box of `boxed`. The name is for the error at a `clone`.
pub struct NeedsBoxedClone<R>(Box<dyn Part<R>>);

pub struct Cloning<R>(Box<dyn ClonePart<R>>);

trait Part<R>: Send {
    fn build(self: Box<Self>) -> R;
    fn def(&self) -> &dyn Draw;
}

/// A definition, and the function that builds and boxes it.
impl<R, D: Draw + Send> Part<R> for (D, fn(D) -> R) {
    fn build(self: Box<Self>) -> R {
        self.1(self.0)
    }

    fn def(&self) -> &dyn Draw {
        &self.0
    }
}

trait ClonePart<R>: Part<R> {
    fn clone_box(&self) -> Box<dyn ClonePart<R>>;
}

impl<R, P: Part<R> + Clone + 'static> ClonePart<R> for P {
    fn clone_box(&self) -> Box<dyn ClonePart<R>> {
        Box::new(self.clone())
    }
}

impl<R: 'static> Clone for Cloning<R> {
    fn clone(&self) -> Self {
        Self(self.0.clone_box())
    }
}

impl<R: 'static> Build for NeedsBoxedClone<R> {
    type Built = R;

    fn build(self) -> R {
        self.0.build()
    }

    fn part(&self) -> &dyn Draw {
        self.0.def()
    }
}

impl<R: 'static> Build for Cloning<R> {
    type Built = R;

    fn build(self) -> R {
        self.0.build()
    }

    fn part(&self) -> &dyn Draw {
        self.0.def()
    }
}

impl<T, M, B> SourceDef for Boxed<B>
where
    T: Send + 'static,
    M: Send + 'static,
    B: Build<Built = (BoxScopedPublisher<T>, M)>,
{
    type Item = T;
    type Mat = M;
    type Publisher = BoxScopedPublisher<T>;

    fn build(self) -> B::Built {
        self.0.build()
    }
}

impl<I: 'static, O, M, B> FlowDef<I> for Boxed<B>
where
    O: Send + 'static,
    M: Send + 'static,
    B: Build<Built = (BoxOperator<I, O>, M)>,
{
    type Item = O;
    type Mat = M;
    type Operator = BoxOperator<I, O>;

    fn build(self) -> B::Built {
        self.0.build()
    }
}

impl<T: 'static, M: Send + 'static, B: Build<Built = (BoxSinkPart<T>, M)>> SinkDef<T> for Boxed<B> {
    type Mat = M;
    type Subscriber = BoxSubscriber<T>;
    type Part = BoxSinkPart<T>;

    fn build(self) -> B::Built {
        self.0.build()
    }
}

impl<M: Send + 'static, B: Build<Built = (Starter, M)>> RunnableDef for Boxed<B> {
    type Mat = M;
    type Stream = Starter;

    fn build(self) -> B::Built {
        self.0.build()
    }
}

/// The two boxing methods of a blueprint, from the expression that boxes its part.
macro_rules! boxing {
    ($single:ty, $cloning:ty, |$part:pat_param| $boxed:expr) => {
        /// Erases the stages from the type, at the cost of one dynamic call for each element.
        pub fn boxed(self) -> $single {
            let build: fn(D) -> _ = |def| {
                let ($part, mat) = def.build();
                ($boxed, mat)
            };
            <$single>::from_def(Boxed(NeedsBoxedClone(Box::new((self.def, build)))))
        }

        /// Like [`boxed`](Self::boxed), and stays `Clone`.
        pub fn boxed_clone(self) -> $cloning
        where
            D: Clone,
        {
            let build: fn(D) -> _ = |def| {
                let ($part, mat) = def.build();
                ($boxed, mat)
            };
            <$cloning>::from_def(Boxed(Cloning(Box::new((self.def, build)))))
        }
    };
}

impl<T: Send + 'static, D: SourceDef<Item = T>> Source<T, D> {
    boxing!(BoxSource<T, D::Mat>, BoxCloneSource<T, D::Mat>, |source| {
        BoxPart::new(|subscriber: BoxSubscriber<T>, scope: &_| source.subscribe_in(subscriber, scope))
    });
}

impl<I: 'static, O: 'static, D: FlowDef<I, Item = O>> Flow<I, O, D> {
    boxing!(BoxFlow<I, O, D::Mat>, BoxCloneFlow<I, O, D::Mat>, |mut operator| {
        BoxPart::handled_by(operator.handler(), |downstream: BoxSubscriber<O>, scope: &_| {
            BoxSubscriber::new(operator.wrap(downstream, scope))
        })
    });
}

impl<T: 'static, D: SinkDef<T>> Sink<T, D> {
    boxing!(BoxSink<T, D::Mat>, BoxCloneSink<T, D::Mat>, |mut sink| {
        BoxPart::handled_by(sink.handler(), |(), scope: &_| BoxSubscriber::new(sink.into_subscriber(scope)))
    });
}

impl<D: RunnableDef> Runnable<D> {
    boxing!(BoxRunnable<D::Mat>, BoxCloneRunnable<D::Mat>, |stream| {
        BoxPart::new(|(), scope: &_| stream.start(scope))
    });
}
