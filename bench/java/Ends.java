import java.util.concurrent.Flow;

/** The Java ends of the streams that the benchmark sends over the bridge. */
public class Ends implements Flow.Subscriber<Long> {
    long sum;

    public void onSubscribe(Flow.Subscription subscription) { subscription.request(Long.MAX_VALUE); }
    public void onNext(Long x) { take(x); }
    public void onError(Throwable error) { error.printStackTrace(); }
    public void onComplete() {}

    void take(long x) { sum = Long.rotateLeft(sum, 1) ^ x; }

    static class OfStrings implements Flow.Subscriber<String> {
        long sum;

        public void onSubscribe(Flow.Subscription subscription) { subscription.request(Long.MAX_VALUE); }
        public void onNext(String text) { sum = Long.rotateLeft(sum, 1) ^ text.hashCode(); }
        public void onError(Throwable error) { error.printStackTrace(); }
        public void onComplete() {}
    }

    /** Bound by the benchmark. */
    static native void give(long x);

    /** For a subscriber that requests everything. */
    static Flow.Publisher<Long> count(long n) {
        return subscriber -> subscriber.onSubscribe(new Flow.Subscription() {
            public void request(long all) {
                for (long x = 0; x < n; x++) subscriber.onNext(x);
                subscriber.onComplete();
            }

            public void cancel() {}
        });
    }

    /** For a subscriber that stays on one thread, and never cancels. */
    static Flow.Publisher<Long> countOnDemand(long n) {
        return subscriber -> subscriber.onSubscribe(new Flow.Subscription() {
            long next, wanted;
            boolean busy;

            public void request(long more) {
                wanted += Math.min(more, n - wanted);
                if (busy) return;
                busy = true;
                while (next < wanted) {
                    for (long x = next, end = next = wanted; x < end; x++) subscriber.onNext(x);
                }
                if (next == n) subscriber.onComplete(); else busy = false;
            }

            public void cancel() {}
        });
    }

    static void countWithACallForEach(long n) {
        count(n).subscribe(new Ends() {
            void take(long x) { give(x); }
        });
    }
}
