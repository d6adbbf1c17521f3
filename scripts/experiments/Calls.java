/** One hot method, with a call of each kind that the JIT treats differently. */
public final class Calls {
    private interface Shape {
        int corners();
    }

    private static final class Triangle implements Shape {
        @Override
        public int corners() {
            return 3;
        }
    }

    private static final class Square implements Shape {
        @Override
        public int corners() {
            return 4;
        }
    }

    private static final class Circle implements Shape {
        @Override
        public int corners() {
            return 0;
        }
    }

    private int size = 7;

    private Calls() {}

    public static void main(String[] arguments) {
        Calls calls = new Calls();
        Shape[] shapes = {new Triangle(), new Square(), new Circle()};
        long sum = 0;
        for (int i = 0; i < 30_000_000; i++) {
            sum += calls.step(shapes[0], shapes[i % 3], i);
        }
        System.out.println(sum);
    }

    private int step(Shape always, Shape any, int i) {
        int result = getSize() + always.corners() + any.corners() + Integer.bitCount(i);
        if (i % 100 == 0) {
            result += scramble(i);
        }
        if (i < 0) {
            result += complain(i);
        }
        return result;
    }

    private int getSize() {
        return size;
    }

    private static int scramble(int value) {
        int bits = value;
        bits = (bits ^ bits >>> 16) * 0x45d9f3b;
        bits = (bits ^ bits >>> 16) * 0x45d9f3b;
        bits = (bits ^ bits >>> 15) * 0x2c1b3c6d;
        bits = (bits ^ bits >>> 12) * 0x297a2d39;
        return bits ^ bits >>> 15;
    }

    private static int complain(int value) {
        System.err.println("a negative step");
        return -value;
    }
}
