/** The comment after a method gives its effects, and then words from what prevents a better answer. */
class Memory {
    private static final int[] TABLE = {1, 2};
    private static int counter;
    private static volatile int flag;
    private int value;
    private Memory next;

    static int pure(int x) { return Math.abs(x) * Integer.bitCount(x); } //= readnone
    static int length(int[] a, String s) { return a.length + TABLE.length + s.charAt(0); } //= readnone
    static int element(int[] a) { return a[0]; } //= argmemonly readonly; reads an element of an int[]
    final int get() { return value; } //= argmemonly readonly; reads the field Memory.value
    final void set(int x) { value = x; } //= argmemonly writeonly; writes the field Memory.value
    final int throughField() { return next.get(); } //= readonly; in Memory.get
    static int table(int i) { return TABLE[i]; } //= readonly; reads an element
    static int count() { return counter++; } //= readwrite; static field Memory.counter
    static long clock() { return System.nanoTime(); } //= inaccessiblememonly readwrite; nanoTime
    static void fill(int[] a) { a[0] = 1; } //= argmemonly writeonly; writes an element
    static int scratch() { int[] a = new int[1]; fill(a); return a[0]; } //= inaccessiblememonly readwrite; allocates
    static int[] copy(int[] a) { int[] b = new int[1]; System.arraycopy(a, 0, b, 0, 1); return b; } //= inaccessiblemem_or_argmemonly readwrite; allocates
    static int[] same(int[] a) { return a; } //= readnone
    static int throughResult(int[] a) { return same(a)[0]; } //= argmemonly readonly; reads an element
    static int either(int[] a, boolean b) { return (b ? a : TABLE)[0]; } //= readonly; reads an element
    final int walk() { Memory m = this; int n = 0; while (m.value > n) { m = m.next; n++; } return n; } //= readonly; Memory.

    static boolean even(int n) { return n == 0 || odd(n - 1); } //= readnone
    static boolean odd(int n) { return n != 0 && even(n - 1); } //= readnone
    static void ping(int[] a, int n) { if (n > 0) pong(a, n); } //= argmemonly writeonly; in Memory.fill
    static void pong(int[] a, int n) { ping(a, n - 1); fill(a); } //= argmemonly writeonly; in Memory.fill
    static void rotate(int[] a, int[] b, int n) { if (n > 0) rotate(b, TABLE, n - 1); else a[0] = 1; } //= writeonly; writes an element

    static int checked(int x) { if (x < 0) throw new IllegalArgumentException("" + counter++); return x; } //= readnone
    static int catching(int x) { try { return checked(x); } catch (RuntimeException e) { return 0; } } //= unknown; catches
    int open() { return 0; } //= readnone
    final int virtual() { return open(); } //= unknown; can be overridden
    static int polls() { return flag; } //= unknown; volatile
    static synchronized void locks() {} //= unknown; takes a lock
    static native void outside(); //= unknown; native
}
