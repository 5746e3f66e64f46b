use std::sync::Arc;

use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{Context, Inlet, InletSet, Scope, Stage, Staged, Step, Streams};

/// What the streams stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum Inner {
    /// A graceful shutdown completes them.
    Sources,
    /// They were accepted, so a graceful shutdown lets them finish.
    Elements,
    /// Likewise. Each counts towards its parent's backlog until its last element is out.
    Substreams,
}

pub type Merged<T, F, U> = Staged<T, (Inner, usize, F), FlatMapMerge<T, F, U>>;

pub fn merged<T, F, U>(inner: Inner, breadth: usize, f: F) -> Merged<T, F, U> {
    Staged((inner, breadth, f), |(inner, breadth, f), input| FlatMapMerge {
        input,
        inner,
        breadth,
        f,
        streams: InletSet::of(Streams::Inner),
        scope: None,
    })
}

pub struct FlatMapMerge<T, F, U> {
    input: Inlet<T>,
    inner: Inner,
    breadth: usize,
    f: F,
    streams: InletSet<U>,
    /// That of the streams.
    scope: Option<Scope>,
}

impl<T: Send + 'static, F: FnMut(T) -> P + Send + 'static, P: Publisher> Stage
    for FlatMapMerge<T, F, P::Item>
{
    type Item = P::Item;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<P::Item>>) -> Result<Step, Error> {
        let Self { input, streams, scope, .. } = self;
        let prefetch = cx.scope().prefetch();
        let room = match self.inner {
            // While many wait for downstream, a new one starts only as elements go out.
            Inner::Substreams => prefetch.saturating_sub(streams.waiting()).max(cx.demand().min(1)),
            Inner::Sources | Inner::Elements => self.breadth - streams.len(),
        };
        input.pull_up_to(cx, room.min(prefetch));
        for _ in 0..room {
            let Some(publisher) = input.next_with(cx.scope(), &mut self.f) else { break };
            let scope = scope.get_or_insert_with(|| match self.inner {
                Inner::Sources => cx.scope().clone(),
                Inner::Elements | Inner::Substreams => cx.scope().inner(),
            });
            if self.inner == Inner::Substreams {
                *scope = scope.with(|settings| settings.guards = Some(Arc::default()));
            }
            streams.subscribe(scope, cx, publisher);
            if streams.failure().is_some() {
                break;
            }
        }

        let running = streams.len();
        streams.emit(cx);
        if let Some(error) = streams.failure() {
            input.fail(cx.scope().blame(error.clone()));
        }
        Ok(match streams.len() {
            now if now < running => Step::Again,
            0 => input.outcome(),
            _ => input.wait(),
        })
    }
}
