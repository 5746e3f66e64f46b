//! RxJava as a peer, in a JVM of its own that waits between its turns.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::{LazyLock, Mutex, Once},
};

use crate::row::Side;

const DEBIAN_JARS: &str = "/usr/share/java/rxjava.jar:/usr/share/java/reactive-streams.jar";
/// Runs before the first timed one, for Java's compiler.
const WARM_UPS: usize = 20;

static PEER: LazyLock<Option<Mutex<Child>>> = LazyLock::new(|| {
    let peer = start().and_then(|mut peer| ask(&mut peer, "chain", 0).map(|_| Mutex::new(peer)));
    if peer.is_none() {
        println!("RxJava is left out: it needs `java`, and its jars in CLASSPATH\n");
    }
    peer
});

/// `RxPeer.java` lists the kinds of `work`.
pub fn side(work: impl ToString) -> Option<Side> {
    let (peer, work, warm_up) = (PEER.as_ref()?, work.to_string(), Once::new());
    Some(Side::peer("RxJava", move |n| {
        let run = || ask(&mut peer.lock().unwrap(), &work, n).expect("the JVM answers");
        warm_up.call_once(|| (0..WARM_UPS).for_each(|_| _ = run()));
        run()
    }))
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
