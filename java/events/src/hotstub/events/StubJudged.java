package hotstub.events;

import jdk.jfr.Label;
import jdk.jfr.Name;

/** The judge has come to its first verdict on a stub, or has changed it. */
@Name("hotstub.StubJudged")
@Label("Stub Judged")
final class StubJudged extends StubEvent {
    @Label("Speed-up")
    double speedUp;

    @Label("Gains")
    boolean gains;
}
