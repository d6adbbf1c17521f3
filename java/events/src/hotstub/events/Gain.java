package hotstub.events;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;

/** The Java threads' time without stubs over their time with them. */
@Name("hotstub.Gain")
@Label("Estimated Gain")
@Category("hotstub")
@StackTrace(false)
@Period("10 s")
final class Gain extends Event {
    @Label("Since the Start")
    double sinceStart;

    @Label("In the Last Minute")
    double lastMinute;

    @Label("Accelerated Loops")
    int loops;
}
