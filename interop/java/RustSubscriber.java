package rs.interop;

import java.lang.ref.Reference;
import java.util.concurrent.Flow;

/**
 * A Rust subscriber. Rust holds only the {@link Inbound}, so this can be collected if its publisher
 * forgets it.
 */
class RustSubscriber implements Flow.Subscriber<Object> {
    private final Batch batch;
    private final Inbound inbound;

    RustSubscriber(long id, int wire) {
        batch = new Batch(Wire.values()[wire]);
        inbound = new Inbound(new Handle(this, id), batch);
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        inbound.onSubscribe(notNull(subscription, "onSubscribe"));
        Reference.reachabilityFence(this);
    }

    @Override
    public void onNext(Object item) {
        if (!batch.tryAdd(item)) inbound.onNext(notNull(item, "onNext"));
        Reference.reachabilityFence(this);
    }

    @Override
    public void onError(Throwable error) {
        inbound.onEnd(notNull(error, "onError"));
        Reference.reachabilityFence(this);
    }

    @Override
    public void onComplete() {
        inbound.onEnd(null);
        Reference.reachabilityFence(this);
    }

    void linger(long nanos) {
        if (nanos > 0) inbound.linger(new Linger(nanos, this));
    }

    void fail(Throwable error) {
        inbound.fail(error);
    }

    private <T> T notNull(T argument, String signal) {
        if (argument != null) return argument;
        fail(new Breach("passed null to " + signal, "2.13"));
        throw new NullPointerException(signal + "(null) (rule 2.13)");
    }
}
