package rs.interop;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Puts off the last word to Rust until a publisher has fallen silent. */
final class Linger {
    private final Executor later;
    /** It must not be collected meanwhile, which would drop Rust's subscriber. */
    private final RustSubscriber subscriber;
    private final AtomicBoolean isWaiting = new AtomicBoolean();
    private volatile boolean hasHeard;

    Linger(long nanos, RustSubscriber subscriber) {
        later = CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS);
        this.subscriber = subscriber;
    }

    void hear() {
        hasHeard = true;
    }

    /** Tries `lastWord` after each silence, until it succeeds. */
    void then(BooleanSupplier lastWord) {
        if (isWaiting.compareAndSet(false, true)) await(lastWord);
    }

    private void await(BooleanSupplier lastWord) {
        hasHeard = false;
        later.execute(() -> {
            if (hasHeard || !lastWord.getAsBoolean()) await(lastWord);
        });
    }
}
