package rs.interop;

import java.util.concurrent.Flow;

/** Between `Flow` and `org.reactivestreams`, by reflection, since that jar may be absent. */
final class Adapters {
    private static final String PACKAGE = "org.reactivestreams.";

    /** `role` is "Publisher", "Subscriber" or "Processor". */
    static Object toFlow(Object object, String role) throws ReflectiveOperationException {
        if (object == null) throw new NullPointerException("the " + role + " is null");
        if (flowType(role).isInstance(object)) return object;
        try {
            Class<?> type = Class.forName(PACKAGE + role, false, object.getClass().getClassLoader());
            if (type.isInstance(object)) {
                Class<?> adapters = Class.forName(PACKAGE + "FlowAdapters", true, type.getClassLoader());
                return adapters.getMethod("toFlow" + role, type).invoke(null, object);
            }
        } catch (ClassNotFoundException absent) {
            // Then it is not one of those either.
        }
        throw new ClassCastException(object.getClass().getName() + " is not a " + role);
    }

    static Object fromFlow(Object object) throws ReflectiveOperationException {
        String role = object instanceof Flow.Processor ? "Processor"
                : object instanceof Flow.Publisher ? "Publisher" : "Subscriber";
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        if (loader == null) loader = ClassLoader.getSystemClassLoader();
        Class<?> adapters = Class.forName(PACKAGE + "FlowAdapters", true, loader);
        return adapters.getMethod("to" + role, flowType(role)).invoke(null, object);
    }

    /** A publisher that throws has broken rule 1.9, and its subscriber is told. */
    static void subscribe(Flow.Publisher<?> publisher, RustSubscriber subscriber, long lingerNanos) {
        subscriber.linger(lingerNanos);
        try {
            publisher.subscribe(subscriber);
        } catch (Throwable thrown) {
            Breach breach = new Breach("threw from subscribe: " + thrown, "1.9");
            breach.initCause(thrown);
            subscriber.fail(breach);
        }
    }

    private static Class<?> flowType(String role) throws ClassNotFoundException {
        return Class.forName(Flow.class.getName() + "$" + role);
    }
}
