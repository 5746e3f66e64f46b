import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Java's side of the tests. Each method takes one object, and returns what it has seen. */
@SuppressWarnings("unchecked")
public class Probes {
    /** Writes down its signals, and does what it is told at each element. */
    static class Recorder implements Flow.Subscriber<Object> {
        final List<Object> seen = new ArrayList<>();
        Flow.Subscription subscription;
        Consumer<Recorder> atEach = it -> {};

        static Recorder of(Object publisher) {
            Recorder recorder = new Recorder();
            ((Flow.Publisher<Object>) publisher).subscribe(recorder);
            return recorder;
        }

        Recorder request(long n) {
            subscription.request(n);
            return this;
        }

        public void onSubscribe(Flow.Subscription given) { subscription = given; }
        public void onNext(Object item) { seen.add(item); atEach.accept(this); }
        public void onError(Throwable error) { seen.add(error.toString()); }
        public void onComplete() { seen.add("done"); }
    }

    /** Writes down its calls. */
    static class Ledger implements Flow.Subscription {
        final List<String> calls = new ArrayList<>();

        public void request(long n) { calls.add("request"); }
        public void cancel() { calls.add("cancel"); }
    }

    static String thrown(Runnable call) {
        try {
            call.run();
            return "nothing";
        } catch (RuntimeException error) {
            return error.getClass().getSimpleName();
        }
    }

    public static Object readTwice(Object publisher) {
        return List.of(Recorder.of(publisher).request(9).seen, Recorder.of(publisher).request(9).seen);
    }

    public static Object classes(Object publisher) {
        return Recorder.of(publisher).request(1).seen.get(0).getClass().getSimpleName();
    }

    public static Object badArguments(Object publisher) {
        Flow.Publisher<Object> typed = (Flow.Publisher<Object>) publisher;
        return List.of(thrown(() -> typed.subscribe(null)),
                Recorder.of(publisher).request(0).seen, Recorder.of(publisher).request(-1).seen);
    }

    public static Object cancelInsideABatch(Object publisher) {
        Recorder recorder = Recorder.of(publisher);
        recorder.atEach = it -> it.subscription.cancel();
        return recorder.request(Long.MAX_VALUE).request(Long.MAX_VALUE).request(0).seen;
    }

    public static Object throwInsideABatch(Object publisher) {
        Recorder recorder = Recorder.of(publisher);
        recorder.atEach = it -> { throw new ArithmeticException("careless"); };
        return recorder.request(9).request(9).seen;
    }

    public static Object isCollectedAfterACancel(Object publisher) {
        Recorder recorder = Recorder.of(publisher).request(1);
        Flow.Subscription subscription = recorder.subscription;
        WeakReference<Recorder> weak = new WeakReference<>(recorder);
        recorder = null;
        subscription.cancel();
        System.gc();
        subscription.cancel();
        return weak.get() == null;
    }

    public static Object misuse(Object subscriber) {
        Flow.Subscriber<Object> typed = (Flow.Subscriber<Object>) subscriber;
        Ledger first = new Ledger(), second = new Ledger();
        typed.onSubscribe(first);
        typed.onSubscribe(second);
        List<String> nulls = List.of(thrown(() -> typed.onNext(null)),
                thrown(() -> typed.onError(null)), thrown(() -> typed.onSubscribe(null)));
        typed.onNext(1L);
        typed.onComplete();
        return List.of(first.calls, second.calls, nulls);
    }

    /** Emits the elements of a list, or throws or fails with what is not an element. */
    static Flow.Publisher<Object> emitting(Object... items) {
        return subscriber -> {
            subscriber.onSubscribe(new Ledger());
            for (Object item : items) {
                if (item instanceof RuntimeException thrown) throw thrown;
                if (item instanceof Throwable error) subscriber.onError(error); else subscriber.onNext(item);
            }
            subscriber.onComplete();
        };
    }

    public static Object failing(Object unused) { return emitting(1, new java.io.IOException("disk é")); }
    public static Object throwing(Object unused) { return emitting(1, new IllegalStateException("early")); }
    public static Object mixed(Object unused) { return emitting((byte) 1, 2L, 1L << 40, "four"); }
    public static Object buffers(Object unused) { return emitting(new byte[] {1}, ByteBuffer.wrap(new byte[] {1, 2}, 1, 1)); }
    public static Object forgetful(Object unused) { return (Flow.Publisher<Object>) it -> it.onSubscribe(new Ledger()); }

    public static Object flooding(Object unused) {
        return (Flow.Publisher<Object>) subscriber -> {
            Ledger ledger = new Ledger();
            subscriber.onSubscribe(ledger);
            while (!ledger.calls.contains("cancel")) subscriber.onNext(0L);
        };
    }

    /** Fails if two calls on its subscription overlap, and completes once 4,000 are requested. */
    public static Object exclusive(Object unused) {
        return (Flow.Publisher<Object>) subscriber -> subscriber.onSubscribe(new Flow.Subscription() {
            final AtomicInteger inside = new AtomicInteger();
            long requested;

            public void request(long n) {
                if (inside.getAndIncrement() > 0) subscriber.onError(new Exception("overlap"));
                Thread.yield();
                if ((requested += n) == 4_000) subscriber.onComplete();
                inside.decrementAndGet();
            }

            public void cancel() {}
        });
    }

    /** Fails if it is called before `onSubscribe` has returned, and else completes. */
    public static Object unready(Object unused) {
        return (Flow.Publisher<Object>) subscriber -> subscriber.onSubscribe(new Flow.Subscription() {
            final Thread subscribing = Thread.currentThread();

            public void request(long n) {
                if (Thread.currentThread() == subscribing) subscriber.onComplete();
                else subscriber.onError(new Exception("called beside onSubscribe"));
            }

            public void cancel() {}
        });
    }

    /** Answers a request with as many elements, and then completes twice. */
    public static Object heedless(Object unused) {
        return (Flow.Publisher<Object>) subscriber -> subscriber.onSubscribe(new Ledger() {
            public void request(long n) {
                for (long next = 0; next < n; next++) subscriber.onNext(next);
                subscriber.onComplete();
                subscriber.onComplete();
            }
        });
    }

    public static Object usedHeap(Object unused) {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
