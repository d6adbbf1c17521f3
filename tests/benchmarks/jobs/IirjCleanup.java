// Jars: job-iirj
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import uk.me.berndporr.iirj.Butterworth;

/** Takes mains hum, rumble and hiss out of a minute of recorded sound, with the Butterworth filters of iirj. */
public final class IirjCleanup {
    private static final int RATE = 44_100;

    static Callable<Long> prepare() {
        Random random = new Random(1);
        short[] recording = new short[60 * RATE];
        for (int i = 0; i < recording.length; i++) {
            double tone = 8000 * StrictMath.sin(i * 0.04 * (1 + i / 11_000 % 5)), hum = 2000 * StrictMath.sin(2 * Math.PI * 50 * i / RATE);
            recording[i] = (short) (tone + hum + 500 * random.nextGaussian());
        }
        return () -> {
            Butterworth hum = new Butterworth(), rumble = new Butterworth(), hiss = new Butterworth();
            hum.bandStop(2, RATE, 50, 5);
            rumble.highPass(2, RATE, 30);
            hiss.lowPass(6, RATE, 8000);
            short[] clean = new short[recording.length];
            for (int i = 0; i < clean.length; i++) clean[i] = (short) hiss.filter(rumble.filter(hum.filter(recording[i])));
            return (long) Arrays.hashCode(clean);
        };
    }
}
