//! The example server: its routes in this process, and the program itself.

#[path = "../../examples/server/routes.rs"]
mod routes;

use std::{
    env, fs,
    io::{BufRead, BufReader},
    net::SocketAddr,
    path::Path,
    process::{Child, Command, Stdio},
    sync::LazyLock,
    time::Duration,
};

use rs_impl::prelude::*;
use rs_interop::http::{from_body, sse};
use tempfile::NamedTempFile;
use tokio::{io::AsyncReadExt, runtime::Handle};

use crate::{
    eventually,
    http::{asked, client, serve},
    in_time,
};

/// `cargo test --test bridges` does not build it, and would leave an old one in place.
fn program() -> Command {
    static TARGET: LazyLock<&Path> = LazyLock::new(|| {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
        let built = cargo
            .args(["build", "--quiet", "--example=server", "--target-dir"])
            .arg(target)
            .output()
            .unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        target
    });
    Command::new(TARGET.join(format!("debug/examples/server{}", env::consts::EXE_SUFFIX)))
}

struct Server(Child, SocketAddr);

impl Server {
    fn of(file: &Path) -> Self {
        let mut child = program().arg("0").arg(file).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, line.rsplit('/').next().unwrap().parse().unwrap())
    }

    async fn get(&self, path: &str) -> reqwest::Response {
        client().get(format!("http://{}{path}", self.1)).send().await.unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// It takes no room on the disk.
fn huge_file() -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    file.as_file().set_len(2 << 30).unwrap();
    file
}

#[tokio::test]
async fn each_route_serves_its_stream() -> Result<(), Error> {
    let (file, bytes) =
        (NamedTempFile::new()?, Vec::from_iter((0..300_000_u32).map(|x| (x % 251) as u8)));
    let server = Server::of(file.path());
    for content in [&bytes[..], &[]] {
        fs::write(&file, content)?;
        for path in ["/file", "/proxy"] {
            let response = server.get(path).await;
            assert_eq!(response.content_length(), Some(content.len() as u64));
            assert!(response.bytes().await.unwrap() == content);
        }
    }
    let numbers = from_body(reqwest::Body::from(server.get("/numbers").await)).lines().skip(999);
    assert_eq!(numbers.run_with(Sink::first()).await?, "999");
    let events = server.get("/events").await;
    assert_eq!(events.headers()["content-type"], "text/event-stream");
    let ticks =
        sse::decode(from_body(reqwest::Body::from(events))).filter_map(|it| it.data).take(2);
    assert_eq!(in_time(ticks.run_collect::<Vec<_>>()).await?, ["tick 0", "tick 1"]);
    assert!(server.get("/").await.text().await.unwrap().contains("EventSource"));

    drop(file);
    assert_eq!(
        [server.get("/file").await.status(), server.get("/proxy").await.status()],
        [500, 502]
    );
    Ok(())
}

#[test]
fn a_wrong_argument_is_one_line() {
    for (arguments, cause) in [
        (&["1"][..], "usage: "),
        (&["x", "Cargo.toml"], "not a port"),
        (&["0", "no/such"], "no/such"),
        (&["0", "src"], "not a regular file"),
    ] {
        let output = program().args(arguments).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && error.lines().count() == 1 && error.contains(cause),
            "{error}"
        );
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_slow_reader_of_a_huge_body_keeps_the_server_small() {
    let file = huge_file();
    let server = Server::of(file.path());
    for path in ["/file", "/proxy"] {
        let (mut connection, mut part) = (asked(server.1, path).await, vec![0; 1 << 20]);
        for _ in 0..50 {
            in_time(connection.read_exact(&mut part)).await.unwrap();
            // The slowness is what is being tested.
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
    let status = fs::read_to_string(format!("/proc/{}/status", server.0.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    assert!(peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() < 50 * 1024, "{peak}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_thousand_clients_that_hang_up_leave_no_task() {
    let (file, metrics) = (huge_file(), Handle::current().metrics());
    let address = serve(|address| routes::all(address, file.path().into()).unwrap()).await;
    let before = metrics.num_alive_tasks();
    let paths = ["/file", "/events", "/proxy", "/numbers"];
    for _ in 0..50 {
        let clients = paths.iter().cycle().take(20).map(|path| asked(address, path));
        drop(futures::future::join_all(clients).await);
    }
    eventually(|| metrics.num_alive_tasks() <= before).await;
}
