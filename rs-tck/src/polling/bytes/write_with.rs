//! How the kit calls a writer of each trait.

use std::io::IoSlice;

use super::Write;
use crate::polling::write::Call;

macro_rules! calls {
    ($writer:ident, $close:ident) => {{
        let mut writer = Box::pin($writer);
        Box::new(move |call, cx, bytes, is_vectored| match call {
            Call::Write if is_vectored => {
                let (first, second) = bytes.split_at(bytes.len() / 2);
                writer.as_mut().poll_write_vectored(cx, &[&[], first, second].map(IoSlice::new))
            }
            Call::Write => writer.as_mut().poll_write(cx, bytes),
            Call::Flush => writer.as_mut().poll_flush(cx).map_ok(|()| 0),
            Call::Close => writer.as_mut().$close(cx).map_ok(|()| 0),
        })
    }};
}

pub fn tokio(writer: impl tokio::io::AsyncWrite + 'static) -> Write {
    calls!(writer, poll_shutdown)
}

pub fn futures(writer: impl futures_io::AsyncWrite + 'static) -> Write {
    calls!(writer, poll_close)
}
