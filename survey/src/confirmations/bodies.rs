use std::{
    convert::Infallible,
    future::ready,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll},
};

use bytes::Bytes;
use cooked_waker::{IntoWaker, Wake, WakeRef};
use futures::{FutureExt, stream};
use http_body::{Body, Frame};
use http_body_util::{BodyExt, Channel, Empty, StreamBody, channel::Sender};

fn has_ended(body: &mut (impl Body + Unpin)) -> bool {
    matches!(body.frame().now_or_never(), Some(None))
}

/// A waker whose second clone sends a frame and drops the sender, as another thread could then.
struct SendOnClone(Arc<Mutex<(u32, Option<Sender<Bytes>>)>>);

impl Clone for SendOnClone {
    fn clone(&self) -> Self {
        let (clones, sender) = &mut *self.0.lock().unwrap();
        *clones += 1;
        if let Some(mut sender) = sender.take_if(|_| *clones == 2) {
            sender.try_send(Frame::data("last".into())).unwrap();
        }
        Self(self.0.clone())
    }
}

impl WakeRef for SendOnClone {
    fn wake_by_ref(&self) {}
}

impl Wake for SendOnClone {}

#[test]
fn channel_ends_before_its_last_frame() {
    let (sender, mut body) = Channel::<Bytes>::new(4);
    // The first clone is for the queue of frames, and the second for the error.
    let waker = Box::new(SendOnClone(Arc::new(Mutex::new((0, Some(sender)))))).into_waker();
    let poll = Pin::new(&mut body).poll_frame(&mut Context::from_waker(&waker));
    assert!(matches!(poll, Poll::Ready(None)));

    let left = body.frame().now_or_never().flatten().unwrap().unwrap();
    assert_eq!(left.into_data().unwrap(), "last");
}

#[test]
#[should_panic = "polled after completion"]
fn with_trailers_panics_after_its_end() {
    let mut body = Empty::<Bytes>::new().with_trailers(ready(None));
    assert!(has_ended(&mut body));
    has_ended(&mut body);
}

#[test]
#[should_panic = "must not be polled after it returned"]
fn stream_body_polls_its_stream_after_the_end() {
    let nothing = |()| ready(None::<(Result<Frame<Bytes>, Infallible>, ())>);
    let mut body = StreamBody::new(stream::unfold((), nothing));
    assert!(has_ended(&mut body));
    has_ended(&mut body);
}
