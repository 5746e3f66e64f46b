package rs.interop;

import java.util.concurrent.Flow;

/**
 * Puts the calls on a Java subscription in a row (rule 2.7), and counts the demand. Whoever finds
 * another thread inside the subscription leaves the call to that one.
 */
final class Calls {
    private Flow.Subscription subscription;
    private boolean hasSubscription;
    /** The thread that is inside the subscription. */
    private Thread caller;
    private long unsent;
    private boolean isZeroUnsent;
    private boolean isCancelled;
    private boolean isCancelUnsent;
    private boolean goesOnAfterACancel;
    private boolean isDisconnected;
    /** Requested of the subscription, and not yet delivered. The largest value is no bound. */
    private long credit;

    /** False if it has had one. */
    synchronized boolean connect(Flow.Subscription subscription) {
        if (hasSubscription) return false;
        hasSubscription = true;
        this.subscription = subscription;
        return true;
    }

    synchronized boolean hasSubscription() {
        return hasSubscription;
    }

    synchronized void request(long n) {
        isZeroUnsent |= n == 0;
        unsent = sum(unsent, n);
    }

    synchronized void cancel() {
        isCancelUnsent |= !isCancelled;
        isCancelled = true;
    }

    /** Has later requests passed on, which the publisher must ignore (rule 3.6). */
    synchronized void goOnAfterACancel() {
        goesOnAfterACancel = true;
    }

    /** Rules 2.3 and 2.4: nothing is called after the end. True if there was an end before. */
    synchronized boolean disconnect() {
        boolean wasDisconnected = isDisconnected;
        hasSubscription = isDisconnected = true;
        subscription = null;
        return wasDisconnected;
    }

    synchronized boolean isDisconnected() {
        return isDisconnected;
    }

    synchronized boolean isInACall() {
        return caller != null;
    }

    synchronized long credit() {
        return credit;
    }

    synchronized void spend(int elements) {
        if (credit != Long.MAX_VALUE) credit -= elements;
    }

    /** Whether this thread is inside a request, and so will be back when that returns. */
    synchronized boolean isRequesting() {
        return caller == Thread.currentThread() && !isCancelled;
    }

    /** Makes one call that is due, and says whether there was one. It may nest in another. */
    boolean makeNext() {
        Flow.Subscription target;
        Thread outer;
        boolean cancels;
        long n = 0;
        synchronized (this) {
            target = subscription;
            outer = caller;
            cancels = isCancelUnsent;
            boolean isTaken = outer != null && outer != Thread.currentThread();
            if (target == null || isTaken || !cancels && !isZeroUnsent && unsent == 0) return false;
            if (cancels) {
                isCancelUnsent = false;
                if (!goesOnAfterACancel) subscription = null;
            } else if (unsent > 0) {
                n = unsent;
                unsent = 0;
                credit = sum(credit, n);
            } else {
                isZeroUnsent = false;
            }
            caller = Thread.currentThread();
        }
        try {
            if (cancels) target.cancel(); else target.request(n);
        } finally {
            synchronized (this) {
                caller = outer;
            }
        }
        return true;
    }

    private static long sum(long a, long b) {
        return a + b < 0 ? Long.MAX_VALUE : a + b;
    }
}
