//! A row for each lane. Gathers are slower than scalar code, so 16 bytes of each row are read at once, and transposed.

use std::collections::HashMap;

use hotstub_ir::{Elem, Node, Rule};
use hotstub_vectorize::nest::{Across, Place};
use iced_x86::Mnemonic::*;

use super::Emitter;
use crate::machine::{Arg, Mem, Reg};

/// As many as a register's half has `int`s.
pub const PASSES_AT_ONCE: u32 = 4;

const LINE_BYTES: usize = 64;

/// With more, the loop's own values would have no general registers.
const MAX_HELD_ROWS: usize = 8;

/// Several passes of a loop in one turn, all of which are known to be in bounds.
#[derive(Clone)]
pub struct Unrolled {
    position: Node,
    /// Its value in the turn's first pass.
    first: Reg,
    pub pass: u32,
    /// By element, part and pass.
    columns: HashMap<(Node, u32, u32), Reg>,
}

impl Unrolled {
    pub fn new(position: Node, first: Reg) -> Self {
        Self { position, first, pass: 0, columns: HashMap::new() }
    }

    /// For a place that moves by one element in each pass, the turn's position and the pass.
    pub fn position_of(&self, place: Place) -> Option<(Reg, u32)> {
        (place.moving == self.position).then_some((self.first, self.pass))
    }
}

impl Emitter<'_> {
    pub(super) fn hold_rows(&mut self, places: &[Place]) {
        let lanes = self.parts * self.part_lanes;
        let tables =
            places.iter().filter_map(|place| if let Across::Rows(table) = place.lanes { Some(table) } else { None });
        for row in tables.flat_map(|table| (0..lanes).map(move |lane| (table, lane))) {
            if self.known.rows.len() < MAX_HELD_ROWS {
                let address = self.row(row);
                self.known.rows.insert(row, address);
            }
        }
    }

    /// Where the next block's rows begin, if they follow this one's in memory as they mostly do, and the bytes that a
    /// pass reads. `limit` is the number of passes.
    pub(super) fn next_rows(&mut self, places: &[Place], limit: Reg) -> Option<(Reg, u32)> {
        let &Place { lanes: Across::Rows(table), elem: Some(elem), fixed, .. } = places.first()? else { return None };
        let lanes = self.parts * self.part_lanes;
        let (last, fixed) = (self.row((table, lanes - 1)), self.scalar(fixed));
        let end = self.simd.code.address_of(Mem::at(fixed).indexed(limit, 1));
        Some((self.simd.code.address_of(Mem::at(last).indexed(end, elem.size())), lanes * elem.size()))
    }

    /// The processor's own prefetcher is slow to find many short streams. A wrong address does no harm.
    pub(super) fn prefetch(&mut self, (next, bytes_per_pass): (Reg, u32), position: Reg) {
        let offset = self.simd.code.general(Imul, &[position.into(), Arg::Imm(bytes_per_pass.into())]);
        for line in (0..PASSES_AT_ONCE * bytes_per_pass).step_by(LINE_BYTES) {
            self.simd.code.effect(Prefetcht0, &[Mem::at(next).indexed(offset, 1).plus(line).into()]);
        }
    }

    fn row(&mut self, (table, lane): (usize, u32)) -> Reg {
        self.known.rows.get(&(table, lane)).copied().unwrap_or_else(|| self.get(self.tables[table].plus(8 * lane)))
    }

    /// For each lane of a part, where its element is if the place has moved by `moved`.
    fn row_elements(&mut self, place: Place, table: usize, part: u32, moved: Reg, further: u32) -> Vec<Mem> {
        let size = place.elem.map_or(8, Elem::size);
        let index = match self.graph.as_constant(place.fixed) {
            Some(0) => moved,
            _ => {
                let fixed = self.scalar(place.fixed);
                self.simd.code.address_of(Mem::at(fixed).indexed(moved, 1))
            }
        };
        let displacement = (place.displacement + further as i32) * size as i32;
        let lanes = part * self.part_lanes..(part + 1) * self.part_lanes;
        lanes.map(|lane| Mem::at(self.row((table, lane))).indexed(index, size).plus(displacement)).collect()
    }

    pub(super) fn read_rows(&mut self, node: Node, place: Place, table: usize, part: u32) -> Reg {
        let elem = place.elem.expect("lanes hold no references");
        let Some((position, pass)) = self.unrolled.as_ref().and_then(|unrolled| unrolled.position_of(place)) else {
            let moved = self.scalar(place.moving);
            let elements = self.row_elements(place, table, part, moved, 0);
            return self.gather(&elements, elem);
        };
        if let Some(&known) = self.unrolled.as_ref().and_then(|unrolled| unrolled.columns.get(&(node, part, pass))) {
            return known;
        }
        self.rules.insert(Rule::TransposedRows);
        let count = 128 / elem.ty().bits();
        let first = pass - pass % count;
        let elements = self.row_elements(place, table, part, position, first);
        let columns = self.transpose(&elements, elem, count);
        let known = (first..).zip(&columns).map(|(pass, &column)| ((node, part, pass), column));
        self.unrolled.as_mut().expect("it has a position").columns.extend(known);
        columns[(pass - first) as usize]
    }

    /// `count` elements of each row, as one register for each column.
    fn transpose(&mut self, rows: &[Mem], elem: Elem, count: u32) -> Vec<Reg> {
        let (low, high) = rows.split_at(count as usize);
        let mut halves = Vec::new();
        for (position, &row) in low.iter().enumerate() {
            let low = self.simd.load_elements(row, elem, count);
            halves.push(high.get(position).map_or(low, |&row| {
                let high = self.simd.load_elements(row, elem, count);
                self.simd.concatenate(low, high, 16)
            }));
        }
        if let [a, b, c, d] = halves[..] {
            let mixed = [(Vpunpckldq, a, b), (Vpunpckldq, c, d), (Vpunpckhdq, a, b), (Vpunpckhdq, c, d)];
            halves = mixed.map(|(mnemonic, x, y)| self.simd.op2(mnemonic, x, y)).into();
        }
        let pairs =
            halves.chunks(2).flat_map(|pair| [(Vpunpcklqdq, pair[0], pair[1]), (Vpunpckhqdq, pair[0], pair[1])]);
        pairs.map(|(mnemonic, x, y)| self.simd.op2(mnemonic, x, y)).collect()
    }

    fn gather(&mut self, elements: &[Mem], elem: Elem) -> Reg {
        let (low, high) = elements.split_at(elements.len() / 2);
        if low.is_empty() {
            return self.simd.load_elements(high[0], elem, 1);
        }
        let (half_bytes, low, high) =
            (low.len() as u32 * elem.ty().bits() / 8, self.gather(low, elem), self.gather(high, elem));
        match half_bytes {
            4 => self.simd.op2(Vpunpckldq, low, high),
            8 => self.simd.op2(Vpunpcklqdq, low, high),
            _ => self.simd.concatenate(low, high, half_bytes),
        }
    }
}
