package sample;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class LinesTest {
    @Test
    void countsEveryLine() {
        assertEquals(2000, Lines.countForAWhile());
    }
}
