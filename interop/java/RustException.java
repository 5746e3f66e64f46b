package rs.interop;

/** An error or a panic of Rust's. If it goes back, Rust gets the original. */
final class RustException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final long id;

    RustException(String message, long id) {
        super(message);
        this.id = new Handle(this, id).id;
    }
}
