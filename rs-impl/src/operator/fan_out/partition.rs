use rs_api::Error;

use super::FanOut;
use crate::engine::{Context, Inlet, Junction, Outlet, Step};

/// `choose` gives the index of an element's output.
pub fn partition<T: Send + 'static, F: FnMut(&T) -> usize + Send + 'static>(
    choose: F,
) -> FanOut<T, F> {
    FanOut(choose, |choose, input, outlets| {
        Box::new(Partitioning { input, outlets, choose, held: None, touched: Vec::new() })
    })
}

/// `when` sends an element to the first output, and not the second.
pub fn divert<T: Send + 'static, F: FnMut(&T) -> bool + Send + 'static>(when: F) -> FanOut<T, F> {
    FanOut(when, |mut when, input, outlets| {
        partition(move |item: &T| usize::from(!when(item))).junction(input, outlets)
    })
}

struct Partitioning<T, F> {
    input: Inlet<T>,
    outlets: Vec<Outlet<T>>,
    choose: F,
    /// The element whose output has no demand.
    held: Option<(usize, T)>,
    /// The outlets that have elements to flush.
    touched: Vec<usize>,
}

impl<T: Send + 'static, F: FnMut(&T) -> usize + Send + 'static> Junction for Partitioning<T, F> {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        let (Self { input, outlets, choose, held, touched }, scope) = (self, cx.scope());
        input.pull(cx);
        while let Some((index, item)) =
            held.take().or_else(|| input.next_with(scope, |item| (choose(&item), item)))
        {
            let Some(outlet) = outlets.get_mut(index) else {
                input.fail(scope.blame(no_such_output("partition", index, outlets.len())));
                break;
            };
            if !outlet.has_gathered() {
                touched.push(index);
            }
            if let Some(item) = outlet.offer(cx, item) {
                *held = Some((index, item));
                break;
            }
        }
        touched.drain(..).for_each(|index| outlets[index].flush(cx));
        let Some((index, _)) = held else { return Ok(input.outcome()) };
        cx.wait_for_port(outlets[*index].port());
        Ok(input.wait())
    }
}

pub fn no_such_output(junction: &str, index: usize, count: usize) -> Error {
    Error::new(format!(
        "the function of `{junction}` chose the index {index}, which is not below {count}"
    ))
}
