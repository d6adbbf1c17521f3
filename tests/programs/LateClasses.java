/** Loops that mention classes on paths which are taken late, or never. */
public final class LateClasses {
    private static final class Late {
        static final int[] WEIGHTS = {3, 5};

        static {
            System.out.println("Late is initialised");
        }

        static int weigh(int value) {
            return WEIGHTS[value & 1];
        }
    }

    private static final class Never {
        static int weigh(int value) {
            return -value;
        }
    }

    public static void main(String[] args) throws ClassNotFoundException {
        int[] values = new int[3000];
        System.out.println(weigh(values));
        Class.forName("LateClasses$Late", false, LateClasses.class.getClassLoader());
        System.out.println(weighOnceLoaded(values));
        values[2000] = 7;
        System.out.println(weighOnceLoaded(values) + " " + weigh(values));
    }

    static int weigh(int[] values) {
        int total = 0;
        for (int value : values) total += value == 7 ? Late.weigh(value) : value == 8 ? Never.weigh(value) : 1;
        return total;
    }

    static int weighOnceLoaded(int[] values) {
        int total = 0;
        for (int value : values) total += value == 7 ? Late.WEIGHTS[0] : 1;
        return total;
    }
}
