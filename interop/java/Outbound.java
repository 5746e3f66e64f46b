package rs.interop;

import java.util.concurrent.Flow;

/** Brings a Rust publisher's signals to a Java subscriber. What that throws goes to Rust. */
final class Outbound {
    private final Flow.Subscriber<Object> subscriber;
    private final Wire wire;
    private RustSubscription subscription;

    Outbound(Flow.Subscriber<Object> subscriber, int wire) {
        this.subscriber = subscriber;
        this.wire = Wire.values()[wire];
    }

    void onSubscribe(long id) {
        subscription = new RustSubscription(id);
        subscriber.onSubscribe(subscription);
    }

    void onNext(Object batch, int count) {
        for (int index = 0; index < count && !subscription.isOver; index++) {
            subscriber.onNext(wire.get(batch, index));
        }
    }

    /** A completion has no error. */
    void onEnd(Throwable error) {
        if (subscription == null) onSubscribe(0); // 1.9; no Rust object has that number.
        boolean isCancelled = subscription.isOver;
        silence();
        if (isCancelled) return;
        if (error == null) subscriber.onComplete(); else subscriber.onError(error);
    }

    void silence() {
        subscription.isOver = true;
        subscription.handle.release();
    }

    /** It does not hold the subscriber (rule 3.13). */
    private static final class RustSubscription implements Flow.Subscription {
        final Handle handle;
        volatile boolean isOver;

        RustSubscription(long id) {
            handle = new Handle(this, id);
        }

        @Override
        public void request(long n) {
            // Rule 3.9: Rust answers a request for 0 with the error that a negative one needs too.
            handle.call(Handle.Call.REQUEST, null, Math.max(n, 0));
        }

        @Override
        public void cancel() {
            isOver = true;
            handle.call(Handle.Call.CANCEL, null, 0);
            handle.release();
        }
    }
}
