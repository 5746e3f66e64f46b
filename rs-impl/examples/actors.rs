//! An actor is a task that owns its state and has a mailbox. Here one feeds a stream, and another
//! is fed by it. Backpressure reaches from the second to the first, with no acknowledgements.
//!
//! `cargo run --example actors`

mod cli;

use std::process::ExitCode;

use rs_impl::prelude::*;
use tokio::sync::mpsc;

enum Command {
    Deposit(i64),
    Withdraw(i64),
}

/// Tells the stream each new balance. If it panicked, its dropped sender would fail the stream.
async fn account(
    mut mailbox: mpsc::Receiver<Command>,
    balances: QueueSender<i64>,
) -> Result<(), Error> {
    let mut balance = 0;
    while let Some(command) = mailbox.recv().await {
        match command {
            Command::Deposit(amount) => balance += amount,
            Command::Withdraw(amount) => balance -= amount,
        }
        balances.offer(balance).await?;
    }
    balances.complete();
    Ok(())
}

/// Its mailbox is the end of the stream. If it stopped early, that would cancel the stream.
async fn auditor(mut overdrafts: QueueReceiver<i64>) -> Result<(), Error> {
    let mut worst = 0;
    while let Some(debt) = overdrafts.next().await? {
        worst = debt.max(worst);
        cli::print(format!("overdrawn by {debt}"))?;
    }
    Ok(cli::print(format!("the worst was {worst}"))?)
}

async fn run() -> Result<(), Error> {
    let (balances, overdrafts) = Source::<i64>::queue(8, Overflow::Backpressure)
        .filter(|balance| *balance < 0)
        .map(|balance| -balance)
        .to_mat(Sink::queue(8), Keep::both)
        .run();

    let (address, mailbox) = mpsc::channel(8);
    let account = tokio::spawn(account(mailbox, balances));
    let auditor = tokio::spawn(auditor(overdrafts));

    use Command::{Deposit, Withdraw};
    for command in [Deposit(50), Withdraw(80), Withdraw(40), Deposit(60), Deposit(100)] {
        address.send(command).await.map_err(Error::new)?;
    }
    drop(address); // That ends the account, then the stream, then the auditor.
    auditor.await.map_err(Error::new)??;
    account.await.map_err(Error::new)?
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit_code(run().await)
}
