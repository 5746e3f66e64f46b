import java.net.http.HttpRequest.BodyPublishers;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;
import java.util.stream.LongStream;

/** Publishers of the numbers below n: the JDK's, and some with a fault. */
public class Subjects {
    public static Object make(String name, long n) {
        switch (name) {
            case "SubmissionPublisher":
                return (Flow.Publisher<Long>) subscriber -> submit(n, subscriber);
            case "BodyPublishers.ofByteArrays":
                return BodyPublishers.ofByteArrays(
                        () -> LongStream.range(0, n).mapToObj(it -> new byte[] {1}).iterator());
            default:
                return (Flow.Publisher<Long>) subscriber -> subscriber.onSubscribe(new Count(name, n, subscriber));
        }
    }

    private static void submit(long n, Flow.Subscriber<? super Long> subscriber) {
        SubmissionPublisher<Long> publisher = new SubmissionPublisher<>();
        publisher.subscribe(subscriber);
        Thread producer = new Thread(() -> {
            for (long next = 0; next < n && publisher.hasSubscribers(); next++) publisher.submit(next);
            publisher.close();
        });
        producer.setDaemon(true);
        producer.start();
    }

    /** It keeps the rules, but for its fault. The bridge makes its calls one at a time. */
    private static final class Count implements Flow.Subscription {
        final String fault;
        final long length;
        Flow.Subscriber<? super Long> subscriber;
        long next;
        long demand;
        boolean isEmitting;
        boolean isCancelled;

        Count(String fault, long length, Flow.Subscriber<? super Long> subscriber) {
            this.fault = fault;
            this.length = length;
            this.subscriber = subscriber;
        }

        public void request(long n) {
            if (n <= 0) {
                if (subscriber == null || fault.equals("ignores request(0)")) return;
                leave().onError(new IllegalArgumentException("rule 3.9"));
            }
            if (fault.equals("throws from request") && n > 1_000) throw new ArithmeticException("too many");
            if (fault.equals("answers a request after a cancel")) isCancelled = false;
            if (fault.equals("delivers one too many") && n == 2) n++;
            if (fault.equals("loses a request inside onNext") && isEmitting) return;
            demand = demand + n < 0 ? Long.MAX_VALUE : demand + n;
            if (isEmitting && !fault.equals("recurses")) return;
            isEmitting = true;
            while (subscriber != null && !isCancelled && demand > 0 && next < length) {
                demand--;
                if (fault.equals("skips an element") && next == 100) next++;
                subscriber.onNext(fault.equals("emits null") && next == 2 ? null : (Long) next++);
            }
            isEmitting = false;
            if (subscriber == null || next < length || fault.equals("never completes")) return;
            Flow.Subscriber<? super Long> left = leave();
            left.onComplete();
            if (fault.equals("completes twice")) left.onComplete();
            if (fault.equals("emits after its end")) left.onNext(next);
        }

        public void cancel() {
            if (fault.equals("ignores a cancel")) return;
            isCancelled = true;
            if (!fault.equals("answers a request after a cancel")) leave();
        }

        private Flow.Subscriber<? super Long> leave() {
            Flow.Subscriber<? super Long> left = subscriber;
            subscriber = null;
            return left;
        }
    }
}
