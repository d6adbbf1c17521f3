package café;

final class Sample {
    static int indexOf(byte[] data, byte wanted) {
        for (int i = 0; i < data.length; i++) if (data[i] == wanted) return i;
        return -1;
    }

    static float sum(float[] values) {
        float total = 0;
        for (float value : values) total += value;
        return total;
    }

    static int count(Column column, int rows) {
        int count = 0;
        for (int row = 0; row < rows; row++) if (column.get(row) > 7) count++;
        return count;
    }

    static int letters(String[] words) {
        int letters = 0;
        for (String word : words) letters += word.length();
        return letters;
    }

    interface Column {
        int get(int row);
    }

    record Cached(Column inner) implements Column {
        @Override
        public int get(int row) {
            return inner.get(row);
        }
    }

    record IntColumn(int[] values) implements Column {
        @Override
        public int get(int row) {
            return values[row];
        }
    }
}
