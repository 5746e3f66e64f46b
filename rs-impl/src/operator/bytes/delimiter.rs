use bytes::{Buf, BytesMut};
use memchr::memmem::Finder;

use super::framing::Front;

#[derive(Clone, Debug)]
pub struct Delimiter {
    finder: Finder<'static>,
    /// Whether the last frame may lack it.
    pub or_end: bool,
    /// It starts nowhere before here, so no search goes over the frame again.
    searched: usize,
}

impl Delimiter {
    #[track_caller]
    pub fn new(delimiter: &[u8], or_end: bool) -> Self {
        assert!(!delimiter.is_empty(), "`Framing` needs a delimiter of at least 1 byte");
        Self { finder: Finder::new(delimiter).into_owned(), or_end, searched: 0 }
    }

    #[inline]
    pub fn split(&mut self, buffer: &mut BytesMut, max_len: usize) -> Front {
        let width = self.finder.needle().len();
        let Some(offset) = self.finder.find(&buffer[self.searched..]) else {
            self.searched = buffer.len().saturating_sub(width - 1);
            return if self.searched > max_len { Front::TooLong } else { Front::Partial };
        };
        let len = self.searched + offset;
        if len > max_len {
            return Front::TooLong;
        }
        let frame = buffer.split_to(len).freeze();
        buffer.advance(width);
        self.searched = 0;
        Front::Frame(frame)
    }

    /// `frame` and the delimiter, unless a reader would find one sooner. That one may start in the
    /// frame and end after it, as with `a` before `aa`.
    pub fn after(&self, frame: &[u8]) -> Option<Vec<u8>> {
        let framed = [frame, self.finder.needle()].concat();
        (self.finder.find(&framed) == Some(frame.len())).then_some(framed)
    }
}
