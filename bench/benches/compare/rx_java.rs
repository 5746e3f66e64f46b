//! RxJava as a peer, in a JVM of its own that waits between its turns.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::{LazyLock, Mutex, Once},
};

use crate::{
    element::Element,
    sides::{Load, Role, Side},
    work::LONG,
};

const DEBIAN_JARS: &str = "/usr/share/java/rxjava.jar:/usr/share/java/reactive-streams.jar";
/// Runs before the first timed one, for Java's compiler and its heap.
pub const WARM_UPS: usize = 40;

static PEER: LazyLock<Option<Mutex<Child>>> = LazyLock::new(|| {
    let peer = start().and_then(|mut peer| ask(&mut peer, "chain", 0).map(|_| Mutex::new(peer)));
    if peer.is_none() {
        println!("RxJava is left out: it needs `java`, and its jars in CLASSPATH\n");
    }
    peer
});

/// `RxPeer.java` lists the kinds of `work`. It does long streams of integers only.
pub fn side<E: Element>(work: impl ToString) -> Option<Side> {
    let (work, warm_up) = (work.to_string(), Once::new());
    let run = move |Load { length, streams, .. }| {
        let peer = (length == LONG).then(|| PEER.as_ref())??;
        let run = || ask(&mut peer.lock().unwrap(), &work, length).expect("the JVM answers");
        warm_up.call_once(|| (0..WARM_UPS).for_each(|_| _ = run()));
        (0..streams).fold(None, |_, _| Some(run()))
    };
    (E::NAME == u64::NAME).then(|| Side { name: "RxJava", role: Role::Peer, run: Box::new(run) })
}

/// It exits when its input closes.
fn start() -> Option<Child> {
    let mut java = Command::new("java");
    java.arg("-cp").arg(env::var_os("CLASSPATH").unwrap_or(DEBIAN_JARS.into()));
    java.arg("-XX:+UseParallelGC").arg(concat!(env!("CARGO_MANIFEST_DIR"), "/java/RxPeer.java"));
    java.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()
}

fn ask(peer: &mut Child, work: &str, n: u64) -> Option<u64> {
    writeln!(peer.stdin.as_mut()?, "{work} {n}").ok()?;
    BufReader::new(peer.stdout.as_mut()?).lines().next()?.ok()?.parse().ok()
}
