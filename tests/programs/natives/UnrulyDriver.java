import hotstub.cuda.DeviceArray;

/** Uses a GPU driver that changes the process when it loads, and then looks for traces of that. */
public final class UnrulyDriver {
    public static void main(String[] args) {
        DeviceArray.copyOf(new float[1]).close();
        Unruly.lookForTraces();
    }
}
