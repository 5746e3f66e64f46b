import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;

/** Sends words through a Rust processor. Its argument is the path of the library. */
public class Main {
    static native Flow.Processor<String, String> numbered();

    public static void main(String[] arguments) {
        System.load(new java.io.File(arguments[0]).getAbsolutePath());
        Flow.Processor<String, String> processor = numbered();
        CompletableFuture<Void> done = new CompletableFuture<>();
        processor.subscribe(new Flow.Subscriber<String>() {
            Flow.Subscription subscription;

            public void onSubscribe(Flow.Subscription given) { (subscription = given).request(1); }
            public void onNext(String line) { System.out.println(line); subscription.request(1); }
            public void onError(Throwable error) { done.completeExceptionally(error); }
            public void onComplete() { done.complete(null); }
        });
        try (SubmissionPublisher<String> words = new SubmissionPublisher<>()) {
            words.subscribe(processor);
            for (String word : "demand crosses both ways".split(" ")) words.submit(word);
        }
        done.join();
    }
}
