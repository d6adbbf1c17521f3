import com.sun.jdi.Bootstrap;
import com.sun.jdi.Location;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.VMDisconnectEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequest;
import java.util.Arrays;

/**
 * A debugger that counts how often the body of {@code PlainLoops.indexOf} is reached. The arguments are the command
 * to debug, in which {@code PORT} stands for the port that the debugger listens on.
 */
public final class Debugging {
    public static void main(String[] args) throws Exception {
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(candidate -> candidate.name().endsWith("SocketListen")).findAny().orElseThrow();
        var settings = connector.defaultArguments();
        settings.get("localAddress").setValue("127.0.0.1");
        String address = connector.startListening(settings), port = address.substring(address.lastIndexOf(':') + 1);
        Process program = new ProcessBuilder(Arrays.stream(args).map(word -> word.replace("PORT", port)).toList())
                .inheritIO().start();
        int hits = countHits(connector.accept(settings));
        System.out.println("status " + program.waitFor() + ", " + hits + " hits");
    }

    private static int countHits(VirtualMachine vm) throws Exception {
        ClassPrepareRequest preparation = vm.eventRequestManager().createClassPrepareRequest();
        preparation.addClassFilter("PlainLoops");
        preparation.enable();
        for (int hits = 0; ; ) {
            var events = vm.eventQueue().remove();
            for (var event : events) {
                if (event instanceof VMDisconnectEvent) return hits;
                if (event instanceof BreakpointEvent) hits++;
                if (event instanceof ClassPrepareEvent prepared) {
                    Location body = prepared.referenceType().methodsByName("indexOf").get(0).allLineLocations().get(1);
                    EventRequest breakpoint = vm.eventRequestManager().createBreakpointRequest(body);
                    breakpoint.setSuspendPolicy(EventRequest.SUSPEND_NONE);
                    breakpoint.enable();
                }
            }
            events.resume();
        }
    }
}
