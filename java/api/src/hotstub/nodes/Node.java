package hotstub.nodes;

/** An object whose own fields hold the state of inlined profiles. It is no part of a tree. */
public abstract class Node {
    /** For subclasses. */
    protected Node() {}
}
