//! A keyed set of futures, whose changes wake the task that waits on it.

use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use futures::{FutureExt, Stream};
use rs_tck::{Element, Later};

use super::super::{Rules, Specimen};
use super::yield_now;
use Fault::*;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    InsertWakesOnlyIfEmpty,
    RemoveDoesNotWake,
    ClearDoesNotWake,
    /// Takes the key for a position, which it is only until an entry leaves.
    RemovesByPosition,
    UpdateLosesEntry,
    ClearLeaks,
    ChangesWakeFirstWaker,
    EntriesWakeFirstWaker,
    EndsIfNoneIsReady,
    Spins,
    DropLeaks,
}

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    PendingWhileEmpty,
    /// Leaves it to the user to poll again after a change.
    NeverWakes,
}

pub struct Set {
    fault: Option<Fault>,
    quirk: Option<Quirk>,
    entries: Vec<(usize, Later)>,
    inserted: usize,
    waker: Option<Waker>,
    first_waker: Option<Waker>,
}

impl Set {
    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn wake(&self) {
        if let Some(waker) = self.waker.as_ref().filter(|_| self.quirk != Some(Quirk::NeverWakes)) {
            waker.wake_by_ref();
        }
    }

    fn take(&mut self, key: usize) -> Option<(usize, Later)> {
        let at = self.entries.iter().position(|entry| entry.0 == key)?;
        Some(self.entries.remove(at))
    }

    pub fn insert(&mut self, element: Element) -> usize {
        if self.entries.is_empty() || !self.has(InsertWakesOnlyIfEmpty) {
            self.wake();
        }
        self.entries.push((self.inserted, element.later()));
        self.inserted += 1;
        self.inserted - 1
    }

    pub fn remove(&mut self, key: usize) {
        let other = self.entries.get(key).filter(|_| self.has(RemovesByPosition));
        self.take(other.map_or(key, |entry| entry.0));
        // The stream has ended now, which its task must learn.
        if self.entries.is_empty() && !self.has(RemoveDoesNotWake) {
            self.wake();
        }
    }

    /// Moves an entry to the back.
    pub fn demote(&mut self, key: usize) {
        let entry = self.take(key);
        // Puts it behind the last of the others, and there may be none.
        if !(self.entries.is_empty() && self.has(UpdateLosesEntry)) {
            self.entries.extend(entry);
        }
    }

    pub fn clear(&mut self) {
        let entries = mem::take(&mut self.entries);
        if self.has(ClearLeaks) {
            mem::forget(entries);
        }
        if !self.has(ClearDoesNotWake) {
            self.wake();
        }
    }
}

impl Stream for Set {
    type Item = Element;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Element>> {
        let first = self.first_waker.get_or_insert_with(|| cx.waker().clone()).clone();
        let waker = |stale| if stale { &first } else { cx.waker() };
        self.waker = Some(waker(self.has(ChangesWakeFirstWaker)).clone());
        let cx = &mut Context::from_waker(waker(self.has(EntriesWakeFirstWaker)));
        for at in 0..self.entries.len() {
            if let Poll::Ready(element) = self.entries[at].1.poll_unpin(cx) {
                drop(self.entries.remove(at));
                return Poll::Ready(Some(element));
            }
        }
        let ended = self.entries.is_empty() && self.quirk != Some(Quirk::PendingWhileEmpty);
        match self.fault {
            _ if ended => Poll::Ready(None),
            Some(EndsIfNoneIsReady) => Poll::Ready(None),
            Some(Spins) => yield_now(cx),
            _ => Poll::Pending,
        }
    }
}

impl Drop for Set {
    fn drop(&mut self) {
        if self.has(DropLeaks) {
            mem::forget(mem::take(&mut self.entries));
        }
    }
}

pub type SetSpecimen = Specimen<Arc<dyn Fn() -> Set + Send + Sync>>;

pub fn sets() -> Vec<SetSpecimen> {
    let specimen = |name, rules: Rules, fault, quirk| -> SetSpecimen {
        let make = Arc::new(move || Set {
            fault,
            quirk,
            entries: Vec::new(),
            inserted: 0,
            waker: None,
            first_waker: None,
        });
        Specimen { name, rules, racy: false, make }
    };
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault), None);
    vec![
        specimen("plain_set", &[], None, None),
        specimen("set_is_pending_while_empty", &[], None, Some(Quirk::PendingWhileEmpty)),
        specimen("set_leaves_polling_to_its_user", &[], None, Some(Quirk::NeverWakes)),
        faulty("set_wakes_only_for_its_first_entry", &["P1"], InsertWakesOnlyIfEmpty),
        faulty("set_emptied_by_remove_wakes_nobody", &["P1", "1.5"], RemoveDoesNotWake),
        faulty("set_emptied_by_clear_wakes_nobody", &["P1", "1.5"], ClearDoesNotWake),
        faulty("set_removes_the_wrong_entry", &["R4"], RemovesByPosition),
        faulty("set_update_loses_an_only_entry", &["R4", "P1"], UpdateLosesEntry),
        faulty("set_leaks_what_it_clears", &["P5"], ClearLeaks),
        faulty("set_changes_wake_its_first_waker", &["P2", "P1"], ChangesWakeFirstWaker),
        faulty("set_entries_wake_its_first_waker", &["P2"], EntriesWakeFirstWaker),
        faulty("set_ends_if_no_entry_is_ready", &["R4"], EndsIfNoneIsReady),
        faulty("set_spins_while_its_entries_wait", &["P10"], Spins),
        faulty("set_leaks_its_entries", &["P5"], DropLeaks),
    ]
}
