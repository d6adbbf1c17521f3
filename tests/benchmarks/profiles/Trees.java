import hotstub.profiles.ConditionProfile;
import hotstub.profiles.LongValueProfile;
import hotstub.profiles.ValueProfile;
import java.util.Random;

/** An AST interpreter, whose nodes of one class share their calls of profiles. */
final class Trees {
    abstract static class Node {
        abstract long execute(long[] frame);
    }

    private Trees() {}

    static Node random(Random random, int depth, boolean profiled) {
        if (depth == 0) {
            int slot = random.nextInt(4);
            return profiled ? new ProfiledRead(slot) : new Read(slot);
        }
        Node left = random(random, depth - 1, profiled), right = random(random, depth - 1, profiled);
        if (random.nextInt(3) == 0) return profiled ? new ProfiledLesser(left, right) : new Lesser(left, right);
        return profiled ? new ProfiledAdd(left, right) : new Add(left, right);
    }

    private static final class Read extends Node {
        private final int slot;

        Read(int slot) { this.slot = slot; }

        @Override
        long execute(long[] frame) { return frame[slot]; }
    }

    private static final class ProfiledRead extends Node {
        private final LongValueProfile value = LongValueProfile.create();
        private final int slot;

        ProfiledRead(int slot) { this.slot = slot; }

        @Override
        long execute(long[] frame) { return value.profile(frame[slot]); }
    }

    private static final class Add extends Node {
        private final Node left, right;

        Add(Node left, Node right) { this.left = left; this.right = right; }

        @Override
        long execute(long[] frame) { return left.execute(frame) + right.execute(frame); }
    }

    private static final class ProfiledAdd extends Node {
        private final ValueProfile leftClass = ValueProfile.createClassProfile();
        private final Node left, right;

        ProfiledAdd(Node left, Node right) { this.left = left; this.right = right; }

        @Override
        long execute(long[] frame) { return leftClass.profile(left).execute(frame) + right.execute(frame); }
    }

    private static final class Lesser extends Node {
        private final Node left, right;

        Lesser(Node left, Node right) { this.left = left; this.right = right; }

        @Override
        long execute(long[] frame) {
            long a = left.execute(frame), b = right.execute(frame);
            return a < b ? a : b;
        }
    }

    private static final class ProfiledLesser extends Node {
        private final ConditionProfile isLess = ConditionProfile.create();
        private final Node left, right;

        ProfiledLesser(Node left, Node right) { this.left = left; this.right = right; }

        @Override
        long execute(long[] frame) {
            long a = left.execute(frame), b = right.execute(frame);
            return isLess.profile(a < b) ? a : b;
        }
    }
}
