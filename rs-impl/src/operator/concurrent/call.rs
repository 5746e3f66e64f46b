//! The kinds of function that `map_async` and its like can call.

use std::sync::Arc;

use rs_api::Error;
use tokio::task::{JoinError, JoinHandle, spawn_blocking};

pub trait Call<T>: Send + 'static {
    type Future: Future + Send + 'static;
    type Item: Send + 'static;

    fn call(&mut self, item: T) -> Self::Future;

    fn settle(output: <Self::Future as Future>::Output) -> Result<Self::Item, Error>;
}

#[derive(Clone)]
pub struct Plain<F>(pub F);

impl<T, F, Fut> Call<T> for Plain<F>
where
    F: FnMut(T) -> Fut + Send + 'static,
    Fut: Future<Output: Send + 'static> + Send + 'static,
{
    type Future = Fut;
    type Item = Fut::Output;

    #[inline]
    fn call(&mut self, item: T) -> Fut {
        self.0(item)
    }

    #[inline]
    fn settle(output: Fut::Output) -> Result<Fut::Output, Error> {
        Ok(output)
    }
}

#[derive(Clone)]
pub struct Fallible<F>(pub F);

impl<T, U: Send + 'static, E, F, Fut> Call<T> for Fallible<F>
where
    E: Into<Box<dyn std::error::Error + Send + Sync>>,
    F: FnMut(T) -> Fut + Send + 'static,
    Fut: Future<Output = Result<U, E>> + Send + 'static,
{
    type Future = Fut;
    type Item = U;

    #[inline]
    fn call(&mut self, item: T) -> Fut {
        self.0(item)
    }

    #[inline]
    fn settle(output: Result<U, E>) -> Result<U, Error> {
        output.map_err(Error::new)
    }
}

pub struct Blocking<F>(pub Arc<F>);

impl<F> Clone for Blocking<F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Send + 'static, U: Send + 'static, F: Fn(T) -> U + Send + Sync + 'static> Call<T>
    for Blocking<F>
{
    type Future = JoinHandle<U>;
    type Item = U;

    fn call(&mut self, item: T) -> JoinHandle<U> {
        let f = self.0.clone();
        spawn_blocking(move || f(item))
    }

    fn settle(output: Result<U, JoinError>) -> Result<U, Error> {
        output.map_err(|error| {
            error.try_into_panic().map_or_else(|_| Error::abandoned(), Error::from_panic)
        })
    }
}
