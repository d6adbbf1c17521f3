package hotstub.events;

import jdk.jfr.Label;
import jdk.jfr.Name;

/** A loop runs its own bytecode again. */
@Name("hotstub.StubRetired")
@Label("Stub Retired")
final class StubRetired extends StubEvent {
    @Label("Reason")
    String reason;
}
