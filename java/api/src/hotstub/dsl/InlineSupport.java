package hotstub.dsl;

import hotstub.nodes.Node;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.List;

/**
 * Tells an inlined profile which fields of its owner to use.
 *
 * <pre>{@code
 * static final StateField STATE = StateField.create(MethodHandles.lookup(), "state");
 * static final InlinedConditionProfile EMPTY =
 *         InlinedConditionProfile.inline(InlineTarget.create(InlinedConditionProfile.class, STATE.subUpdater(0, 2)));
 * private int state;
 * }</pre>
 */
public final class InlineSupport {
    // These are records because HotSpot treats the fields of a constant record as constants, and only a constant
    // handle is as fast as the field that it stands for. Fast paths use method handles: a VarHandle that is not a
    // constant compiles to so much code that HotSpot then refuses to inline the profile where it is one.

    private InlineSupport() {}

    /**
     * The fields for one profile.
     *
     * @param targetClass the profile's class
     * @param fields in the order that its {@code inline} method gives
     */
    public record InlineTarget(Class<?> targetClass, List<InlinableField> fields) {
        /**
         * Gathers the fields.
         *
         * @param targetClass the profile's class
         * @param fields fields of the owner
         * @return the argument for {@code inline}
         */
        public static InlineTarget create(Class<?> targetClass, InlinableField... fields) {
            return new InlineTarget(targetClass, List.of(fields));
        }

        /** {@return the profile's class} */
        public Class<?> getTargetClass() {
            return targetClass;
        }

        /**
         * Gives a field of a primitive type.
         *
         * @param <T> the kind of field
         * @param index its position
         * @param kind the kind of field
         * @return the field
         * @throws IllegalArgumentException if there is no such field there
         */
        public <T extends InlinableField> T getPrimitive(int index, Class<T> kind) {
            if (index < 0 || index >= fields.size() || !kind.isInstance(fields.get(index))) {
                throw mismatch(index, "of type " + kind.getSimpleName());
            }
            return kind.cast(fields.get(index));
        }

        /**
         * Gives some state bits.
         *
         * @param index their position among the fields
         * @param bits how many are needed
         * @return the field
         * @throws IllegalArgumentException if there is no such field there
         */
        public StateField getState(int index, int bits) {
            StateField field = getPrimitive(index, StateField.class);
            if (field.length() < bits) throw mismatch(index, "a StateField of at least " + bits + " bits");
            return field;
        }

        /**
         * Gives a field of a reference type.
         *
         * @param <V> that type
         * @param index its position
         * @param type that type
         * @return the field
         * @throws IllegalArgumentException if there is no such field there
         */
        @SuppressWarnings("unchecked")
        public <V> ReferenceField<V> getReference(int index, Class<?> type) {
            ReferenceField<?> field = getPrimitive(index, ReferenceField.class);
            if (field.type() != type) throw mismatch(index, "a ReferenceField of " + type.getName());
            return (ReferenceField<V>) field;
        }

        private IllegalArgumentException mismatch(int index, String wanted) {
            return new IllegalArgumentException("field " + index + " of " + targetClass.getSimpleName() + " must be " + wanted);
        }
    }

    /** A field of an owner. */
    public sealed interface InlinableField {}

    /**
     * Some of the bits of an {@code int} field, which several profiles can share.
     *
     * @param handle the whole field
     * @param getter reads the whole field of a {@link Node}
     * @param offset the lowest of the bits
     * @param length their number
     */
    public record StateField(VarHandle handle, MethodHandle getter, int offset, int length) implements InlinableField {
        /**
         * Finds the field.
         *
         * @param lookup the owner class's own
         * @param name the field's name
         * @return its accessor
         */
        public static StateField create(Lookup lookup, String name) {
            VarHandle handle = find(lookup, name, int.class);
            return new StateField(handle, getterOf(handle), 0, Integer.SIZE);
        }

        /**
         * Narrows it.
         *
         * @param firstBit the lowest bit to keep, counted from this field's lowest
         * @param bits how many to keep
         * @return an accessor for those
         */
        public StateField subUpdater(int firstBit, int bits) {
            if (firstBit < 0 || bits < 1 || bits > length - firstBit) {
                throw new IllegalArgumentException(bits + " bits from bit " + firstBit + " do not fit in " + length);
            }
            return new StateField(handle, getter, offset + firstBit, bits);
        }

        /**
         * Reads it.
         *
         * @param node the owner
         * @return the value
         */
        public int get(Node node) {
            try {
                return ((int) getter.invokeExact(node) & mask()) >>> offset;
            } catch (Throwable thrown) {
                throw unchecked(thrown);
            }
        }

        /**
         * Writes it.
         *
         * @param node the owner
         * @param value the value
         */
        public void set(Node node, int value) {
            // The other bits may belong to a profile that another thread is changing.
            int mask = mask(), old;
            do {
                old = (int) handle.getVolatile(node);
            } while (!handle.compareAndSet(node, old, old & ~mask | value << offset & mask));
        }

        private int mask() {
            return -1 >>> Integer.SIZE - length << offset;
        }
    }

    /**
     * A {@code byte} field of an owner.
     *
     * @param getter reads the field of a {@link Node}
     * @param setter writes it
     */
    public record ByteField(MethodHandle getter, MethodHandle setter) implements InlinableField {
        /**
         * Finds the field.
         *
         * @param lookup the owner class's own
         * @param name the field's name
         * @return its accessor
         */
        public static ByteField create(Lookup lookup, String name) {
            VarHandle handle = find(lookup, name, byte.class);
            return new ByteField(getterOf(handle), setterOf(handle));
        }

        /**
         * Reads it.
         *
         * @param node the owner
         * @return the value
         */
        public byte get(Node node) {
            try {
                return (byte) getter.invokeExact(node);
            } catch (Throwable thrown) {
                throw unchecked(thrown);
            }
        }

        /**
         * Writes it.
         *
         * @param node the owner
         * @param value the value
         */
        public void set(Node node, byte value) {
            try {
                setter.invokeExact(node, value);
            } catch (Throwable thrown) {
                throw unchecked(thrown);
            }
        }
    }

    /**
     * An {@code int} field of an owner.
     *
     * @param getter reads the field of a {@link Node}
     * @param setter writes it
     */
    public record IntField(MethodHandle getter, MethodHandle setter) implements InlinableField {
        /**
         * Finds the field.
         *
         * @param lookup the owner class's own
         * @param name the field's name
         * @return its accessor
         */
        public static IntField create(Lookup lookup, String name) {
            VarHandle handle = find(lookup, name, int.class);
            return new IntField(getterOf(handle), setterOf(handle));
        }

        /**
         * Reads it.
         *
         * @param node the owner
         * @return the value
         */
        public int get(Node node) {
            try {
                return (int) getter.invokeExact(node);
            } catch (Throwable thrown) {
                throw unchecked(thrown);
            }
        }

        /**
         * Writes it.
         *
         * @param node the owner
         * @param value the value
         */
        public void set(Node node, int value) {
            try {
                setter.invokeExact(node, value);
            } catch (Throwable thrown) {
                throw unchecked(thrown);
            }
        }
    }

    /**
     * A {@code long} field of an owner.
     *
     * @param getter reads the field of a {@link Node}
     * @param setter writes it
     */
    public record LongField(MethodHandle getter, MethodHandle setter) implements InlinableField {
        /**
         * Finds the field.
         *
         * @param lookup the owner class's own
         * @param name the field's name
         * @return its accessor
         */
        public static LongField create(Lookup lookup, String name) {
            VarHandle handle = find(lookup, name, long.class);
            return new LongField(getterOf(handle), setterOf(handle));
        }

        /**
         * Reads it.
         *
         * @param node the owner
         * @return the value
         */
        public long get(Node node) {
            try {
                return (long) getter.invokeExact(node);
            } catch (Throwable thrown) {
                throw unchecked(thrown);
            }
        }

        /**
         * Writes it.
         *
         * @param node the owner
         * @param value the value
         */
        public void set(Node node, long value) {
            try {
                setter.invokeExact(node, value);
            } catch (Throwable thrown) {
                throw unchecked(thrown);
            }
        }
    }

    /**
     * A reference field of an owner.
     *
     * @param <T> its type
     * @param type its type
     * @param getter reads the field of a {@link Node}
     * @param setter writes it
     */
    public record ReferenceField<T>(Class<?> type, MethodHandle getter, MethodHandle setter) implements InlinableField {
        /**
         * Finds the field.
         *
         * @param <T> its type
         * @param lookup the owner class's own
         * @param name the field's name
         * @param type its type
         * @return its accessor
         */
        public static <T> ReferenceField<T> create(Lookup lookup, String name, Class<? super T> type) {
            VarHandle handle = find(lookup, name, type);
            return new ReferenceField<>(type, getterOf(handle), setterOf(handle));
        }

        /**
         * Reads it.
         *
         * @param node the owner
         * @return the value
         */
        @SuppressWarnings("unchecked")
        public T get(Node node) {
            try {
                return (T) getter.invokeExact(node);
            } catch (Throwable thrown) {
                throw unchecked(thrown);
            }
        }

        /**
         * Writes it.
         *
         * @param node the owner
         * @param value the value
         */
        public void set(Node node, T value) {
            try {
                setter.invokeExact(node, value);
            } catch (Throwable thrown) {
                throw unchecked(thrown);
            }
        }
    }

    private static VarHandle find(Lookup lookup, String name, Class<?> type) {
        Class<?> owner = lookup.lookupClass();
        try {
            VarHandle handle = lookup.findVarHandle(owner, name, type);
            if (Node.class.isAssignableFrom(owner) && handle.isAccessModeSupported(VarHandle.AccessMode.SET)) return handle;
            throw new IllegalArgumentException(owner.getName() + " must extend Node, and " + name + " cannot be final");
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(owner.getName() + " has no instance field " + type.getTypeName() + " " + name, e);
        }
    }

    private static MethodHandle getterOf(VarHandle field) {
        return forAnyNode(field.toMethodHandle(VarHandle.AccessMode.GET));
    }

    private static MethodHandle setterOf(VarHandle field) {
        return forAnyNode(field.toMethodHandle(VarHandle.AccessMode.SET));
    }

    private static MethodHandle forAnyNode(MethodHandle access) {
        MethodType erased = access.type().erase();
        return access.asType(erased.changeParameterType(0, Node.class));
    }

    /** A field access throws only for a null or for the wrong owner. */
    private static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) throw error;
        return (RuntimeException) thrown;
    }
}
