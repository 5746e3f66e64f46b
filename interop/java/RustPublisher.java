package rs.interop;

import java.util.Objects;
import java.util.concurrent.Flow;

/** A Rust publisher. */
final class RustPublisher implements Flow.Publisher<Object> {
    private final Handle handle;

    RustPublisher(long id) {
        handle = new Handle(this, id);
    }

    @Override
    public void subscribe(Flow.Subscriber<? super Object> subscriber) {
        Objects.requireNonNull(subscriber, "the subscriber is null (rule 1.9)");
        handle.callFor(this, Handle.Call.SUBSCRIBE, subscriber);
    }
}
