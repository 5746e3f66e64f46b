//! A sender, without its type.

use std::{pin::Pin, rc::Rc, sync::Arc};

use tokio::sync::Mutex;

use crate::{Element, fixture::LocalFuture};

/// The future of one call is dropped before the next call is made.
pub trait Sender {
    fn send(&self, element: Element) -> LocalFuture<()>;

    /// Ends the channel, and stays.
    fn close(&self);

    /// Drops it, and closes it first if it is a sink.
    fn leave(self: Box<Self>) -> LocalFuture<()>;
}

/// A sender that has not been used yet, and so may still go to another thread.
pub enum Seed {
    Local(Box<dyn Sender>),
    Movable(Box<dyn FnOnce() -> Box<dyn Sender> + Send>),
}

impl Seed {
    pub fn here(self) -> Box<dyn Sender> {
        match self {
            Self::Local(sender) => sender,
            Self::Movable(make) => make(),
        }
    }
}

/// [`Calls::local`] or [`Calls::movable`].
pub type ToSeed<Tx> = fn(&Calls<Tx>, Tx) -> Seed;

type Borrowing<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

type SendCall<Tx> = Arc<dyn Fn(&mut Tx, Element) -> Borrowing<'_> + Send + Sync>;

type CloseCall<Tx> = Arc<dyn Fn(&mut Tx) + Send + Sync>;

/// How a sender of the type `Tx` is used.
pub struct Calls<Tx> {
    send: SendCall<Tx>,
    /// What a sink or a writer needs before its drop.
    finish: Option<fn(&mut Tx) -> Borrowing<'_>>,
    pub close: Option<CloseCall<Tx>>,
}

impl<Tx: 'static> Calls<Tx> {
    pub fn new<R>(send: impl AsyncFn(&mut Tx, Element) -> R + Send + Sync + 'static) -> Self {
        let send = Arc::new(send);
        let send = Arc::new(boxing(move |sender: &mut Tx, element| {
            let send = send.clone();
            Box::pin(async move { drop(send(sender, element).await) })
        }));
        Self { send, finish: None, close: None }
    }

    pub fn finished_by(self, finish: fn(&mut Tx) -> Borrowing<'_>) -> Self {
        Self { finish: Some(finish), ..self }
    }

    pub fn local(&self, sender: Tx) -> Seed {
        Seed::Local(Box::new(Typed(Rc::new(Mutex::new(sender)), self.clone())))
    }

    pub fn movable(&self, sender: Tx) -> Seed
    where
        Tx: Send,
    {
        let calls = self.clone();
        Seed::Movable(Box::new(move || calls.local(sender).here()))
    }
}

/// Tells the compiler that the future borrows from the first argument.
fn boxing<Tx, F: Fn(&mut Tx, Element) -> Borrowing<'_>>(send: F) -> F {
    send
}

impl<Tx> Clone for Calls<Tx> {
    fn clone(&self) -> Self {
        Self { send: self.send.clone(), finish: self.finish, close: self.close.clone() }
    }
}

struct Typed<Tx>(Rc<Mutex<Tx>>, Calls<Tx>);

const ONE_CALL: &str = "there is one call at a time";

impl<Tx: 'static> Sender for Typed<Tx> {
    fn send(&self, element: Element) -> LocalFuture<()> {
        let (sender, send) = (self.0.clone(), self.1.send.clone());
        Box::pin(async move { send(&mut *sender.try_lock().expect(ONE_CALL), element).await })
    }

    fn close(&self) {
        self.1.close.iter().for_each(|close| close(&mut *self.0.try_lock().expect(ONE_CALL)));
    }

    fn leave(self: Box<Self>) -> LocalFuture<()> {
        Box::pin(async move {
            let Self(sender, calls) = *self;
            if let Some(finish) = calls.finish {
                finish(&mut *sender.try_lock().expect(ONE_CALL)).await;
            }
        })
    }
}
