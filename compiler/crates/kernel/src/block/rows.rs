//! A row for each lane. Gathers are slower than scalar code, so 16 bytes of each row are read at once, and transposed.

use hotstub_ir::{BinaryOp, Elem, Rule};
use hotstub_lanes::{Lane, Stream};

use crate::regions::PASSES_AT_ONCE;
use crate::stages::ROWS;
use crate::writer::{BLOCK, Writer};
use crate::{Mem, Reg};

const LINE_BYTES: usize = 64;
/// A trip with so many may not stay in the cache.
const MANY_ROWS: u32 = 64;

impl Writer<'_> {
    /// Where the next block's rows begin, if they follow this one's in memory as they mostly do, and the bytes that a
    /// pass reads. `limit` is the number of passes.
    pub fn next_rows(&mut self, (export, stream): (usize, Stream), limit: Reg) -> Option<(Reg, u32)> {
        self.program.typical_count.filter(|&count| count >= MANY_ROWS)?;
        let (last, size) = (self.row(export, self.block.lanes - 1), stream.elem.size());
        Some((self.machine.address_of(Mem::at(last).indexed(limit, size)), self.block.lanes * size))
    }

    /// The processor's own prefetcher is slow to find many short streams. A wrong address does no harm.
    pub fn prefetch(&mut self, (next, bytes_per_pass): (Reg, u32), position: Reg) {
        let offset = self.machine.scalar_with(BinaryOp::Mul, position, bytes_per_pass);
        for line in (0..PASSES_AT_ONCE * bytes_per_pass).step_by(LINE_BYTES) {
            self.machine.prefetch(Mem::at(next).indexed(offset, 1).plus(line));
        }
    }

    /// The first few stay in registers. With more, a loop's own values would have none.
    fn row(&mut self, export: usize, lane: u32) -> Reg {
        let place = self.exports[export].plus(8 * lane);
        let held = self.in_scope(BLOCK, |it| {
            let has_room = it.emitted.rows.len() < ROWS as usize;
            let row = it
                .emitted
                .rows
                .get(&(export, lane))
                .copied()
                .or_else(|| has_room.then(|| it.machine.load_scalar(place, 8, false)))?;
            Some(*it.emitted.rows.entry((export, lane)).or_insert(row))
        });
        held.unwrap_or_else(|| self.machine.load_scalar(place, 8, false))
    }

    /// For each lane of a part, where its element is.
    fn row_elements(&mut self, lanes: std::ops::Range<u32>, export: usize, stream: Stream) -> Vec<Mem> {
        let shared = (self.program.graph.as_constant(stream.base) != Some(0)).then(|| {
            let address = self.address(stream);
            self.machine.address_of(address)
        });
        let elements = lanes.map(|lane| match (Mem::at(self.row(export, lane)), shared) {
            (row, Some(shared)) => row.indexed(shared, 1),
            (row, None) => self.moved(row.plus(stream.displacement), stream),
        });
        elements.collect()
    }

    pub fn read_rows(&mut self, value: Lane, export: usize, stream: Stream, part: u32) -> Reg {
        let (shape, elem) = (self.shape_of(value), stream.elem);
        let (lanes, count) = (part * shape.count..(part + 1) * shape.count, 128 / shape.bits);
        let turn = self
            .turn
            .filter(|it| it.position == stream.index && stream.scale == elem.size() as i32 && shape.count >= count);
        let Some(pass) = turn.map(|turn| turn.pass) else {
            let elements = self.row_elements(lanes, export, stream);
            let elements =
                Vec::from_iter(elements.into_iter().map(|element| self.machine.load_elements(element, elem, 1)));
            return self.machine.join(&elements, shape.bits);
        };
        if let Some(&known) = self.emitted.columns.get(&(value, part, pass)) {
            return known;
        }
        self.findings.rules.insert(Rule::TransposedRows);
        let displacement = stream.displacement - (pass % count * elem.size()) as i32;
        let elements = self.row_elements(lanes, export, Stream { displacement, ..stream });
        let columns = self.transpose(&elements, elem, count);
        self.emitted
            .columns
            .extend((pass - pass % count..).zip(&columns).map(|(pass, &column)| ((value, part, pass), column)));
        columns[(pass % count) as usize]
    }

    /// `count` elements of each row, as one register for each column.
    pub fn transpose(&mut self, rows: &[Mem], elem: Elem, count: u32) -> Vec<Reg> {
        let (machine, (low, high)) = (&mut *self.machine, rows.split_at(count as usize));
        let halves = Vec::from_iter(low.iter().enumerate().map(|(position, &row)| {
            let low = machine.load_elements(row, elem, count);
            high.get(position).map_or(low, |&row| {
                let high = machine.load_elements(row, elem, count);
                machine.concatenate(low, high, 16)
            })
        }));
        self.transposed_halves(halves)
    }

    /// Two or four registers, as a square of elements in each 16 bytes. It undoes itself.
    pub fn transposed_halves(&mut self, mut halves: Vec<Reg>) -> Vec<Reg> {
        let machine = &mut *self.machine;
        if let [a, b, c, d] = halves[..] {
            halves = [(false, a, b), (false, c, d), (true, a, b), (true, c, d)]
                .map(|(is_high, x, y)| machine.interleave(32, is_high, x, y))
                .into();
        }
        let pairs = halves.chunks(2).flat_map(|pair| [(false, pair[0], pair[1]), (true, pair[0], pair[1])]);
        pairs.map(|(is_high, x, y)| machine.interleave(64, is_high, x, y)).collect()
    }
}
