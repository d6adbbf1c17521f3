package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.StateField;
import hotstub.nodes.Node;

/** An inlined profile whose first field is some state bits, which start at zero. */
abstract class InlinedStateProfile extends InlinedProfile {
    private final int genericState;

    InlinedStateProfile(InlineTarget target, int bits, int genericState) {
        super(target);
        if (!uncached) target.getState(0, bits);
        this.genericState = genericState;
    }

    /** The uncached profile has no fields, and is generic for every owner. */
    final int stateOf(Node node) {
        return uncached ? genericState : state().get(node);
    }

    final void change(Node node, int next) {
        state().set(node, next);
        Agent.tell(this, false);
    }

    @Override
    final void generalize(Node node) {
        state().set(node, genericState);
    }

    @Override
    final void forget(Node node) {
        state().set(node, 0);
    }

    private StateField state() {
        return (StateField) field(0);
    }
}
