//! Runs of statements that are alike but for their lanes, as a template. Now and then one lane differs.

use fastrand::Rng;

use super::{one_in, pick};

/// Gives the text for a lane.
type Pattern = Box<dyn Fn(usize) -> String>;

struct Block<'a> {
    random: &'a mut Rng,
    lanes: usize,
    /// How many constants it has named.
    constants: usize,
}

pub fn template(random: &mut Rng) -> String {
    let mut block = Block { lanes: pick(random, &[2, 4, 4, 4, 8]), random, constants: 0 };
    let runs = if block.lanes <= 4 && one_in(block.random, 4) {
        block.rows_and_columns()
    } else {
        (0..block.random.usize(1..4)).map(|_| block.run()).collect()
    };
    let text = Vec::from_iter(runs.iter().flat_map(|run| (0..block.lanes).map(run))).concat();
    if one_in(random, 3) { format!("for (j = 0; j < `passes 3 9`; j += 1;) {{ {text} }}") } else { text }
}

impl Block<'_> {
    /// A lane for each lane: mostly itself, and else in another order or with repeats.
    fn order(&mut self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.lanes);
        match self.random.u32(..8) {
            0 => order.rotate_left(1),
            1 => self.random.shuffle(&mut order),
            2 => order.iter_mut().for_each(|it| *it = self.random.usize(..self.lanes)),
            _ => {}
        }
        order
    }

    fn variable(&mut self) -> Pattern {
        let (first, order) = (1 + self.lanes * self.random.usize(..2), self.order());
        Box::new(move |lane| format!("number{}", first + order[lane]))
    }

    fn element(&mut self) -> Pattern {
        let array = pick(self.random, &["big", "big", "big2", "big3"]);
        let start = pick(self.random, &["0", "0", "at", "8 * at", "at * pitch", "offset"]);
        let (step, shift, order) =
            (pick(self.random, &[1, 1, 1, 1, 4, 0]), pick(self.random, &[0, 0, 1, 2, 3, 8]), self.order());
        Box::new(move |lane| format!("{array}[{start} + {}]", step * order[lane] + shift))
    }

    fn expression(&mut self, depth: u32) -> Pattern {
        if depth == 0 {
            self.constants += self.lanes;
            let (name, first) = (pick(self.random, &["constant", "fixed"]), self.constants);
            return match self.random.u32(..6) {
                0 => Box::new(move |lane| format!("{name}{}", first + lane)),
                1 | 2 => self.variable(),
                _ => self.element(),
            };
        }
        let shallower = self.random.u32(..depth);
        let (x, y, odd) =
            (self.expression(depth - 1), self.expression(shallower), self.random.usize(..16 * self.lanes));
        let form = pick(self.random, &FORMS);
        Box::new(move |lane| {
            let form = if lane == odd { "X * Y + 1" } else { form };
            let text = form.replace('#', &(3 * lane + 1).to_string()).replace('~', ["+", "-"][lane % 2]);
            format!("({})", text.replace('X', &x(lane)).replace('Y', &y(lane)))
        })
    }

    fn run(&mut self) -> Pattern {
        let target = if self.random.bool() { self.variable() } else { self.element() };
        let depth = self.random.u32(..3);
        let (assignment, value) = (pick(self.random, &["=", "+=", "+=", "-="]), self.expression(depth));
        Box::new(move |lane| format!("{} {assignment} {}; ", target(lane), value(lane)))
    }

    /// A pass over the rows of a square in place, and then one over its columns.
    fn rows_and_columns(&mut self) -> Vec<Pattern> {
        let (lanes, start) = (self.lanes, pick(self.random, &["0", "offset", "at"]));
        let pass = |(across, along): (usize, usize)| -> Pattern {
            Box::new(move |line| {
                let cell = |at: usize| format!("big[{start} + {}]", line * across + at % lanes * along);
                let reads = (0..lanes).map(|at| format!("acc{} = {}; ", at + 1, cell(at)));
                let writes = (0..lanes)
                    .map(|at| format!("{} = acc{} * {} - acc{}; ", cell(at), at + 1, 2 * at + 3, (at + 1) % lanes + 1));
                reads.chain(writes).collect()
            })
        };
        [(lanes, 1), (1, lanes)].map(pass).into()
    }
}

/// `#` is a number and `~` a sign, which both differ between lanes.
const FORMS: [&str; 14] = [
    "X + Y",
    "X - Y",
    "X ~ Y",
    "X ~ Y",
    "X * Y",
    "X * Y",
    "X ^ Y",
    "X >> #",
    "X << Y",
    "X / 7",
    "X / #",
    "Box.rotateLeft(X, 8)",
    "Math.min(X, Y)",
    "X < Y ? X : #",
];
