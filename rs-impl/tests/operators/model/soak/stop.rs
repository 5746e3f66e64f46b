//! A service that is stopped at a random moment: an intake, operators that drop nothing, and an end.
//! What it has accepted must be what it has delivered.

use std::{
    fs, iter,
    path::Path,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
};

use futures::{
    FutureExt, TryFutureExt,
    future::{BoxFuture, try_join_all},
};
use proptest::{collection::vec, prelude::*, sample::select};
use rs_impl::prelude::*;
use tokio::{sync::mpsc, task::JoinHandle, time::timeout};

use super::{
    link::{Link, lossless_link},
    upset::Upset,
    verdict::Verdict,
};
use crate::{
    model::token::{Item, Token, values},
    support::{PATIENCE, one_thread, two_threads},
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Intake {
    Queue,
    DirectQueue,
    Channel,
    MergeHub,
    BlockingIter,
    /// A queue of chunks, two for each line.
    Lines,
    /// The same, with frames that have a length.
    Frames,
    File,
}

#[derive(Clone, Copy, Debug)]
enum End {
    Collect,
    Broadcast,
    Balance,
    /// With a second consumer that joins late.
    BroadcastHub,
    PartitionHub,
    File,
}

#[derive(Debug)]
pub struct Case {
    has_two_threads: bool,
    buffer: usize,
    intake: Intake,
    row: Vec<Link>,
    end: End,
    /// The place in the row of the switch that stops it. With none, the materializer does.
    switch: Option<usize>,
    /// How many elements come out of the intake before the stop, and before the late consumer.
    moments: (u64, u64),
}

pub fn case() -> impl Strategy<Value = Case> {
    use Intake::*;
    let intake =
        select(&[Queue, DirectQueue, Channel, MergeHub, BlockingIter, Lines, Frames, File][..]);
    let end = select(
        &[
            End::Collect,
            End::Collect,
            End::Broadcast,
            End::Balance,
            End::BroadcastHub,
            End::PartitionHub,
            End::File,
        ][..],
    );
    let moments = (prop_oneof![0..4_u64, 0..150_u64], 0..100_u64);
    let switch = proptest::option::of(0..4_usize);
    (
        any::<bool>(),
        select(&[1, 4, 64][..]),
        intake,
        vec(lossless_link(), 0..4),
        end,
        switch,
        moments,
    )
        .prop_map(|(has_two_threads, buffer, intake, row, end, switch, moments)| Case {
            has_two_threads,
            buffer,
            intake,
            row,
            end,
            switch,
            moments,
        })
}

pub fn run(case: &Case) -> Verdict {
    let runtime = if case.has_two_threads { two_threads() } else { one_thread() };
    runtime.block_on(async {
        (!case.has_two_threads).then(tokio::time::pause);
        let played = timeout(PATIENCE / 2, play(case)).await.map_err(|_| "it hangs")?;
        played.map_err(|error| error.to_string())
    })
}

async fn play(case: &Case) -> Result<(), Error> {
    let (upset, token) = (Arc::new(Upset::new(None, case.buffer)), Token::default());
    let has_files = case.intake == Intake::File || matches!(case.end, End::File);
    let folder = has_files.then(tempfile::tempdir).transpose()?;
    let folder = folder.as_ref().map_or(Path::new(""), |it| it.path());
    let (source, accepted) = intake(case, folder)?;

    let (stopped, by_switch, (stop_at, join_at)) =
        (upset.clone(), case.switch.is_some(), case.moments);
    let stop = move || {
        if by_switch { stopped.switch.shutdown() } else { drop(stopped.materializer.shutdown()) }
    };
    (stop_at == 0).then(&stop);
    let (late, seen) = (Late::default(), AtomicU64::new(0));
    let (join, made) = (late.clone(), token.clone());
    let mut source = source
        .map(move |x| {
            let seen = seen.fetch_add(1, SeqCst) + 1;
            (seen == join_at).then(|| join.start());
            (seen == stop_at).then(&stop);
            made.item(x)
        })
        .boxed();
    for (place, link) in case.row.iter().map(Some).chain([None]).enumerate() {
        if case.switch.is_some_and(|it| it.min(case.row.len()) == place) {
            source = source.via(upset.switch.flow()).boxed();
        }
        if let Some(link) = link {
            source = source.via(link.flow(&token, &upset)).boxed();
        }
    }

    let mut delivered = end(case, source, &upset.materializer, &late, folder).await?;
    delivered.sort_unstable();
    // Any number of whole lines will do for a file.
    let accepted =
        accepted.await.map_err(Error::new)?.map_or(delivered.len() as u64, |it| it.load(SeqCst));
    // A hub's producer may be cancelled just after it has delivered.
    if case.intake == Intake::MergeHub && delivered.last() == Some(&accepted) {
        delivered.pop();
    }
    if !delivered.iter().copied().eq(0..accepted) {
        return Err(Error::new(format!(
            "{accepted} were accepted, and it delivered {delivered:?}"
        )));
    }
    upset.materializer.shutdown().await;
    Ok(())
}

/// The source, and the task that feeds it until it refuses. That gives how many it has accepted.
type Fed = (BoxSource<u64>, JoinHandle<Option<Arc<AtomicU64>>>);

fn intake(case: &Case, folder: &Path) -> Result<Fed, Error> {
    let (size, number) = (case.buffer, |line: String| line.parse().unwrap());
    Ok(match case.intake {
        Intake::Queue => queued(Source::queue(size, Overflow::Backpressure).boxed()),
        Intake::DirectQueue => queued(Source::direct_queue(size, Overflow::Backpressure).boxed()),
        Intake::Channel => {
            let (sender, receiver) = mpsc::channel(size);
            let source = rs_interop::mpsc::from_receiver(receiver).boxed();
            (source, feed(sender, |it, x| it.send(x).map(|it| it.is_ok()).boxed()))
        }
        Intake::MergeHub => {
            let (source, sink) = Source::merge_hub(size).pre_materialize();
            let produce = move |x| Source::single(x).run_with(sink.clone());
            (
                source.boxed(),
                feed(Mutex::new(produce), |it, x| {
                    it.lock().unwrap()(x).map(|it| it.is_ok()).boxed()
                }),
            )
        }
        Intake::BlockingIter => {
            let taken = Arc::new(AtomicU64::new(0));
            let count = taken.clone();
            let source =
                Source::from_blocking_iter(iter::repeat_with(move || count.fetch_add(1, SeqCst)));
            (source.boxed(), tokio::spawn(async { Some(taken) }))
        }
        Intake::Lines => {
            let (chunks, fed) = in_halves(size, |x| format!("{x:03}\n").into());
            (chunks.lines().map(number).boxed(), fed)
        }
        Intake::Frames => {
            let (chunks, fed) = in_halves(size, |x| format!("\x05{x:05}").into());
            let frames = chunks.decode_frames(Framing::length_prefix(1));
            (frames.map(move |it| number(String::from_utf8_lossy(&it).into())).boxed(), fed)
        }
        Intake::File => {
            // Longer than a chunk, which ends inside a line.
            fs::write(
                folder.join("in"),
                String::from_iter((0..400).map(|x| format!("{x:0300}\n"))),
            )?;
            (
                Source::file(folder.join("in")).lines().map(number).boxed(),
                tokio::spawn(async { None }),
            )
        }
    })
}

fn feed<S: Send + Sync + 'static>(
    to: S,
    offer: fn(&S, u64) -> BoxFuture<'_, bool>,
) -> JoinHandle<Option<Arc<AtomicU64>>> {
    tokio::spawn(async move {
        let mut accepted = 0;
        while offer(&to, accepted).await {
            accepted += 1;
            tokio::task::coop::consume_budget().await;
        }
        Some(Arc::new(accepted.into()))
    })
}

fn queued(source: BoxSource<u64, QueueSender<u64>>) -> Fed {
    let (source, queue) = source.pre_materialize();
    (source.boxed(), feed(queue, |it, x| it.offer(x).map(|it| it.is_ok()).boxed()))
}

fn in_halves(
    size: usize,
    encode: fn(u64) -> Bytes,
) -> (BoxSource<Bytes>, JoinHandle<Option<Arc<AtomicU64>>>) {
    let (chunks, queue) = Source::queue(size, Overflow::Backpressure).pre_materialize();
    let fed = feed((queue, encode), |(queue, encode), x| {
        let mut record = encode(x);
        let first = record.split_to(2);
        queue.offer(first).and_then(|()| queue.offer(record)).map(|it| it.is_ok()).boxed()
    });
    (chunks.boxed(), fed)
}

/// A consumer that joins a hub when it is told to, and then its result.
#[derive(Clone, Default)]
struct Late(Arc<Mutex<Joining>>);

type Joining = (Option<HubSource<u64>>, Option<Completion<Vec<u64>>>);

impl Late {
    fn start(&self) {
        let hub = self.0.lock().unwrap().0.take();
        let all = hub.map(|hub| hub.run_with(Sink::collect()));
        self.0.lock().unwrap().1 = all;
    }

    async fn result(&self) -> Result<Vec<u64>, Error> {
        let (_, all) = std::mem::take(&mut *self.0.lock().unwrap());
        Ok(futures::future::OptionFuture::from(all).await.transpose()?.unwrap_or_default())
    }
}

/// Runs the stream, and gives what it has delivered.
async fn end(
    case: &Case,
    source: BoxSource<Item>,
    materializer: &Materializer,
    late: &Late,
    folder: &Path,
) -> Result<Vec<u64>, Error> {
    let collect = Sink::collect::<Vec<u64>>;
    if let End::Collect = case.end {
        return materializer.run(source.to_mat(Sink::collect(), Keep::right)).await.map(values);
    }
    let source = source.map(|it| it.0).boxed();
    let hub = match case.end {
        End::Broadcast => {
            let mut all = try_join_all(
                materializer
                    .run(source.to_mat(Sink::broadcast([collect(), collect()]), Keep::right)),
            )
            .await?;
            return if all[0] == all[1] {
                Ok(all.remove(0))
            } else {
                Err(Error::new("the copies differ"))
            };
        }
        End::Balance => {
            let sinks =
                [1, 7].map(|size| Flow::new().async_boundary(size).to_mat(collect(), Keep::right));
            return Ok(try_join_all(
                materializer.run(source.to_mat(Sink::balance(sinks), Keep::right)),
            )
            .await?
            .concat());
        }
        End::File => {
            let lines = source
                .map(|x| format!("{x}\n"))
                .to_mat(Sink::file(folder.join("out")), Keep::right);
            materializer.run(lines).await?;
            return Ok(fs::read_to_string(folder.join("out"))?
                .lines()
                .map(|it| it.parse().unwrap())
                .collect());
        }
        End::BroadcastHub => Sink::broadcast_hub(case.buffer).boxed(),
        _ => Sink::partition_hub(case.buffer, |count, x: &u64| *x as usize % count).boxed(),
    };
    let (sink, hub) = hub.pre_materialize();
    let first = hub.clone().run_with(collect());
    late.0.lock().unwrap().0 = Some(hub);
    materializer.run(source.to(sink));
    let (first, late) = (first.await?, late.result().await?);
    match case.end {
        End::PartitionHub => Ok([first, late].concat()),
        _ if first.ends_with(&late) => Ok(first),
        _ => Err(Error::new(format!("the late consumer got {late:?} of {first:?}"))),
    }
}
