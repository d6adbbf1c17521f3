package harness;

/** What arrays hold. A loop names the loosest of the first five under which its exits are rare. */
public enum Pattern {
    /** Random bits. */
    WILD,
    /** Random bits, but never the key. */
    KEYLESS,
    /** Printable ASCII that needs no escape. */
    QUIET,
    /** Quiet, and the same in every array. */
    SAME,
    /** The same, and never falling. */
    SORTED,
    /** Limits of the types, zeros, infinities and NaN. */
    EDGES,
    /** One such value throughout, which overflows narrow accumulators soonest. */
    ONE_EDGE,
    /** A few values around zero, so there are many ties. */
    SMALL,
    /** A slope that rises or falls, so a maximum or a minimum keeps moving. */
    SLOPE
}
