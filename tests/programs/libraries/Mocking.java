import org.mockito.MockedStatic;
import org.mockito.Mockito;

/** Mocks a final class and a static method after loops that call them have been compiled. */
public final class Mocking {
    static final class Rule {
        boolean accepts(int value) {
            return value > 10;
        }

        static int weight(int value) {
            return value & 3;
        }

        static int countNegatives(int[] values) {
            int count = 0;
            for (int value : values) if (value < 0) count++;
            return count;
        }
    }

    public static void main(String[] args) {
        int[] values = java.util.stream.IntStream.range(-20, 180).toArray();
        Rule real = new Rule();
        System.out.println(count(values, real) + " " + weigh(values));

        Rule mock = Mockito.mock(Rule.class);
        Mockito.when(mock.accepts(5)).thenReturn(true);
        System.out.println(count(values, mock) + " " + Mockito.mockingDetails(mock).getInvocations().size());
        try (MockedStatic<Rule> statics = Mockito.mockStatic(Rule.class)) {
            statics.when(() -> Rule.weight(Mockito.anyInt())).thenReturn(7);
            System.out.println(weigh(values));
        }
        System.out.println(count(values, real) + " " + weigh(values) + " " + Rule.countNegatives(values));
    }

    static int count(int[] values, Rule rule) {
        int count = 0;
        for (int value : values) if (rule.accepts(value)) count++;
        return count;
    }

    static int weigh(int[] values) {
        int sum = 0;
        for (int value : values) sum += Rule.weight(value);
        return sum;
    }
}
