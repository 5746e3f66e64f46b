//! Writes the authors of some posts to one file and their hashtags to another, and counts them.
//!
//! `cargo run --example tweets AUTHORS HASHTAGS`

mod cli;

use std::{path::PathBuf, process::ExitCode};

use rs_impl::prelude::*;

#[derive(Clone)]
struct Tweet {
    author: &'static str,
    text: &'static str,
}

const TWEETS: [Tweet; 4] = [
    Tweet { author: "publisher", text: "Nothing leaves here until it is asked for #backpressure" },
    Tweet { author: "subscriber", text: "Three more, please #demand #backpressure" },
    Tweet { author: "processor", text: "I see both sides" },
    Tweet { author: "publisher", text: "That was all #complete" },
];

fn hashtags(tweet: Tweet) -> impl Iterator<Item = &'static str> {
    tweet.text.split_whitespace().filter(|word| word.starts_with('#'))
}

fn lines(path: PathBuf) -> Sink<&'static str, impl SinkDef<&'static str, Mat = Completion<u64>>> {
    Flow::new().map(|line| format!("{line}\n")).to_mat(Sink::file(path), Keep::right)
}

async fn run() -> Result<(), Error> {
    let [authors_file, hashtags_file] = cli::paths("tweets AUTHORS HASHTAGS")?;
    if authors_file == hashtags_file {
        return Err(Error::new("AUTHORS and HASHTAGS must be two files"));
    }
    let graph = Graph::build(|g| {
        let (tweets, [authors, tags, all]) = g.broadcast(["authors", "hashtags", "count"]);
        g.add(Source::from_iter(TWEETS).to(tweets));
        (
            g.add(authors.map(|tweet| tweet.author).to_mat(lines(authors_file), Keep::right)),
            g.add(tags.map_concat(hashtags).to_mat(lines(hashtags_file), Keep::right)),
            g.add(all.to_mat(Sink::count(), Keep::right)),
        )
    })?;

    let (authors_written, hashtags_written, count) = graph.run();
    // Both files are waited for, so that the failure of one does not cut the other short.
    let (authors_written, hashtags_written) = (authors_written.await, hashtags_written.await);
    authors_written.and(hashtags_written)?;
    Ok(cli::print(format!("{} tweets", count.await?))?)
}

#[tokio::main]
async fn main() -> ExitCode {
    cli::exit_code(run().await)
}
