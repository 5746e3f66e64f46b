//! RxJava as a peer, in a JVM of its own that waits between its turns.

use std::{
    cell::{OnceCell, RefCell},
    env,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
};

use crate::{
    element::Element,
    sides::{Load, Role, Side},
    work::LONG,
};

const DEBIAN_JARS: &str = "/usr/share/java/rxjava.jar:/usr/share/java/reactive-streams.jar";
/// Runs before the first timed one, for Java's compiler and its heap.
pub const WARM_UPS: usize = 40;

/// `RxPeer.java` lists the kinds of `work`. It does long streams of integers only.
///
/// Each side has a JVM to itself, since Java's compiler does best with one kind of work.
pub fn side<E: Element>(work: impl ToString) -> Option<Side> {
    let (work, peer) = (work.to_string(), OnceCell::new());
    let run = move |Load { length, streams, .. }| {
        let peer = (length == LONG).then(|| peer.get_or_init(|| warmed_up(&work)))?.as_ref()?;
        let run = || ask(&mut peer.borrow_mut(), &work, length).expect("the JVM answers");
        (0..streams).fold(None, |_, _| Some(run()))
    };
    (E::NAME == u64::NAME).then(|| Side { name: "RxJava", role: Role::Peer, run: Box::new(run) })
}

fn warmed_up(work: &str) -> Option<RefCell<Child>> {
    let peer = start().and_then(|mut peer| {
        (0..WARM_UPS).try_for_each(|_| ask(&mut peer, work, LONG).map(drop))?;
        Some(RefCell::new(peer))
    });
    if peer.is_none() {
        println!("RxJava is left out: it needs `java`, and its jars in CLASSPATH");
    }
    peer
}

/// It exits when its input closes.
fn start() -> Option<Child> {
    let mut java = Command::new("java");
    java.arg("-cp").arg(env::var_os("CLASSPATH").unwrap_or(DEBIAN_JARS.into()));
    // A heap that grows would add page faults to its times.
    java.args(["-XX:+UseParallelGC", "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"]);
    java.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/java/RxPeer.java"));
    java.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()
}

fn ask(peer: &mut Child, work: &str, n: u64) -> Option<u64> {
    writeln!(peer.stdin.as_mut()?, "{work} {n}").ok()?;
    BufReader::new(peer.stdout.as_mut()?).lines().next()?.ok()?.parse().ok()
}
