// Jars: job-password4j
import com.password4j.Password;
import com.password4j.ScryptFunction;
import java.util.concurrent.Callable;

/** Hashes a made-up password with Password4j's scrypt, at a cost of 16,384 with blocks of 8. */
public final class ScryptLogin {
    static Callable<Long> prepare() {
        ScryptFunction scrypt = ScryptFunction.getInstance(16_384, 8, 1);
        return () -> (long) Password.hash("seven herons on a wet roof").addSalt("0123456789abcdef").with(scrypt).getResult().hashCode();
    }
}
