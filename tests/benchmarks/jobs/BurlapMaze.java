// Jars: job-burlap
import burlap.behavior.singleagent.planning.stochastic.valueiteration.ValueIteration;
import burlap.domain.singleagent.gridworld.GridWorldDomain;
import burlap.domain.singleagent.gridworld.GridWorldTerminalFunction;
import burlap.domain.singleagent.gridworld.state.GridAgent;
import burlap.domain.singleagent.gridworld.state.GridWorldState;
import burlap.mdp.core.state.State;
import burlap.mdp.singleagent.SADomain;
import burlap.statehashing.simple.SimpleHashableStateFactory;
import java.util.concurrent.Callable;

/** Finds the best policy for a slippery grid world of four rooms by value iteration, with BURLAP. */
public final class BurlapMaze {
    static Callable<Long> prepare() {
        GridWorldDomain world = new GridWorldDomain(11, 11);
        world.setMapToFourRooms();
        world.setProbSucceedTransitionDynamics(0.8);
        world.setTf(new GridWorldTerminalFunction(10, 10));
        SADomain domain = world.generateDomain();
        State start = new GridWorldState(new GridAgent(0, 0));
        return () -> {
            ValueIteration planner = new ValueIteration(domain, 0.99, new SimpleHashableStateFactory(), 1e-3, 100);
            planner.toggleDebugPrinting(false);
            planner.planFromState(start);
            long checksum = 0;
            for (State state : planner.getAllStates()) checksum += Math.round(1000 * planner.value(state));
            return checksum;
        };
    }
}
