//! Writes random nests and loops over objects, with what needs a JVM: callees, lists, iterators, getters, fields and the collector's references.

use super::GeneratedLoop;
use super::template::Template;

const CLASS: &str = "import harness.*;
import java.util.*;

public class NAME {
    public static final long SEED = NUMBERL;
    static class Item { T[] data; T weight, size; Item next; T[] data() { return data; } }
    static class Other extends Item { T[] data() { return data.clone(); } }
    S total;
    int cursor;

    static S dot(T[] x, T[] y, int passes) {
        `if~(x.length~<~passes)~throw~new~IllegalArgumentException(); ;`
        S sum = 0;
        for (int j = 0; j < `passes x.length`; j++) sum += `x[j]*y[j] (x[j]-y[j])*(x[j]-y[j]) Math.abs(x[j]-y[j])`;
        return `sum sum (S)Math.sqrt(sum)`;
    }

    void nest(Trial trial, int count, int passes, int pitch, T[] a, T[] b, T[] out, T[][] m, T[][] square, List<T[]> list, List<Item> items, Item[] array) {
        S best = 100;
        int place = -1, i = 0;
        try {
            STATEMENTS
        } finally {
            trial.put(best).put(place).put(i);
        }
    }

    public static void run(Trial trial) {
        Grid grid = new Grid(trial);
        T[] a = grid.flat(T[].class), b = grid.flat(T[].class), out = grid.flat(T[].class);
        T[][] m = grid.rows(T[].class, false), square = grid.rows(T[].class, SQUARE);
        Item[] items = new Item[m.length];
        for (T[] row : m) {
            int at = Arrays.asList(items).indexOf(null);
            items[at] = grid.odd() ? new Other() : new Item();
            items[at].data = row;
            items[at].weight = (T) at;
            items[at].size = (T) (at % 7);
            items[at].next = items[at - at % 5];
            trial.watch(items[at]);
        }
        for (int at = 1; at < items.length; at++) {
            if (grid.odd()) items[at] = items[at - 1];
        }
        trial.watch(new NAME()).nest(trial, grid.count, grid.passes, grid.pitch, a, b, out, m, square, grid.list(m), grid.list(items), items);
    }
}
";

/// `OUTER` and `INNER` are loops over `i` and `j`, and `END` uses `sum`.
const KINDS: &[(&str, &str)] = &[
    ("neighbours", "OUTER { S sum = 0; INNER sum += a[`i+j i+passes-j j*pitch+i`] * b[j]; END }"),
    ("flat rows", "OUTER { S sum = `0 b[i]`; INNER sum += a[i * pitch + j] * `b[j] b[i*pitch+j] b[j]*b[j]`; END }"),
    ("rows", "OUTER { S sum = 0; INNER sum += m[i][j] * `b[j] square[i][j] m[0][j]`; END }"),
    ("callee", "OUTER { S sum = dot(`m[i] list.get(i) items.get(i).data() items.get(i).data`, b, passes); END }"),
    ("iterator", "for (T[] row : list) { S sum = dot(`row,b b,row row,row`, passes); END i++; }"),
    ("getter", "for (Item item : items) { S sum = dot(item.data(), b, passes) `*~item.weight +~1`; END i++; }"),
    (
        "a row for each pass",
        "OUTER { S sum = 0; INNER sum += a[j] * square[j][i]; `square[0][i]=(T)sum; out[i]=(T)sum; END` }",
    ),
    ("element", "OUTER { `out[i]=0; ;` INNER `out[i] out[i] a[i] m[i][0]` += a[i + j] * b[j]; }"),
    ("field", "OUTER { `total=0; total=0; total=0; ;` INNER total += a[`cursor++ i+j`] * b[j]; out[i] = (T) total; }"),
    (
        "two levels",
        "OUTER { S sum = 0; for (int k = 0; k < `3 passes%5`; k++) INNER sum += a[i + k * pitch + j] * b[k * passes + j]; END }",
    ),
    (
        "edges",
        "OUTER { S sum = 0; for (int j = -3; j <= passes % 6; j++) `if(i+j>=0&&i+j<count)sum+=a[i+j]; sum+=a[Math.max(0,Math.min(count-1,i+j))];` END }",
    ),
    (
        "leaving",
        "OUTER { S sum = a[i]; int j = 0; while (sum < 5000 && j < passes) { sum = sum * 2 + b[`i j`]; j++; } sum += j; END }",
    ),
    (
        "continuing",
        "outer: OUTER { S sum = 0; INNER { if (a[i + j] == `40 b[j]`) `continue continue~outer break`; sum += a[i + j]; } END }",
    ),
    (
        "triangle",
        "OUTER { S sum = out[i]; for (int j = 0; j < i; j++) sum -= square[i][j] * out[j]; out[i] = (T) sum; }",
    ),
    (
        "elimination",
        "OUTER { T[] row = square[i]; S sum = row[passes / 2]; for (int j = 0; j < `i passes/2`; j++) sum -= row[j] * square[j][passes / 2]; row[passes / 2] = (T) sum; }",
    ),
    (
        "sweep",
        "OUTER { S scale = b[i]; INNER `out[j] m[i][j] out[i*pitch+j]` += scale * `a[i*pitch+j] m[i][j] a[j]`; }",
    ),
    ("sum and sweep", "OUTER { S sum = dot(m[i], b, passes); INNER m[i][j] -= sum * b[j]; }"),
    ("all levels", "OUTER { INNER `place+= place^= place-=` (int) `a[i*pitch+j] m[i][j] Math.abs(a[i+j]-b[j])`; }"),
    ("table", "OUTER { S sum = 0; INNER sum += b[`16*j+ 0+`((int) `a[i*pitch+j] m[i][j]` & 15)]; END }"),
    ("long counter", "OUTER { S sum = 0; for (long j = 0; j < passes; j++) sum += a[(int) (`i i*pitch` + j)]; END }"),
    // Dependences at any distance. `NEAR` and `SIDE` are subscripts that are drawn anew at each use.
    ("stencil in place", "INSIDE m[i][j] = (T) (m[NEAR][SIDE] + m[i][j - 1] * 3 - m[NEAR][SIDE]);"),
    ("flat stencil", "INSIDE a[i * pitch + j] `= +=` (T) (a[(NEAR) * pitch + SIDE] + `a b`[(NEAR) * pitch + SIDE]);"),
    ("two statements", "INSIDE { m[NEAR][SIDE] += square[NEAR][SIDE]; out[`i j`] += m[NEAR][SIDE] * b[j]; }"),
    ("columns", "INSIDE square[SIDE][NEAR] `= +=` (T) (square[SIDE][NEAR] * 3 + `b[j] m[i][j]`);"),
    (
        "product",
        "INSIDE for (int k = 0; k < `passes passes j 9`; k++) m[i][j] += `m square square`[i][k] * `square[k][j] square[j][k] m[i][k] a[k*pitch+j]`;",
    ),
    (
        "product in a variable",
        "INSIDE { S sum = m[i][j]; for (int k = 0; k < `passes j`; k++) sum -= square[i][k] * square[k][SIDE]; `m square`[i][j] = (T) sum; }",
    ),
    (
        "three dimensions",
        "T[][][] cube = {m, square, `m m.clone() square`}; for (int k = 0; k < `2 3`; k++) INSIDE cube[k][i][j] += cube[`k 0 2-k`][NEAR][SIDE];",
    ),
    (
        "paths",
        "for (int k = 0; k < Math.min(count, passes); k++) OUTER INNER square[i][j] = (T) Math.min(square[i][j], square[i][k] + square[k][j]);",
    ),
    (
        "rare hit",
        "OUTER { Item own = array[i]; for (int j = i + 1; j < count; j++) { Item other = array[j]; S gap = own.size - other.size; \
         if (gap * gap * gap * gap / 3 < `1 9`) { best += gap / 3 + 1; other.`weight weight size` -= gap + 1; } } }",
    ),
    ("rows of items", "INSIDE array[i].data[j] += array[NEAR].data[SIDE] * array[i].`size weight`;"),
    ("field of an item", "for (Item item : items) { item.weight `= +=` (T) dot(item.data, b, passes); i++; }"),
];

/// Loops with no loop inside them, which take another object or row in each iteration. `ITEMS` is one over `item`.
const SINGLE_KINDS: &[(&str, &str)] = &[
    ("fields read", "ITEMS S sum = item.weight * `item.size b[i] item.data[0]`; END NEXT"),
    ("fields written", "ITEMS item.`weight size` `= += *=` (T) (`item.size item.weight a[i]` * 3 + b[i]); NEXT"),
    (
        "fields swapped",
        "ITEMS T old = item.size; item.size = (T) (item.weight / 3); item.weight = (T) (old * a[i]); NEXT",
    ),
    (
        "field under a test",
        "ITEMS if (item.weight * 2 > `a[i] item.size`) `item.size=b[i]; item.weight--; break; cursor++;` NEXT",
    ),
    (
        "field of a neighbour",
        "ITEMS item.weight = (T) (`item.next items.get(0) items.get(i/2)`.`weight size` * 3 + 1); NEXT",
    ),
    (
        "element of a row",
        "OUTER { S sum = m[i][`0 0 passes/2`] * `b[i] m[i][0] m[i/2][0]`; `m[i][0]=(T)sum; END END` }",
    ),
];

const PARTS: [(&str, &str); 8] = [
    ("INSIDE", "for (i = 2; i < count - 2; i++) for (int j = 2; j < `passes-2 passes-2 passes-2 m[i].length-2`; j++)"),
    ("NEAR", "i`+0 +0 +0 -1 -1 +1 -2 +2`"),
    ("SIDE", "j`+0 +0 +0 -1 -1 +1 -2 +2`"),
    ("ITEMS", "`for(Item~item:items){ for(;i<count;){Item~item=items.get(i); for(Item~item:array){`"),
    ("NEXT", "i++; }"),
    ("OUTER", "for (i = `0 0 0 1`; i < count; `i++ i++ i++ i++ i+=2`)"),
    ("INNER", "for (int j = 0; j < `passes passes passes passes passes-1 (i&7)+1`; j++)"),
    (
        "END",
        "`out[i]=(T)sum; out[i]=(T)sum; out[i]+=sum/3; best+=sum; if(sum<best){best=sum;place=i;} if(sum>9000)out[cursor++]=(T)i;`",
    ),
];

pub fn generate_nest(seed: u64, number: u32) -> GeneratedLoop {
    let template = Template { prefix: "Nest", class: CLASS, kinds: &[KINDS, SINGLE_KINDS].concat(), parts: &PARTS };
    let (generated, position) = template.generate(seed, number);
    GeneratedLoop { reason_starts: if position < KINDS.len() { "nest" } else { "" }, ..generated }
}
