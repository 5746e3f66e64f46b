//! Which elements have been sent, and which have yet to arrive.

use std::collections::{BTreeSet, HashMap};

use super::Claims;
use crate::polling::items::Item;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// Its send is `Pending`. It may arrive already.
    Sending,
    /// It must arrive.
    Sent,
    /// Its send was given up. It may arrive, at any time.
    Abandoned,
}

pub struct Ledger {
    /// The sender and the fate of each element.
    elements: Vec<(usize, Fate)>,
    /// The elements that have not arrived: for each receiver of a broadcast, or else for all.
    missing: Vec<BTreeSet<u64>>,
    /// For a receiver and a sender, the latest element.
    latest: HashMap<(usize, usize), u64>,
    /// A receiver that gives up may put back an element that later ones have passed.
    pub may_reorder: bool,
}

impl Ledger {
    pub fn new(claims: &Claims) -> Self {
        let copies = if claims.is_broadcast { claims.receivers } else { 1 };
        let missing = vec![BTreeSet::new(); copies];
        Self {
            elements: Vec::new(),
            missing,
            latest: HashMap::new(),
            may_reorder: claims.is_unordered,
        }
    }

    pub fn started(&self) -> u64 {
        self.elements.len() as u64
    }

    pub fn start(&mut self, sender: usize) -> u64 {
        let index = self.started();
        self.elements.push((sender, Fate::Sending));
        self.missing.iter_mut().for_each(|missing| _ = missing.insert(index));
        index
    }

    /// The first fate after `Sending` stands.
    pub fn decide(&mut self, element: u64, fate: Fate) {
        let known = &mut self.elements[element as usize].1;
        *known = if *known == Fate::Sending { fate } else { *known };
    }

    fn fate(&self, element: u64) -> Fate {
        self.elements[element as usize].1
    }

    pub fn has_all_arrived(&self) -> bool {
        self.missing.iter().all(BTreeSet::is_empty)
    }

    /// An element that `receiver`, or another in its place, must still get.
    pub fn owed_to(&self, receiver: usize) -> Option<u64> {
        let missing = &self.missing[receiver % self.missing.len()];
        missing.iter().copied().find(|&element| self.fate(element) == Fate::Sent)
    }

    /// An item that the kit cannot identify counts as the first element that it could be.
    pub fn arrive(&mut self, receiver: usize, item: &Item) -> Result<(), String> {
        let copy = receiver % self.missing.len();
        let fits = || self.missing[copy].iter().copied().filter(|&it| item.is(it));
        let Some(element) = fits().find(|&it| self.fate(it) != Fate::Abandoned).or(fits().next())
        else {
            return Err(match item {
                Item::Element(index) => format!("Element({index}) arrived twice"),
                _ => "more arrived than was sent or signalled, or something else".to_owned(),
            });
        };
        self.missing[copy].remove(&element);
        let (sender, fate) = self.elements[element as usize];
        if fate == Fate::Abandoned || self.may_reorder || !matches!(item, Item::Element(_)) {
            return Ok(());
        }
        match self.latest.insert((receiver, sender), element).filter(|&latest| latest > element) {
            Some(latest) => Err(format!("Element({element}) arrived after Element({latest})")),
            None => Ok(()),
        }
    }
}
