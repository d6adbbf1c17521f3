//! What nests are made of, in the form of `templates.rs`. `j` and `k` count inner loops, `big` is an ample array, and
//! `pick row[i];` takes a row from an array of arrays.

use super::templates::Templates;

/// These keep their meaning through all templates of a nest.
pub const SHARED: [&str; 8] = ["j", "k", "m", "acc", "passes", "pitch", "big", "row"];

pub const SHAPES: Templates = &[
    (24, "if (i >= end) break; @ i += 1;"),
    (2, "if (`i==end i>last i+passes>end`) break; @ i += 1;"),
    (1, "@ i += 1; if (i >= end) break;"),
    (1, "if (i >= end) break; @ i += `2 step`;"),
    (1, "if (i < first) break; @ i -= 1;"),
];

/// Where the elements of `value` and its kin are.
pub const INDICES: Templates = &[
    (6, "`at+j at+j at+j+1 j j at j*pitch+at at+passes-j`"),
    (5, "`at*pitch+j at*pitch+j at*pitch+j+offset j j at`"),
    (1, "`at*pitch+2*j at*pitch+passes-j 2*at+j at+j j`"),
];

pub const CHOICES: &[(&str, &str)] = &[
    ("limit", "`passes passes passes passes passes 3 5 9 passes+1 at%8 (at&15)+1 at-offset`"),
    ("start", "`0 0 0 fixed big2[at] at`"),
    ("summand", "`x*same x*same x*same2 (x-same)*(x-same) Math.abs(x-same) Math.exp(x-same) value value value*x`"),
    ("cell", "`row[j] row[j] row[j] row[j]*big[j] row[j]-big[j] row[j]*row[j] row[j+1] row[j]*value`"),
    ("target", "`at at at at at+1 2*at at*pitch at+offset`"),
    (
        "ending",
        "`acc acc acc acc acc*fixed acc+big2[at] Math.sqrt(acc) Math.exp(acc) Math.max(0,Math.min(255,acc)) acc/passes`",
    ),
];

pub const STATEMENTS: Templates = &[
    // A sum, and what becomes of it.
    (
        12,
        "acc = start; for (j = 0; j < limit; j += 1;) acc `+= += -= *=` summand; `big2 big3 big3 big`[target] = ending;",
    ),
    (2, "acc = 0; for (j = `0 1 offset`; j `< <= !=` passes; j += `1 1 2 step`;) acc += summand; big3[at] = acc;"),
    (2, "acc = 0; for (j = passes; j `> >=` `0 1`; j -= `1 1 3`;) acc += summand; big3[at] = acc + j;"),
    (
        2,
        "acc = start; for (j = 0; j < limit; j += 1;) acc = `Math.max(acc,value) Math.fma(x,same,acc) acc*3+value acc^value`; big3[at] = acc;",
    ),
    (
        3,
        "acc = 0; acc2 = 1; for (j = 0; j < limit; j += 1;) { acc += summand; acc2 += `acc value`; } big3[target] = acc; big4[target2] = acc2;",
    ),
    (
        3,
        "acc = 0; for (j = 0; j < limit; j += 1;) if (`test test j!=at j<at`) acc += summand; if (`acc>fixed 1 flag`) big3[at] = acc;",
    ),
    (
        4,
        "acc = 0; for (j = 0; j < limit; j += 1;) acc += summand; if (ending `< > <=` best) { best = ending; place = at; }",
    ),
    (
        2,
        "acc = 0; for (j = 0; j < limit; j += 1;) acc += summand; `best+=ending; big3[cursor]=acc;cursor+=1; if(acc>fixed){big3[cursor]=at;cursor+=1;}`",
    ),
    (2, "acc = 0; for (j = 0; j < limit; j += 1;) acc += summand; if (acc `> ==` fixed) break; big3[at] = acc;"),
    (
        2,
        "acc = 0; if (`flag big2[at]>fixed at%3==0`) { for (j = 0; j < limit; j += 1;) acc += summand; } big3[at] = acc;",
    ),
    (
        2,
        "acc = 0; k = at * pitch; for (j = 0; j < passes; j += 1;) { acc += big[k] * same; k += 1; } big3[at] = acc + k;",
    ),
    (2, "acc = 0; for (j = 0; j < passes; j += 1;) { acc += big[cursor] * big2[j]; cursor += 1; } big3[at] = acc;"),
    (2, "acc = 0; for (j = at * pitch; j < at * pitch + passes; j += 1;) acc += big[j]; big3[at] = acc;"),
    (
        1,
        "acc = 0; for (j = 0; j < passes; j += 1;) acc += big[Objects.checkIndex(at + j, `end end+20 big.length`)]; big3[at] = acc;",
    ),
    (1, "acc = 0; for (j = 0; j < passes; j += 1;) acc += x / `passes fixed j+1 same`; big3[at] = acc + at % pitch;"),
    // In an element.
    (5, "`big3[at]=0; big3[at]=fixed; acc=0; acc=0;` for (j = 0; j < limit; j += 1;) `big3 big3 big`[at] += summand;"),
    (1, "for (j = 0; j < limit; j += 1;) if (test) big3[`at at 2*at`] `= +=` value;"),
    // Two loops.
    (
        3,
        "acc = 0; for (j = 0; j < limit; j += 1;) acc += x; acc2 = 0; for (j = 0; j < limit2; j += 1;) acc2 += (x - acc) * same; big3[at] = acc2;",
    ),
    (
        5,
        "acc = 0; for (k = 0; k < `3 5 passes2%6`; k += 1;) for (j = 0; j < limit; j += 1;) acc += big[`at+k*pitch+j at+k*pitch+j at*pitch+k+j`] * `big2[k*passes+j] value`; big3[at] = ending;",
    ),
    (1, "for (k = 0; k < passes2 % 5; k += 1;) for (j = 0; j < limit; j += 1;) big3[at] += big[at + j + k] * big2[j];"),
    (
        2,
        "acc = 0; for (j = 0; j < passes; j += 1;) for (k = 0; k < `2 3`; k += 1;) acc += big[at + j + k] * big2[k]; big3[at] = acc;",
    ),
    // One sum over all levels.
    (4, "for (j = 0; j < limit; j += 1;) `sum+= sum+= sum^= sum-=` `summand value Math.abs(u-u2)`;"),
    (1, "for (j = 0; j < limit; j += 1;) best = `Math.min Math.max`(best, value); `big3[at]=best; sum+=1;`"),
    (
        2,
        "acc = 0; for (k = 0; k < `4 passes2%6`; k += 1;) for (j = 0; j < `16 32 limit`; j += 1;) \
         acc += Math.abs(big[at + k * pitch + j] - big2[k * 32 + j]); `big3[at]=acc; if(acc<best){best=acc;place=at;}`",
    ),
    // Tables and gathers.
    (
        3,
        "acc = 0; for (j = 0; j < limit; j += 1;) acc += `table[u] table[value&15] big2[16*j+(u&15)] big2[w&63]*x`; big3[at] = acc;",
    ),
    (1, "for (j = 0; j < limit; j += 1;) big3[at * pitch + j] = table[value & `15 255`];"),
    // Rare paths.
    (
        1,
        "acc = 0; for (j = 0; j < limit; j += 1;) { if (x == fixed) { big4[j] = acc; } acc += summand; } big3[at] = acc;",
    ),
    // Edges.
    (
        2,
        "acc = 0; for (j = 0; j < passes; j += 1;) if (at + j - 5 >= `0 0 first` && at + j `< <=` end) acc += big[at + j - 5]; big3[at] = acc;",
    ),
    (
        2,
        "acc = 0; for (j = 0; j < passes % 9; j += 1;) acc += big[Math.min(Math.max(at + j - 4, 0), end - 1)] * big2[j]; big3[at] = acc;",
    ),
    (
        1,
        "acc = 0; for (j = Math.max(0, at - 3); j < Math.min(end, at + passes % 7); j += 1;) acc += big[j]; big3[at] = acc;",
    ),
    // Lanes that leave.
    (
        3,
        "acc = big[at]; j = 0; loop { if (`acc>1000 acc==fixed acc<=1`) break; if (j >= passes) break; acc = acc * `2 acc 0.5` + big2[at]; j += 1; } big3[at] = j; big4[at] = acc;",
    ),
    (
        3,
        "acc = 0; for (j = 0; j < limit; j += 1;) { acc += summand; if (`acc>fixed test rare j==offset`) break; } big3[at] = acc + j;",
    ),
    (
        1,
        "k = u; j = 0; loop { if (k `> <` 1000) break; if (j >= passes) break; k += bytes[`at (short)at u2&15 offset`]; j += 1; } big3[at] = j + k;",
    ),
    (1, "acc = 0; j = 0; loop { acc += summand; j += 1; if (j >= limit) break; } big3[at] = acc;"),
    // Rows.
    (
        6,
        "pick row[at]; acc = start; for (j = 0; j < `passes passes limit row.length`; j += 1;) acc += cell; `big3[at] big3[at] row[0] row[passes] best` = ending;",
    ),
    (
        3,
        "pick row[at]; acc = 0; for (j = 0; j < row.length; j += 1;) acc += cell; if (ending < best) { best = ending; place = at; }",
    ),
    (
        2,
        "pick row[at]; pick row2[`at at at+1 offset`]; acc = 0; for (j = 0; j < passes; j += 1;) acc += row[j] * row2[j]; `big3[at] row2[passes] row[0]` = acc;",
    ),
    (
        4,
        "acc = 0; for (j = 0; j < limit; j += 1;) { pick row[j]; acc += big[j] * row[at]; } pick row2[offset]; `row2 big3`[at] = acc;",
    ),
    (
        4,
        "pick row[at]; acc = row[offset]; for (j = 0; j < `at%24 at passes`; j += 1;) { pick row2[j]; acc -= row[j] * row2[offset]; } row[offset] = acc;",
    ),
    (
        1,
        "pick row[at]; `row[0]=0; row[passes]=0; acc=0;` for (j = 1; j < passes; j += 1;) row[`0 passes`] += row[j] * big[j];",
    ),
    // Triangles that read their own results.
    (
        3,
        "acc = big2[at]; for (j = `0 first`; j < at; j += 1;) acc -= big[`at*pitch+j at+j`] * big2[j]; big2[at] = acc `/ -` fixed;",
    ),
    // Set bits.
    (
        4,
        "word = `words[at] words[at] words[at]&words2[at] words[at+1]&(words2[at]^(-1)) words[at]|fixed words[at]+1`; \
         loop { if (word == 0) break; j = `Box.numberOfTrailingZeros(word) Box.bitCount((word&(-word))-1) Box.bitCount(word)`; \
         `big3[cursor]=at*64+j;cursor+=1; big3[cursor]=at<<6|j;cursor+=1; big3[cursor]=(at<<5)+j;cursor+=1; sum+=j+at; \
         sum+=big[at*32+j]; sum^=big[at*64+j]; big[at*64+j]+=1; words[cursor]=j;cursor+=1; best=Math.max(best,big[j]);` \
         word `&=word-1 &=word-1 ^=word&(-word) -=word&(-word) &=word-2&word-1`; }",
    ),
    // Sweeps.
    (
        2,
        "for (j = 0; j < ((int) `big3 big3 big`[`offset 9 at*pitch+9`] & 31); j += 1;) big3[`j at*pitch+j`] `+= =` value;",
    ),
    (
        1,
        "for (j = 0; j < passes; j += 1;) for (k = 0; k < `2 j passes2`; k += 1;) big3[`j at+j at*pitch+j`] += big[k];",
    ),
    (
        6,
        "acc = big2[at]; for (j = 0; j < `passes passes passes*9 limit`; j += 1;) big3[`j j j+offset at*pitch+j at+j`] `+= -= =` acc * `big[at*pitch+j] big[j] value big3[j+1]`;",
    ),
    (
        2,
        "pick row[at]; acc = big2[at]; if (`acc!=0 1`) { for (j = 0; j < passes; j += 1;) `row[j]-=acc*big[j]; big3[j]+=row[j]; if(row[j]>acc)big3[j]=j;` }",
    ),
    (
        3,
        "acc = 0; for (j = 0; j < passes; j += 1;) acc += big[at * pitch + j] * big2[j]; for (j = 0; j < passes; j += 1;) `big big3`[at * pitch + j] += acc * big2[j];",
    ),
    (
        2,
        "for (j = 0; j < passes; j += 1;) { big3[at * pitch + j] = value; big4[j] += x; } big3[at * pitch + `passes 0`] += 1;",
    ),
];
