//! The example programs, run as their users run them.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::LazyLock,
    time::{Duration, Instant},
};

use tempfile::TempDir;

const NAMES: [&str; 10] = [
    "actors",
    "chat",
    "copy",
    "countdown",
    "customers",
    "diamond",
    "factorials",
    "ingest",
    "service",
    "tweets",
];

/// `cargo test --test operators` does not build them, and would leave old ones in place.
static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
    cargo.args(["build", "--quiet", "--target-dir"]).arg(target);
    let built = cargo.args(NAMES.map(|name| format!("--example={name}"))).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    target.join("debug/examples")
});

/// The working directory of the programs.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, content)| fs::write(folder.path(name), content).unwrap());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let program = words.next().unwrap().to_owned() + env::consts::EXE_SUFFIX;
        let mut command = Command::new(PROGRAMS.join(program));
        command.args(words).current_dir(self.0.path());
        command
    }

    /// What a run that succeeds prints.
    fn output(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert_eq!((status.code(), &*String::from_utf8_lossy(&stderr)), (Some(0), ""), "{line}");
        String::from_utf8(stdout).unwrap()
    }

    /// The one line of a run that fails.
    fn error(&self, line: &str) -> String {
        let Output { status, stderr, .. } = self.command(line).output().unwrap();
        let error = String::from_utf8(stderr).unwrap();
        assert_eq!((status.code(), error.lines().count()), (Some(1), 1), "{line}: {error}");
        error
    }
}

#[test]
fn factorials_writes_101_lines() {
    let folder = Folder::with(&[]);
    let printed = folder.output("factorials out");
    let text = fs::read_to_string(folder.path("out")).unwrap();
    assert_eq!(printed, format!("{} bytes written\n", text.len()));
    let lines: Vec<_> = text.lines().collect();
    assert_eq!((lines.len(), &lines[..5]), (101, &["1", "1", "2", "6", "24"][..]));
    assert_eq!((lines[100].len(), &lines[100][..12]), (158, "933262154439"));
}

#[test]
fn countdown_takes_a_second_between_lines() {
    let folder = Folder::with(&[]);
    LazyLock::force(&PROGRAMS);
    let start = Instant::now();
    assert_eq!(folder.output("countdown"), "3 on your marks\n2 get set\n1 steady\n0 go!\n");
    assert!(start.elapsed() > Duration::from_millis(2_900));
}

#[test]
fn copy_replaces_the_target() {
    let content: Vec<_> = (0..300_000).map(|index| (index % 251) as u8).collect();
    let folder = Folder::with(&[("big", &content), ("empty", b""), ("to", b"old")]);
    assert_eq!(folder.output("copy big to"), "300000 bytes copied\n");
    assert!(fs::read(folder.path("to")).unwrap() == content);
    assert_eq!(folder.output("copy empty to"), "0 bytes copied\n");
    assert_eq!(fs::read(folder.path("to")).unwrap(), b"");
}

#[test]
fn copy_destroys_nothing() {
    let folder = Folder::with(&[("to", b"precious")]);
    fs::hard_link(folder.path("to"), folder.path("link")).unwrap();
    for line in ["copy to to", "copy ./to to", "copy link to"] {
        assert_eq!(folder.output(line), "8 bytes copied\n");
    }
    for line in ["copy missing to", "copy . to", "copy missing new"] {
        assert!(folder.error(line).starts_with("error: cannot "));
    }
    assert_eq!(fs::read(folder.path("to")).unwrap(), b"precious");
    assert!(!folder.path("new").exists());
}

#[test]
fn customers_reads_files_as_people_save_them() {
    let clean = "Ada Lovelace\nCher\nJohn von Neumann\nRenée Müller\n";
    let saved = "\u{feff}Ada\tLovelace \r\n\r\n Cher\r\nJohn von Neumann\r\n  Renée \u{a0}Müller";
    for text in [clean, saved, &clean.replace('\n', "\r")] {
        let folder = Folder::with(&[("names", text.as_bytes())]);
        assert_eq!(folder.output("customers names"), "Lovelace, Ada\nMüller, Renée\n");
    }
}

#[test]
fn customers_says_where_the_text_is_not_utf8() {
    let folder = Folder::with(&[("names", b"Ada Lovelace\nRen\xe9e M\xfcller\n")]);
    assert_eq!(folder.error("customers names"), "error: line 2 is not valid UTF-8 (in `names`)\n");
}

#[test]
fn ingest_writes_every_event_and_retries() {
    let printed = Folder::with(&[]).output("ingest");
    let sizes = printed.lines().map(|line| line.split(' ').nth(1).unwrap().parse::<u32>().unwrap());
    assert!(sizes.clone().all(|size| (1..=20).contains(&size)), "{printed}");
    assert_eq!(sizes.sum::<u32>(), 250);
    assert_eq!(printed.matches("attempt 2").count(), 3);
}

#[test]
fn actors_feed_and_are_fed() {
    let expected = "overdrawn by 30\noverdrawn by 70\noverdrawn by 10\nthe worst was 70\n";
    assert_eq!(Folder::with(&[]).output("actors"), expected);
}

#[test]
fn diamond_prints_31_to_40_twice_or_its_picture() {
    let folder = Folder::with(&[]);
    let printed = folder.output("diamond");
    let mut numbers = Vec::from_iter(printed.lines().map(|line| line.parse::<u32>().unwrap()));
    numbers.sort();
    assert_eq!(numbers, Vec::from_iter((31..=40).flat_map(|x| [x, x])));
    let picture = folder.output("diamond --mermaid");
    assert!(
        picture.starts_with("flowchart") && picture.matches("[\"map\"]").count() == 4,
        "{picture}"
    );
    assert!(folder.error("diamond --dot").starts_with("error: usage: "));
}

#[test]
fn tweets_writes_two_files_and_counts() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.output("tweets authors tags"), "4 tweets\n");
    let [authors, tags] =
        ["authors", "tags"].map(|it| fs::read_to_string(folder.path(it)).unwrap());
    assert_eq!(authors, "publisher\nsubscriber\nprocessor\npublisher\n");
    assert_eq!(tags, "#backpressure\n#demand\n#backpressure\n#complete\n");
    assert!(folder.error("tweets authors no/such").contains("no/such"));
    assert!(folder.error("tweets tags tags").contains("two files"));
}

#[test]
fn chat_members_hear_what_is_said_while_they_are_there() {
    let printed = Folder::with(&[]).output("chat");
    let heard = |name| {
        let prefix = format!("  {name} hears ");
        Vec::from_iter(printed.lines().filter_map(|line| line.strip_prefix(&prefix)))
    };
    let said = ["red: hello", "blue: what did I miss?", "green: only a hello"];
    assert_eq!(["red", "green", "blue"].map(heard), [&said[..2], &said, &said[1..]]);
    assert!(printed.ends_with("the room has closed\n"));
}

#[cfg(unix)]
#[test]
fn a_service_that_gets_sigterm_writes_every_order_that_it_has_accepted() {
    use std::{io::BufRead, process::Stdio};

    let folder = Folder::with(&[]);
    let mut service = folder.command("service orders").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = io::BufReader::new(service.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "busy");
    let kill = Command::new("sh").args(["-c", &format!("kill -TERM {}", service.id())]).status();
    assert!(kill.unwrap().success() && service.wait().unwrap().success());

    let orders = fs::read_to_string(folder.path("orders")).unwrap();
    let count = orders.lines().count();
    assert_eq!(lines.next().unwrap(), format!("accepted {count} orders"));
    assert_eq!(orders, String::from_iter((0..count).map(|order| format!("order {order}\n"))));
    assert!(folder.error("service no/such").contains("no/such"));
}

#[test]
fn a_missing_file_or_argument_is_one_line() {
    let folder = Folder::with(&[("here", b"x")]);
    for line in ["factorials", "copy", "copy here", "customers", "customers here here"] {
        assert!(folder.error(line).starts_with("error: usage: "));
    }
    for line in ["factorials no/such", "copy no/such to", "copy here no/such", "customers no/such"]
    {
        assert!(folder.error(line).contains("no/such"));
    }
}

#[test]
fn a_closed_output_is_no_error() {
    let folder = Folder::with(&[("names", b"Ada Lovelace\n")]);
    for line in [
        "actors",
        "copy names to",
        "countdown",
        "customers names",
        "factorials out",
        "ingest",
        "chat",
        "diamond",
        "tweets a b",
    ] {
        let (_, writer) = io::pipe().unwrap();
        let Output { status, stderr, .. } = folder.command(line).stdout(writer).output().unwrap();
        assert_eq!((status.code(), &*String::from_utf8_lossy(&stderr)), (Some(0), ""), "{line}");
    }
}
