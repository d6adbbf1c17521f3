package hotstub.events;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.StackTrace;

/** Something that has happened to the stub of one loop. */
@Category("hotstub")
@StackTrace(false)
abstract class StubEvent extends Event {
    @Label("Loop")
    String loop;

    @Label("Code")
    @Description("A hash of the method's bytecode, as in the report")
    String code;
}
