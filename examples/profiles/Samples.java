import hotstub.Hotstub;
import hotstub.profiles.IntValueProfile;
import java.util.Random;

/** Sums samples whose width comes from outside. Under the agent, C2 compiles {@code read} for that one width. */
public final class Samples {
    private final IntValueProfile widthProfile = IntValueProfile.create();
    private final int width;

    private Samples(int width) {
        this.width = width;
    }

    public static void main(String[] args) {
        Samples samples = new Samples(args.length > 0 ? Integer.parseInt(args[0]) : 3);
        byte[] data = new byte[1 << 16];
        new Random(1).nextBytes(data);
        long sum = 0;
        for (int pass = 0; pass < 2000; pass++) {
            for (int at = 0; at <= data.length - samples.width; at++) sum += samples.read(data, at);
        }
        System.out.println("The sum is " + sum + ", and the profile is " + samples.widthProfile);
        System.out.println("The agent is " + (Hotstub.isActive() ? "active" : "absent"));
    }

    private int read(byte[] data, int at) {
        int value = 0;
        for (int i = 0, bytes = widthProfile.profile(width); i < bytes; i++) value = value << 8 | data[at + i] & 0xff;
        return value;
    }
}
