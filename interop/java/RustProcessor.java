package rs.interop;

import java.util.concurrent.Flow;

/** The two halves of a Rust processor. */
final class RustProcessor extends RustSubscriber implements Flow.Processor<Object, Object> {
    private final Flow.Publisher<Object> output;

    RustProcessor(long input, int wire, Flow.Publisher<Object> output) {
        super(input, wire);
        this.output = output;
    }

    @Override
    public void subscribe(Flow.Subscriber<? super Object> subscriber) {
        output.subscribe(subscriber);
    }
}
