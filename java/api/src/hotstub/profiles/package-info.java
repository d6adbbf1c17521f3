/**
 * Truffle's profiles, for any Java program. A profile returns its argument, and remembers what it has seen. Under the
 * agent, each call of a profile also lets the JIT compiler assume that it will see the same again.
 *
 * <pre>{@code
 * final IntValueProfile widthProfile = IntValueProfile.create();
 * int width = widthProfile.profile(this.width);
 * }</pre>
 *
 * <p>Threads may share a profile. A race can lose a count or leave a state behind, and never changes a result.
 */
package hotstub.profiles;
