//! When and where sources read what they emit.

use std::{iter, sync::mpsc, thread};

use rs_impl::prelude::*;

use crate::support::{Probe, Status, settle};

#[test]
fn the_iterator_is_read_on_the_requesting_thread_and_never_ahead() {
    let (sender, reads) = mpsc::channel();
    let items = iter::repeat_with(move || sender.send(thread::current().id()).unwrap());
    let probe = Probe::on(Source::from_iter(items));
    assert_eq!(reads.try_iter().count(), 0);

    probe.request(2);
    assert_eq!(Vec::from_iter(reads.try_iter()), [thread::current().id(); 2]);

    let subscription = probe.subscription();
    let other = thread::spawn(move || subscription.request(3));
    let id = other.thread().id();
    other.join().unwrap();
    assert_eq!(Vec::from_iter(reads.try_iter()), [id; 3]);
}

#[test]
fn an_iterator_of_unknown_length_needs_one_more_request_to_end() {
    let mut items = 0..2;
    let probe = Probe::on(Source::from_iter(iter::from_fn(move || items.next())));
    probe.request(2);
    assert_eq!((probe.take(), probe.status()), (vec![0, 1], Status::Open));
    probe.request(1);
    assert_eq!(probe.status(), Status::Completed);
}

#[test]
fn a_silent_source_outlives_its_subscription() {
    struct Careless(#[expect(dead_code, reason = "it is only dropped")] mpsc::Sender<()>);

    impl Subscriber<u8> for Careless {
        fn on_subscribe(&mut self, _: std::sync::Arc<dyn Subscription>) {}
        fn on_next(&mut self, _: u8) {}
        fn on_error(self, _: Error) {}
        fn on_complete(self) {}
    }

    let (alive, watch) = mpsc::channel();
    Source::never().subscribe(Careless(alive));
    assert_eq!(watch.try_recv(), Err(mpsc::TryRecvError::Empty));
}

#[test]
fn the_first_none_is_the_end() {
    let mut items = [Some(1), None, Some(2)].into_iter();
    let probe = Probe::on(Source::from_iter(iter::from_fn(move || items.next()?)));
    probe.request(10);
    assert_eq!((probe.take(), probe.status()), (vec![1], Status::Completed));
}

#[test]
fn a_panic_in_the_iterator_follows_the_elements_before_it() {
    let probe = Probe::on(Source::from_iter((0..=2).rev().map(|x| 2 / x)));
    probe.request(10);
    assert_eq!((probe.take(), probe.status().kind()), (vec![1, 2], Some(ErrorKind::Panic)));
}

#[test]
fn a_panic_in_into_iter_fails_the_stream() {
    struct Unreadable;

    impl IntoIterator for Unreadable {
        type Item = u8;
        type IntoIter = iter::Empty<u8>;

        fn into_iter(self) -> Self::IntoIter {
            panic!("unreadable")
        }
    }

    let probe = Probe::on(Source::from_iter(Unreadable));
    assert_eq!(probe.status(), Status::Failed(ErrorKind::Panic, "panicked: unreadable".into()));
}

#[tokio::test(start_paused = true)]
async fn a_page_is_fetched_only_when_an_element_of_it_is_wanted() {
    let (calls, cursors) = std::sync::mpsc::channel();
    let pages = [vec![1, 2], vec![], vec![3]];
    let probe = Probe::on(Source::paginate(0, move |cursor: usize| {
        calls.send(cursor).unwrap();
        std::future::ready(pages.get(cursor).map(|it| (it.clone(), Some(cursor + 1))).ok_or("gone"))
    }));
    for (items, fetched) in [(&[1][..], &[0][..]), (&[2], &[]), (&[3], &[1, 2]), (&[], &[3])] {
        probe.request(1);
        settle().await;
        assert_eq!((&*probe.take(), &*Vec::from_iter(cursors.try_iter())), (items, fetched));
    }
    assert_eq!(probe.status().kind(), Some(ErrorKind::User));
}
