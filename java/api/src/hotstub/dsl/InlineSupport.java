package hotstub.dsl;

import hotstub.nodes.Node;
import java.lang.invoke.MethodHandles.Lookup;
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
    private InlineSupport() {}

    /** The fields for one profile, in the order that its {@code inline} method gives. */
    public static final class InlineTarget {
        private final Class<?> targetClass;
        private final List<InlinableField> fields;

        private InlineTarget(Class<?> targetClass, List<InlinableField> fields) {
            this.targetClass = targetClass;
            this.fields = fields;
        }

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
            if (field.length < bits) throw mismatch(index, "a StateField of at least " + bits + " bits");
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
            if (field.handle.varType() != type) throw mismatch(index, "a ReferenceField of " + type.getName());
            return (ReferenceField<V>) field;
        }

        private IllegalArgumentException mismatch(int index, String wanted) {
            return new IllegalArgumentException("field " + index + " of " + targetClass.getSimpleName() + " must be " + wanted);
        }
    }

    /** A field of an owner. */
    public abstract static class InlinableField {
        final VarHandle handle;

        InlinableField(VarHandle handle) {
            this.handle = handle;
        }

        static VarHandle find(Lookup lookup, String name, Class<?> type) {
            Class<?> owner = lookup.lookupClass();
            try {
                VarHandle handle = lookup.findVarHandle(owner, name, type);
                if (Node.class.isAssignableFrom(owner) && handle.isAccessModeSupported(VarHandle.AccessMode.SET)) return handle;
                throw new IllegalArgumentException(owner.getName() + " must extend Node, and " + name + " cannot be final");
            } catch (ReflectiveOperationException e) {
                throw new IllegalArgumentException(owner.getName() + " has no instance field " + type.getTypeName() + " " + name, e);
            }
        }
    }

    /** Some of the bits of an {@code int} field, which several profiles can share. */
    public static final class StateField extends InlinableField {
        private final int offset;
        private final int length;
        private final int mask;

        private StateField(VarHandle handle, int offset, int length) {
            super(handle);
            this.offset = offset;
            this.length = length;
            mask = -1 >>> Integer.SIZE - length << offset;
        }

        /**
         * Finds the field.
         *
         * @param lookup the owner class's own
         * @param name the field's name
         * @return its accessor
         */
        public static StateField create(Lookup lookup, String name) {
            return new StateField(find(lookup, name, int.class), 0, Integer.SIZE);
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
            return new StateField(handle, offset + firstBit, bits);
        }

        /**
         * Reads it.
         *
         * @param node the owner
         * @return the value
         */
        public int get(Node node) {
            return ((int) handle.get(node) & mask) >>> offset;
        }

        /**
         * Writes it.
         *
         * @param node the owner
         * @param value the value
         */
        public void set(Node node, int value) {
            // The other bits may belong to a profile that another thread is changing.
            int old;
            do {
                old = (int) handle.getVolatile(node);
            } while (!handle.compareAndSet(node, old, old & ~mask | value << offset & mask));
        }
    }

    /** A {@code byte} field of an owner. */
    public static final class ByteField extends InlinableField {
        private ByteField(Lookup lookup, String name) {
            super(find(lookup, name, byte.class));
        }

        /**
         * Finds the field.
         *
         * @param lookup the owner class's own
         * @param name the field's name
         * @return its accessor
         */
        public static ByteField create(Lookup lookup, String name) {
            return new ByteField(lookup, name);
        }

        /**
         * Reads it.
         *
         * @param node the owner
         * @return the value
         */
        public byte get(Node node) {
            return (byte) handle.get(node);
        }

        /**
         * Writes it.
         *
         * @param node the owner
         * @param value the value
         */
        public void set(Node node, byte value) {
            handle.set(node, value);
        }
    }

    /** An {@code int} field of an owner. */
    public static final class IntField extends InlinableField {
        private IntField(Lookup lookup, String name) {
            super(find(lookup, name, int.class));
        }

        /**
         * Finds the field.
         *
         * @param lookup the owner class's own
         * @param name the field's name
         * @return its accessor
         */
        public static IntField create(Lookup lookup, String name) {
            return new IntField(lookup, name);
        }

        /**
         * Reads it.
         *
         * @param node the owner
         * @return the value
         */
        public int get(Node node) {
            return (int) handle.get(node);
        }

        /**
         * Writes it.
         *
         * @param node the owner
         * @param value the value
         */
        public void set(Node node, int value) {
            handle.set(node, value);
        }
    }

    /** A {@code long} field of an owner. */
    public static final class LongField extends InlinableField {
        private LongField(Lookup lookup, String name) {
            super(find(lookup, name, long.class));
        }

        /**
         * Finds the field.
         *
         * @param lookup the owner class's own
         * @param name the field's name
         * @return its accessor
         */
        public static LongField create(Lookup lookup, String name) {
            return new LongField(lookup, name);
        }

        /**
         * Reads it.
         *
         * @param node the owner
         * @return the value
         */
        public long get(Node node) {
            return (long) handle.get(node);
        }

        /**
         * Writes it.
         *
         * @param node the owner
         * @param value the value
         */
        public void set(Node node, long value) {
            handle.set(node, value);
        }
    }

    /**
     * A reference field of an owner.
     *
     * @param <T> its type
     */
    public static final class ReferenceField<T> extends InlinableField {
        private ReferenceField(VarHandle handle) {
            super(handle);
        }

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
            return new ReferenceField<>(find(lookup, name, type));
        }

        /**
         * Reads it.
         *
         * @param node the owner
         * @return the value
         */
        @SuppressWarnings("unchecked")
        public T get(Node node) {
            return (T) handle.get(node);
        }

        /**
         * Writes it.
         *
         * @param node the owner
         * @param value the value
         */
        public void set(Node node, T value) {
            handle.set(node, value);
        }
    }
}
