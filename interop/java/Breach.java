package rs.interop;

/** A Java publisher has broken a rule. */
final class Breach extends IllegalStateException {
    private static final long serialVersionUID = 1;

    Breach(String deed, String rule) {
        super("the Java publisher " + deed + " (rule " + rule + ")");
    }
}
