import java.util.concurrent.Flow;

/** The Java ends of the streams that the benchmark sends over the bridge. */
public class Ends implements Flow.Subscriber<Long> {
    long sum;

    public void onSubscribe(Flow.Subscription subscription) { subscription.request(Long.MAX_VALUE); }
    public void onNext(Long x) { take(x); }
    public void onError(Throwable error) { error.printStackTrace(); }
    public void onComplete() {}

    void take(long x) { sum = Long.rotateLeft(sum, 1) ^ x; }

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

    static void countWithACallForEach(long n) {
        count(n).subscribe(new Ends() {
            void take(long x) { give(x); }
        });
    }
}
