//! Writes random loops over small objects, lambdas, pipelines and images, and near misses whose objects can be seen.

use super::GeneratedLoop;
use super::template::Template;

const CLASS: &str = "import harness.*;
import java.awt.image.*;
import java.util.function.*;

public class NAME {
    public static final long SEED = NUMBERL;
    static int made, initialised;
    static Object kept;

    record Pair<A, B>(A first, B second) {}
    record Vec(S x, S y) {
        static final Vec ONE = new Vec(1, 1);
        Vec plus(Vec other) { return new Vec(x + other.x, y + other.y); }
        Vec times(Vec other) { return new Vec(x * other.x - y * other.y, x * other.y + y * other.x); }
        Vec larger(Vec other) { return x > other.x ? this : other; }
        S norm() { return x * x + y * y; }
    }
    static class Cell { S value; T narrow; Cell next; S get() { return value; } void add(S more) { value += more; } }
    static class Twice extends Cell { S get() { return 2 * super.get(); } }
    static class Checked { final S value; Checked(S value) { if (value `== > <` `40 126 33`) throw new IllegalStateException(); this.value = value; } }
    static class Counted { S value; Counted(S value) { this.value = value + made++; } }
    static class Leaking { S value; Leaking(S value) { if (value == `40 50`) kept = this; this.value = value; } }
    static class Late { static { initialised = made + 7; } S value; }
    static class Mortal { S value; @SuppressWarnings({\"deprecation\", \"removal\"}) protected void finalize() { value++; } }
    static class Cursor {
        final T[] data; final int end; int at;
        Cursor(T[] data, int from, int count) { this.data = data; at = from; end = from + count; }
        boolean hasNext() { return at < end; }
        T next() { return data[at++]; }
    }
    interface Op { S of(S x); default Op then(Op next) { return x -> next.of(of(x)); } }
    interface Sink { void accept(S x); }
    static class Best implements Sink {
        boolean empty = true; S state = 5;
        public void accept(S x) { if (empty) { empty = false; state = x; } else state = `Math.min(state,x) Math.max(state,x) state+x`; }
    }

    static S twice(S x) { return 2 * x; }
    static void require(boolean holds, Supplier<String> why) { if (!holds) throw new IllegalArgumentException(why.get()); }
    static Sink map(Op op, Sink next) { return x -> next.accept(op.of(x)); }
    static Sink filter(S limit, Sink next) { return x -> { if (x > limit) next.accept(x); }; }
    static void each(int from, int to, IntConsumer action) { for (int i = from; i < to; i++) action.accept(i); }
    static void feed(T[] data, int count, Sink sink) { for (int i = 0; i < count; i++) sink.accept(data[i]); }
    static T[] pair(T[] data, int at, T[] buffer) {
        if (buffer == null) buffer = new T[2];
        buffer[0] = data[at];
        buffer[1] = data[at + 1];
        return buffer;
    }
    void touch(Object mark) { this.mark = mark; }

    Object mark;
    S total;

    void loop(Trial trial, int count, int passes, int few, T[] a, T[] b, T[] out, T[] scratch, Cell outer, BufferedImage image) {
        S best = 100;
        int place = -1, i = 0;
        try {
            STATEMENTS
        } finally {
            trial.put(best).put(place).put(i).put(made).put(initialised).put(mark == a);
            trial.put(kept instanceof Leaking it ? it.value : kept instanceof Cell it ? it.value : -1);
        }
    }

    public static void run(Trial trial) {
        Grid grid = new Grid(trial);
        T[] a = grid.flat(T[].class), b = grid.flat(T[].class), out = grid.flat(T[].class), scratch = grid.flat(T[].class);
        NAME self = trial.watch(new NAME());
        self.mark = grid.odd() ? b : a;
        self.loop(trial, grid.count, grid.passes, 2 + trial.variant(3), a, b, out, scratch, trial.watch(new Cell()), grid.image());
    }
}
";

/// `LOOP` counts `i`, `X` is a number, and `END` uses `sum`.
const KINDS: &[(&str, &str)] = &[
    ("record", "LOOP { S sum = new Vec(X, X).`plus times`(`new~Vec(X,X) Vec.ONE`).`norm() x() y()`; END }"),
    (
        "chosen record",
        "LOOP { Vec v = new Vec(X, X), w = new Vec(X, 1); S sum = v.larger(w).`y() plus(v).y() times(w).x()`; END }",
    ),
    (
        "made on each path",
        "LOOP { Cell c; if (X > 60) { `new~Vec(1,2); ;` c = new Cell(); c.value = X; } else { c = new Cell(); c.narrow = (T) X; } \
         `c.add(X); ;` S sum = c.get() + c.narrow; END }",
    ),
    (
        "aliases",
        "LOOP { Cell c = new Cell(), d = `c new~Cell() new~Twice() X>60?c:new~Cell()`; c.next = d; `c d`.add(X); if (X > 70) `c d c.next`.add(X); \
         S sum = c.get() - 3 * d.get() + (c == `d c.next outer` ? 1 : 0) + (d instanceof Twice ? 4 : 0); END }",
    ),
    (
        "tuple of boxes",
        "LOOP { Pair<Object, Number> p = new Pair<>(`a b`, X); S sum = ((T[]) p.first())[i] + (S) p.second().`intValue doubleValue longValue`(); END }",
    ),
    (
        "flag in a box",
        "LOOP { Pair<Boolean, T[]> p = new Pair<>(X > 60, b); S sum = p.first() ? p.second()[i] : X; END }",
    ),
    (
        "lambda",
        "LOOP { S k = X; Op op = `x->x*k+a[0] NAME::twice x->x+total Math::abs`; S sum = op`.then(x->x-k) .then(op) ~`.of(X); END }",
    ),
    (
        "converting lambda",
        "LOOP { `Function<Integer,Long>~f=x->3L*x; Function<Integer,Integer>~f=Math::abs; Function<Integer,Double>~f=Math::sqrt; \
         Function<Integer,Long>~f=Integer::longValue;` BiFunction<Integer, Integer, Vec> g = Vec::new; \
         S sum = (S) (f.apply((int) X) + g.apply(i, (int) X).norm()); END }",
    ),
    ("message", "LOOP { int at = i; require(X != `40 127`, () -> \"at \" + at); S sum = X; END }"),
    (
        "iterator",
        "LOOP { S sum = 0; for (Cursor c = new Cursor(a, i, `3 passes few`); c.hasNext();) sum += c.next(); END }",
    ),
    (
        "object in an inner loop",
        "LOOP { Vec c = new Vec(X, X), z = `c new~Vec(0,0)`, last = z; for (int j = 0; j < passes `&&z.norm()<9e5 ~`; j++) \
         { `last=z; ;` z = z.`plus(c) times(z).plus(c) plus(last) larger(new~Vec(b[j],j))`; } S sum = z.x() + last.y(); END }",
    ),
    (
        "changed in an inner loop",
        "LOOP { Cell c = new Cell(), d = `c c new~Cell()`; for (int j = 0; j < passes; j++) { c.add(a[i + j]); `d.add(1); d=c; d=new~Cell(); ;` } \
         S sum = c.get() + 3 * d.get(); END }",
    ),
    (
        "small array",
        "LOOP { T[] t = new T[`4 few`]; t[0] = (T) X; t[`1 few-1`] += X; S sum = t[0] * t[1] + t.length; END }",
    ),
    (
        "array of objects",
        "LOOP { Object[] t = new `Object Vec Record`[] {new Vec(X, X), null}; t[1] = t[0]; S sum = ((Vec) t[1]).norm(); END }",
    ),
    ("scratch array", "LOOP { T[] t = pair(a, i, scratch); S sum = t[0] - t[1]; END }"),
    ("scratch that is taken back", "LOOP { scratch = pair(a, i, scratch); S sum = scratch[0] * scratch[1]; END }"),
    ("scratch object", "LOOP { outer.value = X; `outer.add(X); if(X>60)outer.narrow=(T)X;` S sum = outer.get(); END }"),
    ("same store", "LOOP { `touch(a); if(X>60)touch(a);` S sum = X; END }"),
    ("constructor that throws", "LOOP { `out[i]=1; made++; ;` S sum = new Checked(X).value; END }"),
    ("constructor that counts", "LOOP { S sum = new Counted(X).value; END }"),
    (
        "rare escape",
        "LOOP { `S~sum=new~Leaking(X).value; Cell~c=new~Cell();if(X==40)kept=c;c.add(X);S~sum=c.get();` END }",
    ),
    ("class that is initialised late", "LOOP { made++; S sum = X; if (sum == `40 77`) sum += new Late().value; END }"),
    (
        "pipeline",
        "Best end = trial.watch(new Best()); feed(a, count, `end map(x->3*x,end) filter(60,end) filter(50,map(NAME::twice,map(x->x-b[0],end)))`);",
    ),
    (
        "loop that calls back",
        "each(0, count, k -> `out[k]=(T)(a[k]>60?b[k]:0) total+=a[k]*b[k] outer.add(a[k])`); each(1, count, k -> b[k] *= 3);",
    ),
    (
        "nest that calls back",
        "each(0, count, k -> { Cell c = new Cell(); each(0, passes, j -> c.add(a[k + j] * b[j])); out[k] = (T) c.get(); });",
    ),
    (
        "pixels read",
        "ROWS { S sum = `image.getRGB(i,y)>>8&0xffff image.getRGB(i,y)>>>24 image.getRaster().getSample(i,y,0)`; END }",
    ),
    (
        "pixels written",
        "ROWS `image.setRGB(i,y,(int)X*0x1030507); image.getRaster().setSample(i,y,0,(int)X); image.setRGB(i,y,~image.getRGB(i,y)^0xff00); \
         image.getRaster().getDataBuffer().setElem(y*count+i,(int)X);`",
    ),
    (
        "pixel in a buffer",
        "int[] pixel = trial.watch(new int[4]); WritableRaster raster = image.getRaster(); \
         ROWS { pixel = raster.getPixel(i, y, pixel); S sum = pixel[0] + pixel[2]; END }",
    ),
];

/// No stub can run these.
const NEAR_MISSES: &[(&str, &str)] = &[
    ("escape", "LOOP { Cell c = new Cell(); `kept=c; outer.next=c; touch(c);` c.add(X); S sum = c.get(); END }"),
    ("finaliser", "LOOP { Mortal m = new Mortal(); m.value = X; S sum = m.value; END }"),
    ("identity of boxes", "LOOP { Integer x = (int) X * 2, y = (int) X * 2; S sum = x == y ? 1 : 0; END }"),
    ("other store", "LOOP { touch(X > 60 ? a : b); S sum = X; END }"),
    ("other buffer", "LOOP { scratch = pair(a, i, i % 9 == 0 ? null : scratch); S sum = scratch[0]; END }"),
    (
        "failing cast",
        "LOOP { Object[] t = new Vec[1]; t[0] = X == 40 ? (Object) new Cell() : Vec.ONE; S sum = X; END }",
    ),
];

const PARTS: [(&str, &str); 4] = [
    ("LOOP", "for (i = `0 0 0 1`; i < count; i++)"),
    ("ROWS", "for (int y = 0; y < 3; y++) for (i = 0; i < count; i++)"),
    ("X", "((S) `a[i] a[i] b[i] b[i] a[i+1] (a[i]-b[i]+60)`)"),
    (
        "END",
        "`out[i]=(T)sum; out[i]=(T)sum; out[i]+=sum; best+=sum; if(sum<best){best=sum;place=i;} if(sum>90)place++;`",
    ),
];

pub fn generate_everyday(seed: u64, number: u32) -> GeneratedLoop {
    let template = Template { prefix: "Everyday", class: CLASS, kinds: &[KINDS, NEAR_MISSES].concat(), parts: &PARTS };
    let (generated, position) = template.generate(seed, number);
    GeneratedLoop { should_compile: position < KINDS.len(), ..generated }
}
