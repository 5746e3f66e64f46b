use rs_api::Error;

use crate::engine::{Context, Inlet, Junction, Outlet, Step};

pub struct Unzip<T, L, R, F> {
    pub input: Inlet<T>,
    pub left: Outlet<L>,
    pub right: Outlet<R>,
    pub split: F,
}

impl<T: Send + 'static, L: Send + 'static, R: Send + 'static, F> Junction for Unzip<T, L, R, F>
where
    F: FnMut(T) -> (L, R) + Send + 'static,
{
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        let wanted = self.left.demand(cx).min(self.right.demand(cx));
        self.input.pull_at_most(cx, wanted);
        for _ in 0..wanted {
            let Some((left, right)) = self.input.next_with(cx.scope(), &mut self.split) else {
                break;
            };
            self.left.gather(left);
            self.right.gather(right);
        }
        self.left.flush(cx);
        self.right.flush(cx);
        Ok(self.input.outcome())
    }
}
