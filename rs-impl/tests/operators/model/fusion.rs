//! Generated pipelines that are at hand, against the same ones with subscriptions.

use std::{
    iter,
    panic::resume_unwind,
    sync::{Arc, Mutex},
    task::{Context, Waker},
};

use futures::{FutureExt, executor::block_on};
use proptest::{collection::vec, prelude::*};
use rs_api::{BoxPublisher, Publisher, Subscriber};
use rs_impl::prelude::*;

use super::{
    check,
    token::{Item, Token, values},
};

type Stepped = Result<Option<Item>, Error>;

/// A boxed iterator would be read with `next`. This passes `find_map` on, as a typed chain does.
struct Steps(Box<dyn FnMut(Body<'_>) -> Option<()> + Send>);
type Body<'a> = &'a mut dyn FnMut(Stepped) -> Option<()>;

impl Iterator for Steps {
    type Item = Stepped;

    fn next(&mut self) -> Option<Stepped> {
        self.find_map(Some)
    }

    fn find_map<B, F: FnMut(Stepped) -> Option<B>>(&mut self, mut f: F) -> Option<B> {
        let mut found = None;
        self.0(&mut |step| f(step).map(|it| found = Some(it)));
        found
    }
}

/// A pipeline of any type, which is at hand if it is `FUSED`.
enum Erased<const FUSED: bool> {
    Steps(Box<dyn FnOnce() -> Steps + Send>),
    Publisher(BoxPublisher<Item>),
}

impl<const FUSED: bool> Erased<FUSED> {
    fn new<P: Publisher<Item = Item> + Send + 'static>(publisher: P) -> Self {
        if !FUSED {
            return Self::Publisher(BoxPublisher::new(publisher));
        }
        assert!(P::IS_AT_HAND);
        Self::Steps(Box::new(|| {
            let mut steps = publisher.into_steps();
            Steps(Box::new(move |body| steps.find_map(body)))
        }))
    }
}

impl<const FUSED: bool> Publisher for Erased<FUSED> {
    type Item = Item;
    const IS_AT_HAND: bool = FUSED;

    fn subscribe<S: Subscriber<Item>>(self, subscriber: S) {
        let Self::Publisher(publisher) = self else { panic!("a fused stream was subscribed to") };
        publisher.subscribe(subscriber);
    }

    fn into_steps(self) -> impl Iterator<Item = Stepped> + Send + 'static {
        let Self::Steps(steps) = self else { panic!("it is not at hand") };
        steps()
    }
}

/// A source of `0..length`, or operators behind another pipeline.
#[derive(Clone, Debug)]
enum Plan {
    Source { length: u64, end: End },
    Unary { before: Box<Plan>, operator: u8, argument: u64, panics_at: u64 },
    Binary { before: Box<Plan>, operator: u8, other: Box<Plan> },
}

#[derive(Clone, Copy, Debug)]
enum End {
    Completes,
    Fails,
    Panics,
    PanicsWhenDropped,
}

fn plan() -> impl Strategy<Value = Plan> {
    use End::*;
    let ends = [Completes, Completes, Completes, Fails, Panics, PanicsWhenDropped];
    let source = (prop_oneof![0..6u64, 0..300u64], proptest::sample::select(ends.to_vec()));
    source.prop_map(|(length, end)| Plan::Source { length, end }).prop_recursive(5, 12, 2, |plan| {
        let plan = plan.prop_map(Box::new);
        prop_oneof![
            3 => (plan.clone(), 0..19u8, 0..5u64, prop_oneof![0..8u64, Just(u64::MAX), Just(u64::MAX)]).prop_map(
                |(before, operator, argument, panics_at)| Plan::Unary { before, operator, argument, panics_at }
            ),
            1 => (plan.clone(), 0..6u8, plan)
                .prop_map(|(before, operator, other)| Plan::Binary { before, operator, other }),
        ]
    })
}

fn blow(message: &'static str) -> ! {
    // Unlike `panic!`, this prints nothing.
    resume_unwind(Box::new(message))
}

struct Bomb;

impl Drop for Bomb {
    fn drop(&mut self) {
        blow("in a drop");
    }
}

fn source<const FUSED: bool>(length: u64, end: End, token: &Token) -> Erased<FUSED> {
    let token = token.clone();
    let items = (0..length).map(move |x| token.item(x));
    match end {
        End::Completes => Erased::new(Source::from_iter(items)),
        End::Fails => Erased::new(Source::from_iter(items).concat(Source::failed("at the end"))),
        End::Panics => {
            Erased::new(Source::from_iter(items.chain(iter::from_fn(|| blow("in next")))))
        }
        End::PanicsWhenDropped => {
            let bomb = Bomb;
            Erased::new(Source::from_iter(items.inspect(move |_| _ = &bomb)))
        }
    }
}

fn build<const FUSED: bool>(plan: &Plan, token: &Token) -> Erased<FUSED> {
    let part = |plan| Source::from_publisher(build::<FUSED>(plan, token));
    match plan {
        &Plan::Source { length, end } => source(length, end, token),
        &Plan::Unary { ref before, operator, argument: n, panics_at } => {
            let (it, size, held) = (part(before), n as usize + 1, token.clone());
            let see = move |x: &Item| if x.0 == panics_at { blow("in a closure") } else { x.0 };
            let add = move |a: Item, b: Item| a.clone().with(a.0.wrapping_add(see(&b)));
            let first = |group: Vec<Item>| group[0].clone().with(group[0].0 + group.len() as u64);
            match operator {
                0 => Erased::new(it.map(move |x| held.item(see(&x) / 2))),
                1 => Erased::new(
                    it.try_map(move |x| if see(&x) == n { Err("refused") } else { Ok(x) }),
                ),
                2 => Erased::new(it.filter(move |x| see(x) % (n + 1) == 0)),
                3 => Erased::new(it.take(n)),
                4 => Erased::new(it.take_while(move |x| see(x) < n * 20)),
                5 => Erased::new(it.skip(n)),
                6 => Erased::new(it.limit(n * 20)),
                7 => Erased::new(it.dedup()),
                8 => Erased::new(it.grouped(size).map(first)),
                9 => Erased::new(it.grouped_weighted(n + 1, move |x| see(x) % 3).map(first)),
                10 => Erased::new(it.sliding(size, 2).map(first)),
                11 => Erased::new(it.fold(held.item(n), add)),
                12 => Erased::new(it.reduce(add)),
                13 => Erased::new(it.scan(held.item(n), add)),
                14 => Erased::new(it.intersperse(held.item(n))),
                15 => Erased::new(it.map_concat(move |x| {
                    (0..see(&x) % 4)
                        .map(move |y| x.clone().with(y + n))
                        .inspect(move |y| _ = see(y))
                })),
                16 => Erased::new(it.stateful_map(
                    || 0,
                    move |count, x| x.clone().with(std::mem::replace(count, see(&x))),
                    move |count| Some(held.item(count)).inspect(|x| _ = see(x)),
                )),
                17 => Erased::new(
                    it.recover(move |_| (n > 0).then(|| held.item(n)).inspect(|x| _ = see(x))),
                ),
                _ => Erased::new(it.flat_map_concat(move |x| {
                    let end = if see(&x) == 9 * n { End::Fails } else { End::Completes };
                    source::<FUSED>(x.0 % 4, end, &held)
                })),
            }
        }
        Plan::Binary { before, operator, other } => {
            let (it, again, held) = (part(before), other.clone(), token.clone());
            match operator {
                0 => Erased::new(it.concat(part(other))),
                1 => Erased::new(it.prepend(part(other))),
                2 => Erased::new(it.or_else(part(other))),
                3 => Erased::new(it.recover_with(2, move |_| Some(build::<FUSED>(&again, &held)))),
                4 => {
                    Erased::new(it.take(3).flat_map_concat(move |_| build::<FUSED>(&again, &held)))
                }
                _ => Erased::new(it.zip_with(Source::repeat(()), |x, ()| x)),
            }
        }
    }
}

/// The elements, the end, and whether anything outlived the stream.
fn outcome<const FUSED: bool>(plan: &Plan) -> (Vec<u64>, Option<String>, bool) {
    let (token, items) = (Token::default(), Arc::new(Mutex::new(Vec::new())));
    let (source, seen) = (Source::from_publisher(build::<FUSED>(plan, &token)), items.clone());
    let note = move |(), x: Item| seen.lock().unwrap().push(x.0);
    let end = block_on(source.run_fold((), note));
    (items.lock().unwrap().clone(), end.err().map(|error| error.to_string()), token.is_held())
}

#[test]
fn a_fused_run_is_like_one_with_subscriptions() {
    // Two of them in a blueprint that is dropped before it runs would abort, fused or not.
    let has_one_bomb = |plan: &Plan| format!("{plan:?}").matches("PanicsWhenDropped").count() < 2;
    check(5_000, plan().prop_filter("two drops panic", has_one_bomb), |plan| {
        let unfused = outcome::<false>(&plan);
        assert!(!unfused.2);
        assert_eq!(outcome::<true>(&plan), unfused);
        // A collection takes one element at a time, so each operator is left and entered again.
        let collected = Source::from_publisher(build::<true>(&plan, &Token::default()));
        let collected = block_on(collected.run_collect()).map(values).map_err(|it| it.to_string());
        assert_eq!(collected, unfused.1.map_or(Ok(unfused.0), Err));
    });
}

#[test]
fn a_fused_zip_pairs_in_order_and_passes_on_the_failure_that_is_next() {
    let side = || (vec(any::<bool>(), 0..9), any::<bool>());
    check(1_000, (side(), side()), |((left, left_fails), (right, right_fails))| {
        let source = |kept: &[bool], fails: bool| {
            let items = Source::from_iter(kept.to_vec()).enumerate().filter(|it| it.1);
            items.concat(Source::from_iter(fails.then_some(())).try_map(|()| Err("failed")))
        };
        let zip = || source(&left, left_fails).zip(source(&right, right_fails));
        let count = |kept: &[bool]| kept.iter().filter(|it| **it).count();
        let fused = block_on(zip().map(Some).recover(|_| Some(None)).run_collect::<Vec<_>>());
        let unfused = zip().boxed().map(Some).recover(|_| Some(None)).run_collect::<Vec<_>>();
        let (fused, unfused) = (fused.unwrap(), block_on(unfused).unwrap());
        // Where both end at once, the stage reports whichever end it learns first.
        if count(&left) == count(&right) && left_fails != right_fails {
            assert!(fused.iter().flatten().eq(unfused.iter().flatten()));
        } else {
            assert_eq!(fused, unfused);
        }
    });
}

#[test]
fn an_awaited_endless_stream_yields_with_no_runtime() {
    let mut cx = Context::from_waker(Waker::noop());
    let mut emitting = Box::pin(Source::repeat(1).run_for_each(drop));
    let mut dropping = Box::pin(Source::repeat(1).filter(|_| false).run_for_each(drop));
    let nested = Source::single(1).flat_map_concat(|_| Source::repeat(1).fold(0, |_, x| x));
    let mut nested = Box::pin(nested.run_for_each(drop));
    for _ in 0..3 {
        assert!(emitting.poll_unpin(&mut cx).is_pending());
        assert!(dropping.poll_unpin(&mut cx).is_pending());
        assert!(nested.poll_unpin(&mut cx).is_pending());
    }
}
