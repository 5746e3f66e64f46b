use rs_api::Error;

use super::FanOut;
use crate::engine::{Context, Inlet, Junction, Outlet, Step};

/// The function that gives the index of an element's output.
pub struct Partition<F>(pub F);

impl<T: Send + 'static, F: FnMut(&T) -> usize + Send + 'static> FanOut<T> for Partition<F> {
    fn junction(self, input: Inlet<T>, outlets: Vec<Outlet<T>>) -> impl Junction {
        Partitioning { input, outlets, choose: self.0, held: None }
    }
}

/// The test that sends an element to the first output, and not the second.
#[derive(Clone)]
pub struct Divert<F>(pub F);

impl<T: Send + 'static, F: FnMut(&T) -> bool + Send + 'static> FanOut<T> for Divert<F> {
    fn junction(mut self, input: Inlet<T>, outlets: Vec<Outlet<T>>) -> impl Junction {
        Partition(move |item: &T| usize::from(!self.0(item))).junction(input, outlets)
    }
}

struct Partitioning<T, F> {
    input: Inlet<T>,
    outlets: Vec<Outlet<T>>,
    choose: F,
    /// The element whose output has no demand.
    held: Option<(usize, T)>,
}

impl<T: Send + 'static, F: FnMut(&T) -> usize + Send + 'static> Junction for Partitioning<T, F> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        let (Self { input, outlets, choose, held }, scope) = (self, cx.scope());
        input.pull(cx);
        while let Some((index, item)) =
            held.take().or_else(|| input.next_with(scope, |item| (choose(&item), item)))
        {
            let Some(outlet) = outlets.get_mut(index) else {
                input.fail(scope.blame(no_such_output("partition", index, outlets.len())));
                break;
            };
            if let Some(item) = outlet.offer(cx, item) {
                *held = Some((index, item));
                break;
            }
        }
        outlets.iter_mut().for_each(|outlet| outlet.flush(cx));
        Ok(if held.is_some() { input.wait() } else { input.outcome() })
    }
}

pub fn no_such_output(junction: &str, index: usize, count: usize) -> Error {
    Error::new(format!(
        "the function of `{junction}` chose the index {index}, which is not below {count}"
    ))
}
