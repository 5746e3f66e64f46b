use std::time::Duration;

use rs_impl::prelude::*;
use rs_interop::blocking::to_iter;

use crate::{one_thread, two_threads};

fn delayed() -> impl Publisher<Item = u8> {
    Source::from_iter(1..=3).delay(Duration::from_millis(1))
}

#[test]
fn a_plain_thread_and_the_blocking_pool_may_block() {
    let runtime = two_threads();
    let entered = {
        let _inside = runtime.enter();
        to_iter(delayed())
    };
    let pooled = runtime.spawn_blocking(|| to_iter(delayed()).sum::<Result<u8, _>>());
    assert_eq!([entered.sum(), runtime.block_on(pooled).unwrap()].map(Result::unwrap), [6, 6]);
}

#[test]
fn inside_a_runtime_it_says_so() {
    for runtime in [one_thread(), two_threads()] {
        let read = async || {
            [Vec::from_iter(to_iter(delayed())), Vec::from_iter(to_iter(Source::single(1)))]
        };
        for items in
            [runtime.block_on(read()), runtime.block_on(runtime.spawn(read())).unwrap()].concat()
        {
            assert!(
                matches!(&items[..], [Err(error)] if error.to_string().contains("inside an executor"))
            );
        }
    }
}

#[test]
fn inside_another_executor_it_says_so_too() {
    let items = futures::executor::block_on(async { Vec::from_iter(to_iter(Source::single(1))) });
    assert!(matches!(&items[..], [Err(error)] if error.to_string().contains("inside an executor")));
}

#[cfg(unix)]
#[test]
fn it_says_so_where_a_panic_would_abort() {
    if crate::is_in_its_own_process("true") {
        std::panic::set_hook(Box::new(|_| std::process::exit(1)));
        inside_a_runtime_it_says_so();
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_worker_may_block_in_place() {
    let sum = || to_iter(delayed()).sum::<Result<u8, _>>();
    let task = tokio::spawn(async move { tokio::task::block_in_place(sum) });
    assert_eq!(task.await.unwrap().unwrap(), 6);
}
