//! The file source and the file sink.

use std::{fs, io, path::PathBuf, time::Duration};

use rs_impl::prelude::*;
use rs_tck::TestPublisher;
use tempfile::TempDir;

use crate::{
    chunks::{check, cut, io_kind, sizes},
    support::{PATIENCE, in_time, two_threads},
};

/// A path in a folder of its own, which lasts as long as the first value.
fn scratch() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("data");
    (folder, path)
}

fn pattern(len: usize) -> Vec<u8> {
    (0..len).map(|index| (index % 251) as u8).collect()
}

async fn until(condition: impl Fn() -> bool) {
    in_time(async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    })
    .await;
}

#[test]
fn what_is_written_at_any_chunking_is_read_back() {
    let ((_folder, path), runtime) = (scratch(), two_threads());
    let sizes = proptest::prop_oneof![sizes(300), sizes(100_000)];
    check(40, (0..400_000_usize, sizes), |(len, sizes)| {
        let content = pattern(len);
        runtime.block_on(in_time(async {
            assert_eq!(
                cut(&content, &sizes).run_with(Sink::file(&path)).await.unwrap(),
                len as u64
            );
            assert!(fs::read(&path).unwrap() == content);
            let chunks: Vec<_> = Source::file(&path).run_collect().await.unwrap();
            assert!(chunks.concat() == content);
        }));
    });
}

#[tokio::test]
async fn an_empty_stream_makes_an_empty_file() -> Result<(), Error> {
    let (_folder, path) = scratch();
    fs::write(&path, "old")?;
    assert_eq!(Source::<Bytes>::empty().run_with(Sink::file(&path)).await?, 0);
    assert_eq!(Source::file(&path).run_with(Sink::count()).await?, 0);
    Ok(())
}

#[tokio::test]
async fn each_run_opens_the_file_anew() -> Result<(), Error> {
    let (_folder, path) = scratch();
    let (lines, sink) = (Source::file(&path).lines(), Sink::append_file(&path));
    for (count, line) in [(1, "a\n"), (2, "b\n")] {
        assert_eq!(Source::single(line).run_with(sink.clone()).await?, 2);
        assert_eq!(lines.clone().run_with(Sink::count()).await?, count);
    }
    Ok(())
}

#[tokio::test]
async fn errors_name_the_path_and_keep_the_original() {
    let (folder, missing) = scratch();
    let (nested, folder) = (missing.join("nested"), folder.path().to_owned());
    let errors = [
        (Source::file(&missing).run_with(Sink::count()).await, &missing, fs::read(&missing).err()),
        (Source::file(&folder).run_with(Sink::count()).await, &folder, fs::read(&folder).err()),
        (
            Source::repeat("x").run_with(Sink::file(&nested)).await,
            &nested,
            fs::write(&nested, "").err(),
        ),
    ];
    for (result, path, expected) in errors {
        let (error, expected) = (result.unwrap_err(), expected.unwrap());
        assert!(error.to_string().contains(path.to_str().unwrap()), "{error}");
        assert_eq!(io_kind(&error), Some(expected.kind()));
        let original = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
        assert_eq!(original.raw_os_error(), expected.raw_os_error());
    }
}

#[tokio::test]
async fn the_target_is_untouched_until_there_is_something_to_write() -> Result<(), Error> {
    let (_folder, path) = scratch();
    fs::write(&path, "precious")?;
    let (sink, unrun) = Sink::<Bytes>::file(&path).pre_materialize();
    drop(sink);
    assert_eq!(unrun.await.unwrap_err().kind(), ErrorKind::Abandoned);

    let missing = Source::file(path.with_extension("missing"));
    assert!(missing.gzip().run_with(Sink::file(&path)).await.is_err());

    let idle = Source::<Bytes>::never().run_with(Sink::file(&path));
    idle.cancel();
    assert_eq!(in_time(idle).await.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(fs::read_to_string(&path)?, "precious");
    Ok(())
}

fn entries(folder: &TempDir) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[tokio::test]
async fn a_file_is_replaced_only_on_success() {
    for kind in [ErrorKind::Abandoned, ErrorKind::Cancelled, ErrorKind::Aborted] {
        let ((folder, path), materializer) = (scratch(), Materializer::new());
        fs::write(&path, "precious").unwrap();
        let (mut upstream, publisher) = TestPublisher::new();
        let stream = Source::from_publisher(publisher).to_mat(Sink::file(&path), Keep::right);
        let written = materializer.run(stream);
        upstream.within(PATIENCE).send("new").await;
        let has_the_bytes = |it: fs::DirEntry| fs::read(it.path()).unwrap() == b"new";
        until(|| fs::read_dir(&folder).unwrap().flatten().any(has_the_bytes)).await;
        match kind {
            ErrorKind::Abandoned => upstream.vanish().await,
            ErrorKind::Cancelled => written.cancel(),
            _ => drop(materializer.abort()),
        }
        assert_eq!(in_time(written).await.unwrap_err().kind(), kind);
        assert_eq!((fs::read_to_string(&path).unwrap(), entries(&folder)), ("precious".into(), 1));
    }
}

#[tokio::test]
async fn a_shutdown_before_the_first_byte_replaces_nothing() {
    let ((folder, path), materializer) = (scratch(), Materializer::new());
    fs::write(&path, "precious").unwrap();
    let written = materializer.run(Source::<Bytes>::never().to_mat(Sink::file(&path), Keep::right));
    in_time(materializer.shutdown()).await;
    assert!(written.await.unwrap_err().to_string().contains("is unchanged"));
    assert_eq!((fs::read_to_string(&path).unwrap(), entries(&folder)), ("precious".into(), 1));
}

#[tokio::test]
async fn a_file_can_be_rewritten_from_itself() -> Result<(), Error> {
    let ((folder, path), content) = (scratch(), pattern(3_000_000));
    fs::write(&path, &content)?;
    Source::file(&path).gzip().run_with(Sink::file(&path)).await?;
    assert_eq!(Source::file(&path).gunzip().run_with(Sink::file(&path)).await?, 3_000_000);
    assert!(fs::read(&path)? == content && entries(&folder) == 1);
    Ok(())
}

#[tokio::test]
async fn a_failure_comes_after_the_bytes_before_it() {
    let (_folder, path) = scratch();
    let broken = Source::repeat("0123456789").take(20_000).concat(Source::failed("lost"));
    assert_eq!(broken.run_with(Sink::file(&path)).await.unwrap_err().to_string(), "lost");
    assert_eq!(fs::metadata(&path).unwrap().len(), 200_000);
}

#[tokio::test]
async fn the_sink_writes_out_when_idle() {
    let (_folder, path) = scratch();
    let (mut upstream, publisher) = TestPublisher::new();
    let written = Source::from_publisher(publisher).run_with(Sink::file(&path));
    for (chunk, so_far) in [("a", "a"), ("b", "ab")] {
        upstream.within(PATIENCE).send(chunk).await;
        until(|| fs::read_to_string(&path).is_ok_and(|text| text == so_far)).await;
    }
    upstream.vanish().await;
    assert_eq!(written.await.unwrap_err().kind(), ErrorKind::Abandoned);
}

#[tokio::test]
async fn upstream_of_the_sink_stays_off_the_blocking_pool() -> Result<(), Error> {
    let ((_folder, path), here) = (scratch(), std::thread::current().id());
    let chunks = Source::repeat(Bytes::from(pattern(40_000))).take(50);
    let watched = chunks.inspect(move |_| assert_eq!(std::thread::current().id(), here));
    assert_eq!(watched.run_with(Sink::file(&path)).await?, 2_000_000);
    Ok(())
}

#[tokio::test]
async fn a_graceful_shutdown_ends_with_every_byte_written() {
    let ((_folder, path), materializer) = (scratch(), Materializer::new());
    let written = materializer.run(Source::repeat("x").to_mat(Sink::file(&path), Keep::right));
    until(|| path.exists()).await;
    in_time(materializer.shutdown()).await;
    assert_eq!(fs::metadata(&path).unwrap().len(), written.await.unwrap());
}

#[test]
fn a_runtime_that_shuts_down_fails_the_copy() {
    let ((_folder, path), runtime) = (scratch(), two_threads());
    fs::write(&path, pattern(300_000)).unwrap();
    let inside = runtime.enter();
    let endless = Source::file(&path).concat(Source::never());
    let written = endless.run_with(Sink::file(path.with_extension("copy")));
    drop(inside);
    drop(runtime);
    assert_eq!(futures::executor::block_on(written).unwrap_err().kind(), ErrorKind::Abandoned);
}

#[test]
fn with_no_runtime_both_say_so() {
    let (_folder, path) = scratch();
    let read = Source::file(&path).run_with(Sink::count());
    let written = Source::single("x").run_with(Sink::file(&path));
    for result in [read, written] {
        assert_eq!(futures::executor::block_on(result).unwrap_err().kind(), ErrorKind::NoRuntime);
    }
    assert!(!path.exists());
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{
        fs::{File, Permissions},
        io::Write,
        os::{
            fd::AsRawFd,
            unix::fs::{MetadataExt, PermissionsExt, chown, symlink},
        },
        path::Path,
        process::Command,
    };

    use super::*;

    fn fifo() -> (TempDir, PathBuf) {
        let (folder, path) = scratch();
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        (folder, path)
    }

    /// How far this process has got in `path`, if it has it open.
    fn position(path: &Path) -> Option<u64> {
        let path = path.canonicalize().ok()?;
        let mut open = fs::read_dir("/proc/self/fd").unwrap().flatten();
        let entry = open.find(|entry| fs::read_link(entry.path()).is_ok_and(|it| it == path))?;
        let info =
            fs::read_to_string(Path::new("/proc/self/fdinfo").join(entry.file_name())).ok()?;
        info.split_whitespace().nth(1)?.parse().ok()
    }

    #[tokio::test]
    async fn a_replaced_file_keeps_its_access_and_the_links_to_it() -> Result<(), Error> {
        let ((_folder, path), (_elsewhere, link)) = (scratch(), scratch());
        fs::write(&path, "old")?;
        fs::set_permissions(&path, Permissions::from_mode(0o764))?;
        // Only root may.
        _ = chown(&path, Some(12), Some(34));
        symlink(&path, &link)?;
        let access = || path.metadata().map(|it| (it.mode(), it.uid(), it.gid()));
        let before = access()?;
        Source::single("new").run_with(Sink::file(&link)).await?;
        assert_eq!((fs::read_to_string(&path)?, access()?), ("new".into(), before));
        assert!(link.is_symlink());
        Ok(())
    }

    #[tokio::test]
    async fn a_file_or_folder_that_may_not_be_written_is_named_and_kept() -> Result<(), Error> {
        let (folder, path) = scratch();
        fs::write(&path, "precious")?;
        if path.metadata()?.uid() == 0 {
            // Nothing is denied to root.
            return Ok(());
        }
        for (locked, action) in [(&*path, "open"), (folder.path(), "create a temporary file")] {
            fs::set_permissions(locked, Permissions::from_mode(0o500))?;
            let error = Source::single("new").run_with(Sink::file(&path)).await.unwrap_err();
            fs::set_permissions(locked, Permissions::from_mode(0o700))?;
            assert_eq!(io_kind(&error), Some(io::ErrorKind::PermissionDenied));
            assert!(error.to_string().starts_with(&format!("cannot {action} ")), "{error}");
            assert_eq!((fs::read_to_string(&path)?, entries(&folder)), ("precious".into(), 1));
        }
        Ok(())
    }

    /// As `/dev/stdout` is, when the shell has redirected it.
    #[tokio::test]
    async fn a_link_to_an_open_descriptor_is_written_in_place() -> Result<(), Error> {
        let ((_folder, path), (_elsewhere, link)) = (scratch(), scratch());
        let mut open = File::options().create(true).append(true).open(&path)?;
        symlink(format!("/dev/fd/{}", open.as_raw_fd()), &link)?;
        Source::single("one ").run_with(Sink::file(&link)).await?;
        open.write_all(b"two")?;
        assert_eq!(fs::read_to_string(&path)?, "one two");
        Ok(())
    }

    #[test]
    fn an_idle_pipe_does_not_keep_the_runtime_from_shutting_down() {
        let ((_folder, pipe), runtime) = (fifo(), two_threads());
        let mut writer = File::options().read(true).write(true).open(&pipe).unwrap();
        let mut chunks = runtime.block_on(async { Source::file(&pipe).run_with(Sink::queue(1)) });
        writer.write_all(b"x").unwrap();
        assert_eq!(runtime.block_on(chunks.next()).unwrap().unwrap(), "x");
        // The pool starts its work in order, so the next read is under way after this.
        runtime.block_on(runtime.spawn_blocking(|| {})).unwrap();
        drop(chunks);
        let (done, has_shut_down) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            drop(runtime);
            done.send(())
        });
        has_shut_down.recv_timeout(PATIENCE).expect("the runtime waits for the pipe");
    }

    #[tokio::test]
    async fn a_full_disk_fails_the_result_and_cancels_upstream() {
        let last = Source::single("x").run_with(Sink::file("/dev/full")).await.unwrap_err();
        assert_eq!(io_kind(&last), Some(io::ErrorKind::StorageFull));
        assert!(last.to_string().starts_with("cannot write /dev/full: "), "{last}");

        let endless = Source::repeat("x").watch_termination(Keep::right);
        let (ended, written) = endless.to_mat(Sink::file("/dev/full"), Keep::both).run();
        assert_eq!(in_time(written).await.unwrap_err().to_string(), last.to_string());
        assert_eq!(in_time(ended).await.unwrap_err().to_string(), last.to_string());
    }

    #[tokio::test]
    async fn lines_are_read_a_few_chunks_ahead_and_a_cancel_closes_the_file() {
        let (_folder, path) = scratch();
        fs::write(&path, format!("{:999}\n", "").repeat(10_000)).unwrap();
        let mut lines = Source::file(&path).lines().run_with(Sink::queue(1));
        for taken in 1..=3_000 {
            lines.next().await.unwrap().unwrap();
            if taken % 1_000 == 0 {
                tokio::time::sleep(Duration::from_millis(30)).await;
                assert!(position(&path).unwrap() <= taken * 1_000 + 8 * 64 * 1024);
            }
        }
        drop(lines);
        until(|| position(&path).is_none()).await;
    }

    #[tokio::test]
    async fn a_cancelled_sink_has_closed_its_file() {
        let (_folder, path) = scratch();
        let written = Source::single("x").concat(Source::never()).run_with(Sink::file(&path));
        until(|| position(&path) == Some(1)).await;
        written.cancel();
        assert_eq!(in_time(written).await.unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(position(&path), None);
    }

    #[tokio::test]
    async fn a_closed_pipe_fails_the_result_and_cancels_upstream() {
        let (_folder, pipe) = fifo();
        let endless = Source::repeat("line\n").watch_termination(Keep::right);
        let (ended, written) = endless.to_mat(Sink::file(&pipe), Keep::both).run();
        in_time(Source::file(&pipe).run_with(Sink::first())).await.unwrap();
        for error in [in_time(written).await.unwrap_err(), in_time(ended).await.unwrap_err()] {
            assert_eq!(io_kind(&error), Some(io::ErrorKind::BrokenPipe));
        }
    }

    /// Each end of a pipe blocks until the other acts, so on the one worker neither would get on.
    #[tokio::test]
    async fn a_blocked_file_does_not_block_the_runtime() -> Result<(), Error> {
        let (_folder, pipe) = fifo();
        let written = Source::repeat("line\n").take(50_000).run_with(Sink::file(&pipe));
        assert_eq!(in_time(Source::file(&pipe).lines().run_with(Sink::count())).await?, 50_000);
        assert_eq!(written.await?, 250_000);
        Ok(())
    }
}
