use rs_api::Error;

use super::{
    backlog::Backlog,
    parent::{Full, Parent, Substream, UnreadTimeout, substream},
};
use crate::engine::{Context, Inlet, Junction, Outlet, Step};

#[derive(Clone)]
pub struct Split<F> {
    /// Where the stream is cut at an element that passes the test.
    pub cut: Cut,
    pub test: F,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    Before,
    After,
}

impl Cut {
    fn name(self) -> &'static str {
        if self == Self::Before { "split_when" } else { "split_after" }
    }
}

pub fn split<T: Send + 'static, F: FnMut(&T) -> bool + Send + 'static>(
    cut: Cut,
    test: F,
) -> Parent<T, Split<F>, Substream<T>> {
    Parent(cut.name(), Split { cut, test }, |rule, input, output| {
        let (part, held, unread, backlog) = Default::default();
        Box::new(Splitting { rule, input, output, part, held, unread, backlog })
    })
}

struct Splitting<T, F> {
    rule: Split<F>,
    input: Inlet<T>,
    output: Outlet<Substream<T>>,
    part: Option<Outlet<T>>,
    /// The element that has found no room, and whether its part ends with it.
    held: Option<(T, bool)>,
    unread: UnreadTimeout,
    backlog: Backlog,
}

impl<T: Send + 'static, F: FnMut(&T) -> bool + Send + 'static> Splitting<T, F> {
    /// An error is the failure of a part.
    fn route(&mut self, cx: &mut Context<'_>) -> Result<(), Error> {
        loop {
            let (item, is_last) = match self.held.take() {
                Some(held) => held,
                None => {
                    let test = |item| ((self.rule.test)(&item), item);
                    let Some((cuts, item)) = self.input.next_with(cx.scope(), test) else {
                        return Ok(());
                    };
                    if cuts && self.rule.cut == Cut::Before {
                        self.end_part(cx)?;
                    }
                    (item, cuts && self.rule.cut == Cut::After)
                }
            };
            let refused = match self.current_part(cx) {
                Some(part) => part.offer(cx, item),
                None => Some(item),
            };
            if let Some(item) = refused {
                self.held = Some((item, is_last));
                return Ok(());
            }
            self.unread.renew();
            if is_last {
                self.end_part(cx)?;
            }
        }
    }

    /// Starts one, if there is none and downstream wants one.
    #[inline]
    fn current_part(&mut self, cx: &mut Context<'_>) -> Option<&mut Outlet<T>> {
        if self.part.is_none()
            && self.output.demand(cx) > 0
            && !self.output.is_closed()
            && self.backlog.has_room(0, cx)
        {
            let (mut part, source) =
                substream(cx.scope(), Some((self.output.port(), &self.backlog)));
            part.attach(cx);
            self.part = Some(part);
            self.output.emit_held(cx, &mut Some(source));
        }
        self.part.as_mut()
    }

    fn flush(&mut self, cx: &mut Context<'_>) -> Result<(), Error> {
        let Some(part) = &mut self.part else { return Ok(()) };
        part.flush(cx);
        part.port().cause().map_or(Ok(()), Err)
    }

    fn end_part(&mut self, cx: &mut Context<'_>) -> Result<(), Error> {
        self.flush(cx)?;
        self.part.take().into_iter().for_each(|mut part| part.end(Ok(())));
        Ok(())
    }
}

impl<T: Send + 'static, F: FnMut(&T) -> bool + Send + 'static> Junction for Splitting<T, F> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        self.input.pull(cx);
        let routed =
            self.route(cx).and_then(|()| match self.held.is_none() && self.input.is_complete() {
                true => self.end_part(cx),
                false => self.flush(cx),
            });
        Ok(match (routed, &self.part, &self.held) {
            (Err(cause), ..) => Step::Fail(cause),
            _ if self.output.is_closed() && self.part.iter().all(Outlet::is_closed) => {
                Step::Complete
            }
            (_, Some(part), Some(_)) => {
                cx.wait_for_port(part.port());
                if !self.backlog.is_merged() {
                    self.unread.wait_for(part.port(), self.rule.cut.name(), Full::Substream, cx)?;
                }
                self.input.wait()
            }
            (.., Some(_)) => self.input.wait(),
            (.., None) => self.input.outcome(),
        })
    }

    fn halted(&mut self, cause: &Error) {
        self.part.iter_mut().for_each(|part| part.end(Err(cause.clone())));
    }
}
