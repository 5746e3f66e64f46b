//! The events of a check, in bounded memory: its start and its latest lines.

use std::collections::VecDeque;

use super::{Event, Signal};

const HEAD: usize = 6;
const TAIL: usize = 14;

#[derive(Default)]
pub struct Trace {
    head: Vec<Line>,
    omitted: u64,
    tail: VecDeque<Line>,
}

enum Line {
    /// `stream` names the stream, if the check has several.
    Events {
        stream: &'static str,
        event: Event,
        times: u64,
    },
    Remark(String),
    /// A line of a subject that is polled, and how often it came.
    Said(&'static str, u64),
}

impl Trace {
    /// Adds to the last line if that has the same event.
    #[inline]
    pub fn push(&mut self, stream: &'static str, event: Event) {
        match self.tail.back_mut().or(self.head.last_mut()) {
            Some(Line::Events { stream: last_stream, event: last, times })
                if repeats(last, &event) && *last_stream == stream =>
            {
                *times += 1;
            }
            _ if matches!(event, Event::CancelReturned) => {}
            _ => self.push_alone(stream, event),
        }
    }

    pub fn push_alone(&mut self, stream: &'static str, event: Event) {
        self.add(Line::Events { stream, event, times: 1 });
    }

    pub fn say(&mut self, line: &'static str) {
        match self.tail.back_mut().or(self.head.last_mut()) {
            Some(Line::Said(last, times)) if *last == line => *times += 1,
            _ => self.add(Line::Said(line, 1)),
        }
    }

    pub fn remark(&mut self, text: impl Into<String>) {
        self.add(Line::Remark(text.into()));
    }

    fn add(&mut self, line: Line) {
        if self.head.len() < HEAD {
            return self.head.push(line);
        }
        if self.tail.len() == TAIL {
            self.tail.pop_front();
            self.omitted += 1;
        }
        self.tail.push_back(line);
    }

    pub fn lines(&self) -> Vec<String> {
        let gap = (self.omitted > 0).then(|| format!("   ({} more lines)", self.omitted));
        self.head
            .iter()
            .map(Line::text)
            .chain(gap)
            .chain(self.tail.iter().map(Line::text))
            .collect()
    }
}

#[inline]
fn repeats(last: &Event, event: &Event) -> bool {
    match (last, event) {
        (Event::Next, Event::Next) | (Event::Batch, Event::Batch) => true,
        (Event::Act(a, here), Event::Act(b, there)) => (a, here) == (b, there),
        _ => false,
    }
}

impl Line {
    fn text(&self) -> String {
        let (stream, event, times) = match self {
            Self::Remark(text) => return format!("   ({text})"),
            Self::Said(line, 1) => return (*line).to_owned(),
            Self::Said(line, times) => return format!("{line}, {times} times"),
            Self::Events { stream, event, times } => (stream, event, times),
        };
        let event = match event {
            Event::Subscribed => format!("-> {}", Signal::Subscribe),
            Event::Batch => format!("-> {}", Signal::Batch),
            Event::Next => format!("-> {}", Signal::Next),
            Event::Completed => format!("-> {}", Signal::Complete),
            Event::Failed(error) => format!("-> {}({:?})", Signal::Error, error.to_string()),
            Event::Dropped => format!("-> {}", Signal::Drop),
            Event::Act(action, place) => format!("<- {action}{place}"),
            Event::CancelReturned => String::new(),
        };
        let times = if *times > 1 { format!(", {times} times") } else { String::new() };
        let stream = if stream.is_empty() { String::new() } else { format!("  [{stream}]") };
        format!("{event}{times}{stream}")
    }
}
