package rs.interop;

import java.util.Arrays;

/** Elements on their way to Rust. */
final class Batch {
    private static final int LARGEST = 4096;
    /** How long the first element of a batch should have to wait. */
    private static final long NANOS = 50_000;

    private final Wire wire;
    private long[] integers = {};
    private Object[] objects = {};
    private int size;
    /** It grows while elements come fast, and stays 1 for a publisher that waits between them. */
    private int limit = 1;
    /** The size that it may reach while it is open, and else 0. */
    private int full;
    /** The thread that it is open to. That needs no lock, since rule 1.3 keeps others out. */
    private Thread filler;
    private long lastSent = System.nanoTime();

    Batch(Wire wire) {
        this.wire = wire;
    }

    int size() {
        return size;
    }

    /** Lets this thread add elements, up to `credit` in all. */
    void open(long credit) {
        int most = (int) Math.min(credit, limit);
        full = most > size ? most : 0;
        filler = Thread.currentThread();
    }

    void close() {
        full = 0;
    }

    boolean isOpen() {
        return full > 0 && filler == Thread.currentThread();
    }

    /** False if the element must take the long way: it is wrong, the last, or not expected. */
    boolean tryAdd(Object item) {
        if (size + 1 >= full || filler != Thread.currentThread() || item == null) return false;
        try {
            add(item);
            return true;
        } catch (ClassCastException wrong) {
            return false;
        }
    }

    void add(Object item) {
        if (wire.isIntegral()) {
            if (size == integers.length) integers = Arrays.copyOf(integers, 2 * size + 1);
            integers[size] = wire.toLong(item);
        } else {
            if (size == objects.length) objects = Arrays.copyOf(objects, 2 * size + 1);
            objects[size] = wire.toObject(item);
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
