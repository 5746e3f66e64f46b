use std::time::Duration;

use axum::body::Body;
use rs_impl::prelude::*;
use rs_interop::http::{
    from_body,
    sse::{Event, Message, decode, decode_up_to, encode, to_response, to_response_with},
};
use tokio::time::Instant;

use crate::{in_time, outcome};

/// The events and the failure, which must be the same however `text` is cut: in two anywhere, and
/// in chunks of any one size.
async fn outcome_at_every_chunking(text: &[u8], max_len: usize) -> (Vec<Event>, Option<String>) {
    let mut results = Vec::new();
    for size in 1..=text.len() {
        for chunks in [vec![&text[..size], &text[size..]], text.chunks(size).collect()] {
            let chunks = Vec::from_iter(chunks.into_iter().map(<[u8]>::to_vec));
            let (events, failure) = outcome(decode_up_to(Source::from_iter(chunks), max_len)).await;
            results.push((events, failure.map(|it| it.to_string())));
        }
    }
    results.dedup();
    assert_eq!(results.len(), 1, "{}: {results:?}", text.escape_ascii());
    results.remove(0)
}

/// The data of each event, and the failure.
async fn decoded(text: &[u8], max_len: usize) -> (Vec<String>, Option<String>) {
    let (events, failure) = outcome_at_every_chunking(text, max_len).await;
    (events.into_iter().filter_map(|it| it.data).collect(), failure)
}

#[tokio::test]
async fn every_kind_of_line_reads_alike_at_every_chunking() {
    for text in [
        "data: é\ndata:b\n\n: note\n\nid: 1\ndata\n\n",
        "\u{feff}data: é\r\ndata:b\r\n\r\ndata:\r\n\r\n: bye",
        "\n\ndata: é\rdata:b\r\rdata\r\r",
    ] {
        assert_eq!(decoded(text.as_bytes(), 99).await, (vec!["é\nb".into(), String::new()], None));
    }
}

#[tokio::test]
async fn bad_input_fails_behind_the_events_before_it() {
    let cases: [(&[u8], _); 4] = [
        (b"data:1\n\ndata:2\n", "ended inside an event"),
        (b"data:1\n\ndata:123456\n\n", "limit of 10 bytes"),
        (b"data:1\n\ndata:1\ndata:2\n\n", "limit of 10 bytes"),
        (b"data:1\n\ndata:\xff\n\n", "utf"),
    ];
    for (text, cause) in cases {
        let (events, failure) = decoded(text, 10).await;
        assert!(
            events == ["1"] && failure.as_ref().unwrap().to_lowercase().contains(cause),
            "{failure:?}"
        );
    }
    assert_eq!(
        decoded(b":1234\n:1234\n:1234\ndata:12345\n\n", 10).await,
        (vec!["12345".into()], None)
    );
}

#[tokio::test]
async fn any_three_pieces_read_alike_at_every_chunking() {
    let pieces =
        ["data:é", "data", "id: 1\n", "event:e\r", "retry:5\r\n", ":c", "\n", "\r", "\u{feff}"];
    let then = |texts: Vec<String>, _| {
        texts.iter().flat_map(|text| pieces.map(|piece| format!("{text}{piece}"))).collect()
    };
    for text in (0..3).fold(vec![String::new()], then) {
        let (events, _) = outcome_at_every_chunking((text + "\n\n").as_bytes(), 12).await;
        assert!(events.iter().all(|event| *event != Event::default()));
    }
}

#[tokio::test]
async fn a_byte_order_mark_is_no_part_of_an_event() {
    for text in ["\u{feff}", "\u{feff}: hello", "\u{feff}: hello\n"] {
        assert_eq!(decoded(text.as_bytes(), 99).await, (vec![], None));
    }
    assert_eq!(
        decoded("\u{feff}data:12345\n\n".as_bytes(), 10).await,
        (vec!["12345".into()], None)
    );
}

/// Between events they keep a stream alive, so they cannot be refused.
#[tokio::test]
async fn endless_comments_let_other_tasks_run_and_can_be_cancelled() {
    let result = decode(Source::repeat(": ping\n")).run_with(Sink::count());
    tokio::task::yield_now().await;
    result.cancel();
    assert_eq!(in_time(result).await.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[tokio::test]
async fn text_stays_text() {
    for text in ["", " lead", "\n", "a\n\nevent: forged\ndata: x\n", ": no comment", "\0é"] {
        let event = Event::default().event(" odd: name").id("7").retry(5).data(text);
        assert_eq!(outcome(decode(encode(Source::single(event.clone())))).await.0, [event]);
    }
    let returns = encode(Source::single(Event::default().data("a\r\rid: 9\r\nb")));
    assert_eq!(outcome(decode(returns)).await.0, [Event::default().data("a\n\nid: 9\nb")]);
    for forged in [Event::default().event("a\ndata: x"), Event::default().id("a\rdata: x")] {
        assert!(
            matches!(outcome(encode(Source::single(forged))).await, (bytes, Some(_)) if bytes.is_empty())
        );
    }
}

#[tokio::test]
async fn a_comment_cannot_forge_a_field() {
    let event = Event::default().data("real");
    for text in ["", "\n", "a\ndata: x\n\n", "a\rid: 1\r\revent: x", "a\r\n\r\nretry: 1\r"] {
        let messages = [Message::Comment(text.into()), event.clone().into()];
        let (events, failure) = outcome(decode(encode(Source::from_iter(messages)))).await;
        assert!(events == [event.clone()] && failure.is_none(), "{text:?}: {events:?}");
    }
    let lines = encode(Source::single(Message::Comment("a\r\nb\rc\n".into())));
    assert_eq!(outcome(lines).await.0, [": a\n: b\n: c\n: \n\n"]);
}

#[tokio::test(start_paused = true)]
async fn a_silent_response_is_kept_alive_by_comments() {
    let events = || {
        let late = Source::single(Event::default().data("x")).delay(Duration::from_secs(20));
        late.clone().concat(late)
    };
    let sent = async |body: Body| {
        let start = Instant::now();
        let timed = from_body(body).map(move |chunk| (start.elapsed().as_secs(), chunk));
        outcome(timed).await.0
    };
    let (comment, event) = (|at| (at, Bytes::from(":\n\n")), |at| (at, Bytes::from("data: x\n\n")));
    let usual = Body::new(to_response(events()).into_body());
    assert_eq!(sent(usual).await, [comment(15), event(20), comment(35), event(40)]);
    let none = Body::new(to_response_with(events(), Duration::MAX).into_body());
    assert_eq!(sent(none).await, [event(20), event(40)]);
}
