package rs.interop;

import java.util.Arrays;

/** Elements on their way to Rust. */
final class Batch {
    private static final int LARGEST = 1024;
    /** How long the first element of a batch should have to wait. */
    private static final long NANOS = 50_000;

    private final Wire wire;
    private long[] integers = {};
    private Object[] objects = {};
    private int size;
    private int limit = 1;
    private long lastSent = System.nanoTime();

    Batch(Wire wire) {
        this.wire = wire;
    }

    int size() {
        return size;
    }

    /** It grows while elements come fast, and stays 1 for a publisher that waits between them. */
    int limit() {
        return limit;
    }

    /** One of the two is the element. */
    void add(long number, Object object) {
        if (object == null) {
            if (size == integers.length) integers = Arrays.copyOf(integers, 2 * size + 1);
            integers[size] = number;
        } else {
            if (size == objects.length) objects = Arrays.copyOf(objects, 2 * size + 1);
            objects[size] = object;
        }
        size++;
    }

    /** Rust copies the elements before its subscriber runs, so more may be added meanwhile. */
    void sendTo(Handle handle) {
        int count = size;
        boolean isQuick = System.nanoTime() - lastSent < NANOS;
        limit = isQuick ? Math.min(2 * count, LARGEST) : 1;
        size = 0;
        handle.call(Handle.Call.ON_NEXT, wire.isIntegral() ? integers : objects, count);
        Arrays.fill(objects, Math.min(size, objects.length), objects.length, null);
        lastSent = System.nanoTime();
    }
}
