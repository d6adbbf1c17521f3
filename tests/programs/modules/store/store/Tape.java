package store;

/** Its package is exported and not opened, so reflection from outside cannot reach these fields. */
public final class Tape {
    private final int[] cells;
    private int head;

    public Tape(int[] cells) {
        this.cells = cells;
    }

    public boolean hasMore() {
        return head < cells.length;
    }

    public int read() {
        return cells[head++];
    }

    public int head() {
        return head;
    }
}
