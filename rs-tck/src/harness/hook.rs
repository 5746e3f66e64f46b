//! The places where the subject calls the kit in the middle of a call of its own: a waker's clone,
//! wake or drop, an input's poll, an element's drop. A race can stop the subject there, and let the
//! other side run.

use std::{cell::RefCell, rc::Rc};

thread_local! {
    static HOOK: RefCell<Option<Rc<dyn Fn()>>> = const { RefCell::new(None) };
}

/// Calls this thread's hook, if it has one. No lock of the kit's may be held.
pub fn hook_point() {
    if let Ok(Some(hook)) = HOOK.try_with(|hook| hook.borrow().clone()) {
        hook();
    }
}

/// While it lives, this thread calls a hook at each [`hook_point`].
pub struct Hooked(Option<Rc<dyn Fn()>>);

impl Hooked {
    pub fn new(hook: impl Fn() + 'static) -> Self {
        Self(HOOK.replace(Some(Rc::new(hook))))
    }
}

impl Drop for Hooked {
    fn drop(&mut self) {
        HOOK.set(self.0.take());
    }
}
