import hotstub.Hotstub;

/** Loads the agent with each argument as its options, and then searches until the file "stop" exists. */
public final class Loading {
    public static void main(String[] args) throws Exception {
        for (String options : args) {
            try {
                Hotstub.load(options);
                System.out.println("active: " + Hotstub.isActive());
            } catch (IllegalArgumentException | IllegalStateException error) {
                System.out.println(error);
            }
        }
        Class.forName("Busy").getMethod("main", String[].class).invoke(null, (Object) args);
    }
}
