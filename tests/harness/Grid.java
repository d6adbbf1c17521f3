package harness;

import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.DataBufferInt;
import java.awt.image.DataBufferUShort;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.SplittableRandom;

/** The arguments of one call of a generated nest. Rows may be ragged, short, null, repeated, or one of the flat arrays. */
public final class Grid {
    private static final int MAX_PASSES = 23;

    /** The outer iterations, the inner ones, and the length of a row in a flat array. */
    public final int count;

    public final int passes;
    public final int pitch;

    private final Trial trial;
    private final SplittableRandom random;
    private final boolean flawed;
    private final Pattern pattern;
    private final List<Object> given = new ArrayList<>();

    public Grid(Trial trial) {
        this.trial = trial;
        random = trial.random;
        flawed = !trial.first && random.nextInt(3) == 0;
        pattern = trial.first || random.nextBoolean() ? Pattern.QUIET : Pattern.WILD;
        count = trial.first ? 40 : random.nextInt(random.nextBoolean() ? 20 : 90);
        passes = trial.first ? 17 : random.nextInt(MAX_PASSES + 1);
        pitch = passes + (rarely(4) ? -1 : random.nextInt(3));
    }

    private boolean rarely(int oneIn) {
        return flawed && random.nextInt(oneIn) == 0;
    }

    private Object earlier(Class<?> type) {
        List<Object> alike = given.stream().filter(type::isInstance).toList();
        return alike.isEmpty() ? null : alike.get(alike.size() - 1 - random.nextInt(Math.min(alike.size(), 9)));
    }

    private <A> A fresh(Class<A> type, int length) {
        A array = type.cast(Array.newInstance(type.componentType(), Math.max(0, length)));
        Values.fill(array, pattern, trial.key(), random);
        given.add(array);
        return trial.watch(array);
    }

    /** Long enough for any nest, unless it is flawed. */
    public <A> A flat(Class<A> type) {
        if (rarely(4)) return type.cast(earlier(type));
        int ample = (count + MAX_PASSES) * (MAX_PASSES + 3);
        int[] tight = {count, count + passes, count * pitch, passes};
        return fresh(type, rarely(4) ? tight[random.nextInt(tight.length)] - random.nextInt(2) : ample);
    }

    /** With {@code square}, a row also has an element for each outer iteration. */
    @SuppressWarnings("unchecked")
    public <A> A[] rows(Class<A> type, boolean square) {
        if (rarely(4) && earlier(type.arrayType()) != null) return (A[]) earlier(type.arrayType());
        A[] rows = (A[]) Array.newInstance(type, (square ? Math.max(count, passes) : count) - (count > 0 && rarely(8) ? 1 : 0));
        boolean ragged = rarely(2);
        for (int row = 0; row < rows.length; row++) {
            int length = (square ? Math.max(count, passes) : passes) + (ragged ? random.nextInt(4) : 0) - (rarely(60) ? 1 : 0);
            rows[row] = rarely(80) ? null : rarely(20) ? type.cast(earlier(type)) : fresh(type, length);
        }
        given.add(rows);
        return rows;
    }

    /** Three rows of {@link #count} pixels, unless it is flawed. Half of a loop's trials have one type. */
    public BufferedImage image() {
        int type = 1 + trial.variant(BufferedImage.TYPE_BYTE_INDEXED);
        BufferedImage image = new BufferedImage(count + 3, 4, type);
        DataBuffer buffer = image.getRaster().getDataBuffer();
        for (int at = 0; at < buffer.getSize(); at++) buffer.setElem(at, random.nextInt());
        trial.watch(buffer instanceof DataBufferByte bytes ? bytes.getData()
                : buffer instanceof DataBufferInt ints ? ints.getData() : ((DataBufferUShort) buffer).getData());
        return rarely(3) ? image.getSubimage(2, 1, Math.max(1, count - random.nextInt(2)), 3) : image;
    }

    public <E> List<E> list(E[] elements) {
        List<E> list = rarely(6) ? new LinkedList<>() : new ArrayList<>();
        java.util.Collections.addAll(list, elements);
        return list;
    }

    /** Whether an object is to be of another class than its neighbours. */
    public boolean odd() {
        return rarely(40);
    }
}
