import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.plugins.RxJavaPlugins;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.util.stream.LongStream;

/** RxJava's ways to emit the numbers below n. They are `org.reactivestreams` publishers. */
public class RxSubjects {
    static {
        // RxJava prints an error that comes after a cancel, and the kit provokes many.
        RxJavaPlugins.setErrorHandler(error -> {});
    }

    public static Object make(String name, long n) {
        Flowable<Long> range = Flowable.rangeLong(0, n);
        switch (name) {
            case "rangeLong": return range;
            case "fromIterable": return Flowable.fromIterable(() -> LongStream.range(0, n).iterator());
            case "generate":
                return Flowable.<Long, Long>generate(() -> 0L, (next, emitter) -> {
                    if (next < n) emitter.onNext(next); else emitter.onComplete();
                    return next + 1;
                });
            case "filter and map": return Flowable.rangeLong(0, 2 * n).filter(x -> x % 2 == 0).map(x -> x / 2);
            case "take": return Flowable.rangeLong(0, Long.MAX_VALUE).take(n);
            case "skip": return Flowable.rangeLong(-3, n + 3).skip(3);
            case "concat": return Flowable.concat(Flowable.rangeLong(0, n / 2), Flowable.rangeLong(n / 2, n - n / 2));
            case "concatMap": return range.concatMap(Flowable::just);
            case "flatMap": return range.flatMap(x -> Flowable.just(x).hide(), 1);
            case "buffer": return range.buffer(7).flatMapIterable(group -> group);
            case "zip": return Flowable.zip(range, range, (left, right) -> left);
            case "observeOn": return range.observeOn(Schedulers.computation());
            case "subscribeOn": return range.subscribeOn(Schedulers.computation());
            default: throw new IllegalArgumentException(name);
        }
    }
}
