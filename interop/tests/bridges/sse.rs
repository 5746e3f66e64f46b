use rs_impl::prelude::*;
use rs_interop::http::sse::{Event, decode, decode_up_to, encode};

use crate::outcome;

/// The data of each event and the failure, which must be the same however `text` is cut.
async fn decoded(text: &'static [u8], max_len: usize) -> (Vec<String>, Option<String>) {
    let mut results = Vec::new();
    for size in 1..=text.len() {
        let (events, failure) =
            outcome(decode_up_to(Source::from_iter(text.chunks(size)), max_len)).await;
        results.push((
            events.into_iter().filter_map(|it| it.data).collect(),
            failure.map(|it| it.to_string()),
        ));
    }
    results.dedup();
    assert_eq!(results.len(), 1, "{results:?}");
    results.remove(0)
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
async fn an_endless_event_is_refused() {
    for chunk in ["x", "data: x\n"] {
        let failure = outcome(decode(Source::repeat(chunk.repeat(1_000)))).await.1.unwrap();
        assert_eq!(failure.kind(), ErrorKind::LimitExceeded);
    }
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
