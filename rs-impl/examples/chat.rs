//! A chat room: a merge hub into a broadcast hub, with members that come and go.
//!
//! `cargo run --example chat`

mod cli;

use std::process::ExitCode;

use rs_impl::prelude::*;

/// The room closes when this and its last member are gone.
struct Room {
    speak: HubSink<String>,
    listen: HubSource<String>,
}

struct Member {
    name: &'static str,
    mouth: QueueSender<&'static str>,
    /// Dropping it leaves the broadcast hub.
    ears: QueueReceiver<String>,
}

impl Room {
    fn join(&self, name: &'static str) -> Result<Member, Error> {
        cli::print(format!("{name} joins"))?;
        let ears = self.listen.clone().run_with(Sink::queue(16));
        let words = Source::queue(16, Overflow::Backpressure);
        let mouth = words.map(move |text| format!("{name}: {text}")).to(self.speak.clone()).run();
        Ok(Member { name, mouth, ears })
    }
}

impl Member {
    fn leave(self) -> Result<(), Error> {
        self.mouth.complete();
        Ok(cli::print(format!("{} leaves", self.name))?)
    }
}

async fn everybody_listens(members: &mut [Member]) -> Result<(), Error> {
    for Member { name, ears, .. } in members {
        let message = ears.next().await?.ok_or_else(|| Error::new("the room has closed"))?;
        cli::print(format!("  {name} hears {message}"))?;
    }
    Ok(())
}

async fn run() -> Result<(), Error> {
    let (speak, listen) = Source::merge_hub(16).to_mat(Sink::broadcast_hub(256), Keep::both).run();
    let room = Room { speak, listen };

    let mut members = vec![room.join("red")?, room.join("green")?];
    members[0].mouth.offer("hello").await?;
    everybody_listens(&mut members).await?;

    members.push(room.join("blue")?);
    members[2].mouth.offer("what did I miss?").await?;
    everybody_listens(&mut members).await?;

    members.remove(0).leave()?;
    members[0].mouth.offer("only a hello").await?;
    everybody_listens(&mut members).await?;

    let closed = room.listen.clone().run_with(Sink::ignore());
    members.into_iter().try_for_each(Member::leave)?;
    drop(room);
    closed.await?;
    Ok(cli::print("the room has closed")?)
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit_code(run().await)
}
