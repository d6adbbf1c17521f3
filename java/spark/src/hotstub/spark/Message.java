package hotstub.spark;

/** From an executor to the driver. */
record Message(String executor, Kind kind, String text) {
    enum Kind {
        REPORT,
        LAST_REPORT,
        FAILURE
    }

    /** Spark may read a message with a class loader that does not see this jar. */
    String[] toWire() {
        return new String[] {executor, kind.name(), text};
    }

    static Message fromWire(Object wire) {
        String[] parts = (String[]) wire;
        return new Message(parts[0], Kind.valueOf(parts[1]), parts[2]);
    }
}
