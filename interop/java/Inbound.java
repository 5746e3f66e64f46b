package rs.interop;

import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Brings a Java publisher's signals to a Rust subscriber, one at a time.
 *
 * <p>A request that Rust makes inside a signal is passed on once that signal has returned, still
 * inside Java's. So Java may nest what it likes, and Rust is not re-entered. Elements that come
 * inside a request cross in batches.
 */
final class Inbound {
    private final Handle handle;
    private final Calls calls = new Calls();
    private final AtomicReference<Thread> signaller = new AtomicReference<>();
    /** Calls wait meanwhile: one from another thread could be answered beside `onSubscribe`. */
    private volatile boolean isSubscribing;

    /** Held while Rust's subscriber runs. It guards the fields below. */
    private final ReentrantLock delivery = new ReentrantLock();
    private final Batch batch;
    private boolean isAnnounced;
    private boolean hasEnded;
    private Throwable failure;
    /** Null, but in tests. */
    private Linger linger;

    Inbound(Handle handle, Batch batch) {
        this.handle = handle;
        this.batch = batch;
    }

    /** Call it before the first signal. */
    void linger(Linger linger) {
        this.linger = linger;
        calls.goOnAfterACancel();
    }

    /** Called by Rust. */
    void request(long n) {
        calls.request(n);
        makeCalls();
    }

    /** Called by Rust. */
    void cancel() {
        calls.cancel();
        makeCalls();
        if (linger == null) handle.release(); else linger.then(this::finishIfIdle);
    }

    void onSubscribe(Flow.Subscription subscription) {
        if (!calls.connect(subscription)) {
            subscription.cancel(); // 2.5
            return;
        }
        isSubscribing = true;
        signal(() -> {});
        isSubscribing = false;
        makeCalls();
    }

    void onNext(Object item) {
        signal(() -> accept(item));
    }

    /** A completion has no error. */
    void onEnd(Throwable error) {
        signal(() -> {
            boolean isEarly = error == null && !calls.hasSubscription();
            if (calls.disconnect()) refuseLate(error == null ? "onComplete" : "onError");
            end(isEarly ? new Breach("completed before onSubscribe", "1.9") : error);
        });
    }

    /** Cancels the publisher, and fails the stream behind the elements that have come. */
    void fail(Throwable error) {
        record(() -> refuse(error));
        makeCalls();
    }

    private void signal(Runnable change) {
        Thread other = signaller.compareAndExchange(null, Thread.currentThread());
        if (other != null && other != Thread.currentThread()) {
            fail(new Breach("signalled from two threads at once", "1.3"));
            return;
        }
        try {
            record(change);
        } finally {
            if (other == null) signaller.set(null);
        }
        makeCalls();
    }

    private void accept(Object item) {
        long credit = calls.credit();
        if (calls.isDisconnected()) refuseLate("onNext");
        if (hasEnded) return;
        if (batch.size() >= credit) {
            refuse(new Breach("delivered more elements than were requested", "1.1"));
            return;
        }
        try {
            batch.add(item);
            if (calls.isRequesting()) batch.open(credit);
        } catch (ClassCastException error) {
            refuse(error);
        }
    }

    private void refuse(Throwable error) {
        calls.cancel();
        end(error);
    }

    /** Rust hears of it only while the end is held back. */
    private void refuseLate(String signal) {
        if (!(failure instanceof Breach)) failure = new Breach("called " + signal + " after the end", "1.7");
    }

    private void end(Throwable error) {
        if (!hasEnded) failure = error;
        hasEnded = true;
    }

    /** Makes a change, and tells Rust unless its subscriber is running on this very thread. */
    private void record(Runnable change) {
        boolean isNested = delivery.isHeldByCurrentThread();
        delivery.lock();
        try {
            batch.close();
            if (linger != null) linger.hear();
            change.run();
            if (isNested) batch.close(); else if (!batch.isOpen()) deliver();
        } finally {
            delivery.unlock();
        }
    }

    private void deliver() {
        try {
            if (!isAnnounced) {
                isAnnounced = true;
                handle.call(Handle.Call.ON_SUBSCRIBE, this, 0);
            }
            while (batch.size() > 0) {
                calls.spend(batch.size());
                batch.sendTo(handle);
            }
        } catch (RustException panic) {
            // Rule 2.13: it counts as a cancel. Rust has logged it.
            refuse(panic);
        }
        if (!hasEnded) return;
        if (linger == null) finish(); else linger.then(this::finishIfIdle);
    }

    private void finish() {
        try {
            if (hasEnded) handle.call(failure == null ? Handle.Call.ON_COMPLETE : Handle.Call.ON_ERROR, failure, 0);
        } catch (RustException panic) {
            // Rust has logged it, and the stream is over.
        }
        handle.release();
    }

    private boolean finishIfIdle() {
        if (calls.isInACall() || !delivery.tryLock()) return false;
        try {
            finish();
        } finally {
            delivery.unlock();
        }
        return true;
    }

    private void makeCalls() {
        if (isSubscribing || delivery.isHeldByCurrentThread()) return;
        try {
            while (calls.makeNext()) {
                if (batch.isOpen()) record(() -> {});
            }
        } catch (Throwable thrown) {
            Breach breach = new Breach("threw from request or cancel: " + thrown, "3.16");
            breach.initCause(thrown);
            fail(breach);
        }
    }
}
