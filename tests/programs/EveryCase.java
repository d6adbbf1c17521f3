/** Runs cases of a benchmark program one after another, as briefly as it allows: {@code MAIN_CLASS CASE...}. */
public final class EveryCase {
    public static void main(String[] args) throws ReflectiveOperationException {
        for (int arg = 1; arg < args.length; arg++) {
            Class.forName(args[0]).getMethod("main", String[].class).invoke(null, (Object) new String[] {args[arg], "0", "5000"});
        }
    }
}
