//! Affine nests whose accesses meet at every distance and in every direction, in the form of `nests.rs`. Most of their
//! orders are wrong, and must be refused. `m` counts a third inner loop.

use super::templates::Templates;

/// Each name is drawn anew for each digit at its end.
pub const CHOICES: &[(&str, &str)] = &[
    ("shift", "`0 0 0 0 1 1 -1 -1 2 -2 3`"),
    ("across", "`at at at at at at at j j k offset passes-j`+shift"),
    ("along", "`j j j j j j j k k at offset 2*j passes-j j+k`+shift"),
    ("flat", "`across*pitch+along across*pitch+along across*pitch+along along across across*32+along at+along`"),
    ("span", "`passes passes passes passes passes2 passes-1 at at+1 passes-at 8 9 16`"),
    (
        "blend",
        "`big[flat]+big2[flat2] big[flat]*big2[flat2] big[flat]*3-big[flat2] big[flat]+big[flat2]*big3[flat3] Math.max(big[flat],big2[flat2]+j) (big[flat]+big[flat2]+at)/3`",
    ),
];

pub const STATEMENTS: Templates = &[
    // Any subscripts.
    (8, "k = `1 2 offset`; for (j = 2; j < span; j += 1;) big[flat] `= += -=` blend;"),
    (4, "k = 2; for (j = span; j >= 2; j -= `1 1 2`;) big[flat] `= +=` blend;"),
    (6, "k = 2; for (j = 2; j < span; j += 1;) { big[flat] `= +=` blend; `big big2 big3`[flat2] `= +=` blend2; }"),
    (3, "k = 2; for (j = 2; j < span; j += 1;) if (big[flat] `< >` `big2[flat2] fixed j`) big[`flat flat3`] = blend;"),
    (8, "for (k = 2; k < span2; k += 1;) for (j = 2; j < `span span k`; j += 1;) big[flat] `= += +=` blend;"),
    (
        5,
        "for (j = 2; j < span; j += 1;) { k = 2; acc = `0 big[flat]`; for (k = 2; k < `span2 span2 j`; k += 1;) acc `+= -=` blend; \
         k = 2; `big big4`[flat] = acc; }",
    ),
    (
        4,
        "k = 2; j = 2; big[flat3] = 1; for (j = 2; j < span; j += 1;) big[flat] `= +=` blend; \
         for (j = `2 3`; j < span; j += 1;) `big big2`[flat2] -= blend2;",
    ),
    (
        2,
        "for (m = 0; m < `2 passes2%4 5`; m += 1;) for (k = 2; k < `7 span2`; k += 1;) for (j = 2; j < span; j += 1;) \
         big[flat + `0 m m*pitch`] += big2[flat2 + m] * `big big3`[flat3];",
    ),
    (
        8,
        "k = 2; for (j = 2; j < span; j += 1;) { pick row[across]; pick `row row2`[across2]; pick row3[across3]; \
         row[along] `= +=` row3[along2] * 3 + row[along3]; }",
    ),
    (
        5,
        "for (k = 2; k < span2; k += 1;) for (j = 2; j < span; j += 1;) { pick row[across]; pick row2[across2]; \
         pick row3[across3]; row[along] += row2[along2] * row3[along3]; }",
    ),
    // Stencils in place, and tables of alignments.
    (
        6,
        "for (j = 3; j < passes; j += 1;) big[at * pitch + j] = big[at * pitch + j - `1 1 2`] * `1 3` \
         + big[(at - `1 1 2`) * pitch + j + shift] + big[(at + shift2) * pitch + j + shift3];",
    ),
    (
        5,
        "acc = big2[at]; for (j = 3; j < passes; j += 1;) { pick row[at - `1 1 2`]; acc = Math.min(acc + 1, row[j + shift] + big3[j]); \
         pick row[at]; row[j] = acc; } `big4[at]=acc; acc=0;`",
    ),
    // A chain along each row.
    (
        5,
        "pick row[at]; pick row2[at]; row[0] = big[at]; for (j = 1; j < passes; j += 1;) row[j] = row2[j] - row[j - 1] * `3 row2[j-1]`; \
         for (j = passes - 2; j >= 0; j -= 1;) row[j] += row[j + 1];",
    ),
    (
        3,
        "acc = 0; for (j = 0; j < passes; j += 1;) { acc = acc * 3 + big[at * pitch + j]; big2[at * pitch + j] = acc; }",
    ),
    (
        3,
        "acc = 0; acc2 = 0; for (j = 0; j < passes; j += 1;) { pick row[j]; pick row2[j]; row[at] = row2[at] + acc - acc2; acc2 = acc; acc = row[at]; }",
    ),
    // Products, triangles, pairs and paths.
    (
        4,
        "for (k = 0; k < passes2; k += 1;) for (j = 0; j < `passes passes at%24`; j += 1;) \
         big3[at * pitch + j] += big[at * pitch + k] * big2[`k*pitch+j j*pitch+k`];",
    ),
    (
        1,
        "for (k = 0; k < passes2 + 290; k += 1;) for (j = 0; j < passes; j += 1;) \
         big3[at * pitch + j + `0 0 1`] += big[at + k] * `big2 big2 big3`[k + j + shift];",
    ),
    (
        2,
        "for (j = 0; j < passes; j += 1;) if (big2[at * pitch + j * `1 step`] > fixed) big[at * pitch + j * `1 step`] = big3[j];",
    ),
    (
        3,
        "big3[at] = 0; for (j = 0; j < passes; j += 1;) { big4[j] += big[at * pitch + j]; big3[at + `0 0 0 1`] += big[at * pitch + j] * big2[j]; }",
    ),
    (
        4,
        "acc = big2[at]; for (j = 0; j < at + shift; j += 1;) acc -= big[`at*pitch+j at+j`] * big2[j + shift2]; big2[at] = acc; `sum+=1; acc=0; acc=0;`",
    ),
    (
        3,
        "for (j = 0; j < `passes2/2 passes2`; j += 1;) { k = 2 * (at * pitch + j); acc = big[k]; acc2 = big[k + 1]; \
         big[k + `0 0 2 passes`] = acc - acc2 * big2[j]; big[k + `1 1 3`] = acc + acc2; }",
    ),
    (
        4,
        "for (j = 0; j < passes; j += 1;) big[at * pitch + j] = Math.min(big[at * pitch + j], big[at * pitch + offset] `+ -` big[`offset*pitch+j j`]);",
    ),
    // A rare hit.
    (
        4,
        "acc = 0; for (j = `0 at+1`; j < `passes*4 end`; j += 1;) { acc2 = big[j] - big[at]; if (acc2 * acc2 * acc2 * acc2 / 3 `< >` fixed) \
         { acc = acc / 3 + acc2; `big2[j]-=acc2; big[j+shift]-=1; best+=acc;` } } big3[at] += acc;",
    ),
];
