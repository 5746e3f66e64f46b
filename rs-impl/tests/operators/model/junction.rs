//! Each of the builder's junctions, as itself and as an operation on whole streams.

use std::collections::VecDeque;

use proptest::{prelude::*, sample::Index};
use rs_impl::prelude::*;

use super::token::Item;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Source(u64),
    Broadcast,
    Balance,
    Partition,
    Unzip,
    Merge,
    Preferred,
    Prioritized,
    Concat,
    Interleave,
    Zip,
}

/// A junction with two or three ports on its wide side, and which open outputs it takes.
pub type Node = (Kind, usize, [Index; 3]);

pub fn node() -> impl Strategy<Value = Node> {
    use Kind::*;
    let junctions = [
        Broadcast,
        Balance,
        Partition,
        Unzip,
        Merge,
        Preferred,
        Prioritized,
        Concat,
        Interleave,
        Zip,
    ];
    let kind = prop_oneof![
        1 => prop_oneof![0..3_u64, 0..400_u64].prop_map(Source),
        8 => proptest::sample::select(junctions.to_vec()),
    ];
    (kind, 2..=3_usize, any::<[Index; 3]>())
}

impl Kind {
    pub fn ports(self, g: &mut Graph, width: usize) -> (Vec<Input<Item>>, Vec<Output<Item>>) {
        let one_input = |(input, outputs)| (vec![input], outputs);
        let one_output = |(inputs, output)| (inputs, vec![output]);
        match self {
            Self::Source(_) => unreachable!("a source is no junction"),
            Self::Broadcast => one_input(g.broadcast(width)),
            Self::Balance => one_input(g.balance(width)),
            Self::Partition => {
                one_input(g.partition(width, move |it: &Item| it.0 as usize % width))
            }
            Self::Unzip => {
                let (input, outputs) = g.unzip_with(|it: Item| (it.clone().with(!it.0), it));
                (vec![input], <[_; 2]>::from(outputs).into())
            }
            Self::Merge => one_output(g.merge(width)),
            Self::Preferred => {
                let (preferred, mut others, output) = g.merge_preferred(width - 1);
                others.push(preferred);
                (others, vec![output])
            }
            Self::Prioritized => one_output(g.merge_prioritized(width, &[5, 1, 2][..width])),
            Self::Concat => one_output(g.concat(width)),
            Self::Interleave => one_output(g.interleave(width, 2)),
            Self::Zip => {
                let (inputs, output) =
                    g.zip_with(|a: Item, b: Item| a.clone().with(a.0.wrapping_sub(b.0)));
                (<[_; 2]>::from(inputs).into(), vec![output])
            }
        }
    }

    /// Whether it reads one input while another waits. That stalls if both come from one fan-out.
    pub fn holds_inputs_up(self) -> bool {
        matches!(self, Self::Concat | Self::Interleave | Self::Zip)
    }

    /// Its `width` outputs, unless they depend on timing.
    pub fn on_model(self, inputs: &[Vec<u64>], width: usize) -> Option<Vec<Vec<u64>>> {
        let first = || inputs[0].iter().copied();
        Some(match self {
            Self::Balance | Self::Merge | Self::Preferred | Self::Prioritized => return None,
            Self::Source(length) => vec![Vec::from_iter(0..length)],
            Self::Broadcast => vec![inputs[0].clone(); width],
            Self::Partition => {
                let part =
                    |index| first().filter(|&value| value as usize % width == index).collect();
                (0..width).map(part).collect()
            }
            Self::Unzip => vec![first().map(|value| !value).collect(), inputs[0].clone()],
            Self::Concat => vec![inputs.concat()],
            Self::Zip => vec![first().zip(&inputs[1]).map(|(a, &b)| a.wrapping_sub(b)).collect()],
            Self::Interleave => {
                let (mut turns, mut all) =
                    (VecDeque::from_iter(inputs.iter().map(|it| it.chunks(2))), Vec::new());
                while let Some(mut input) = turns.pop_front() {
                    if let Some(segment) = input.next() {
                        all.extend(segment);
                        turns.push_back(input);
                    }
                }
                vec![all]
            }
        })
    }
}

/// Whether `whole` has exactly the elements of `parts`, each part in its order.
pub fn is_woven_of(whole: &[u64], parts: &[Vec<u64>]) -> bool {
    let mut parts = Vec::from_iter(parts.iter().map(|part| part.iter().peekable()));
    whole.iter().all(|value| parts.iter_mut().any(|part| part.next_if_eq(&value).is_some()))
        && parts.iter_mut().all(|part| part.peek().is_none())
}
