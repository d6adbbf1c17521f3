package hotstub.events;

import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;

/** A hook has got a stub, which is on trial from now on. */
@Name("hotstub.StubInstalled")
@Label("Stub Installed")
final class StubInstalled extends StubEvent {
    @Label("Summary")
    String summary;

    @Label("Instruction Set")
    String isa;

    @Label("Compile Time")
    @Timespan(Timespan.MICROSECONDS)
    long compileTime;
}
