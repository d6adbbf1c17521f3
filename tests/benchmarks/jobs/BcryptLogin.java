// Jars: job-jbcrypt
import java.util.concurrent.Callable;
import org.mindrot.jbcrypt.BCrypt;

/** Hashes a made-up password with jBCrypt, at its default cost of 10. */
public final class BcryptLogin {
    static Callable<Integer> prepare() {
        return () -> BCrypt.hashpw("a made-up password", "$2a$10$abcdefghijklmnopqrstuu").hashCode();
    }
}
