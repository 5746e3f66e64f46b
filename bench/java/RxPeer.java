import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.util.Scanner;

/** The benchmark's work in RxJava. It answers each line "WORK COUNT" with the result. */
public class RxPeer {
    public static void main(String[] arguments) {
        for (Scanner requests = new Scanner(System.in); requests.hasNext(); ) {
            System.out.println(Long.toUnsignedString(run(requests.next(), requests.nextLong())));
        }
    }

    static long run(String work, long n) {
        Flowable<Long> all = Flowable.rangeLong(0, n);
        switch (work) {
            case "chain":
                return mixed(all.map(x -> x * 0x9E3779B97F4A7C15L).filter(x -> (x & 3) != 0).map(x -> x ^ (x >>> 32)));
            case "boundary":
                return mixed(all.subscribeOn(Schedulers.computation()).observeOn(Schedulers.computation(), false, 256));
            case "merge":
                return added(Flowable.merge(part(0, n / 4), part(1, n / 4), part(2, n / 4), part(3, n / 4)));
            default:
                long length = Long.parseLong(work);
                return added(Flowable.rangeLong(0, n / length).flatMap(index -> part(index, length), 8));
        }
    }

    static Flowable<Long> part(long index, long length) {
        return Flowable.rangeLong(index * length, length);
    }

    // The sum is kept in an array, since `reduce` would box it at every element.

    static long mixed(Flowable<Long> numbers) {
        return numbers.collect(() -> new long[1], (sum, x) -> sum[0] = Long.rotateLeft(sum[0], 1) ^ x).blockingGet()[0];
    }

    static long added(Flowable<Long> numbers) {
        return numbers.collect(() -> new long[1], (sum, x) -> sum[0] += x ^ (x >>> 3)).blockingGet()[0];
    }
}
