package rs.interop;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;

/** Names one Rust object, which lives until this is released or its owner is collected. */
final class Handle {
    private static final Cleaner CLEANER = Cleaner.create();

    final long id;
    private final Cleaner.Cleanable cleanable;

    Handle(Object owner, long id) {
        this.id = id;
        cleanable = CLEANER.register(owner, () -> release(id));
    }

    /** After the release it does nothing. Rust's error or panic is thrown. */
    void call(Call call, Object object, long number) {
        call(id, call.ordinal(), object, number);
    }

    /** For an owner that might be collected during the call, since nothing uses it afterwards. */
    void callFor(Object owner, Call call, Object object) {
        try {
            call(call, object, 0);
        } finally {
            Reference.reachabilityFence(owner);
        }
    }

    void release() {
        cleanable.clean();
    }

    private static native void call(long id, int call, Object object, long number);

    private static native void release(long id);

    /** In the order of the Rust enum of the same name. */
    enum Call { SUBSCRIBE, REQUEST, CANCEL, ON_SUBSCRIBE, ON_NEXT, ON_ERROR, ON_COMPLETE }
}
