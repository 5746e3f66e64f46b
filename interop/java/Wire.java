package rs.interop;

import java.nio.ByteBuffer;

/** How elements cross: integers in a long[], and the rest in an Object[]. As in Rust's `Kind`. */
enum Wire {
    LONG, INTEGER, STRING, BYTES, OBJECT;

    boolean isIntegral() {
        return this == LONG || this == INTEGER;
    }

    long toLong(Object item) {
        long number;
        if (item instanceof Long boxed) {
            number = boxed;
        } else if (item instanceof Integer || item instanceof Short || item instanceof Byte) {
            number = ((Number) item).intValue();
        } else {
            throw refusal(item, "an integer");
        }
        if (this == LONG || number == (int) number) return number;
        throw new ClassCastException(number + " does not fit in an i32");
    }

    Object toObject(Object item) {
        if (this == BYTES && item instanceof ByteBuffer given) {
            // Its owner may fill it again once `onNext` has returned.
            ByteBuffer buffer = given.duplicate();
            byte[] bytes = new byte[buffer.remaining()];
            buffer.get(bytes);
            return bytes;
        }
        if (this == BYTES && !(item instanceof byte[])) throw refusal(item, "a byte[]");
        if (this == STRING && !(item instanceof String)) throw refusal(item, "a String");
        return this == BYTES ? ((byte[]) item).clone() : item;
    }

    Object get(Object batch, int index) {
        if (this == LONG) return ((long[]) batch)[index];
        if (this == INTEGER) return (int) ((long[]) batch)[index];
        return ((Object[]) batch)[index];
    }

    private static ClassCastException refusal(Object item, String wanted) {
        return new ClassCastException(item.getClass().getName() + " is not " + wanted);
    }
}
