//! Loads and stores. A store writes exactly the bytes that it is asked to, since another thread may own the rest.

use super::{BytePick, Mask, Mem, Reg, Shape, Shuffles};

pub trait Memory: Shuffles {
    /// A power of two of bytes.
    fn load(&mut self, from: Mem, bytes: u32) -> Reg;
    /// One element in all lanes of a whole register.
    fn load_everywhere(&mut self, from: Mem, bits: u32) -> Reg;
    /// Whether it has [`Memory::store_under`] and [`Memory::gather`] for lanes of this width, and they are to be used.
    fn masks_memory(&self, bits: u32) -> bool;
    /// Lane 0 of each value, then lane 1 of each, and so on.
    fn store_interleaved(&mut self, to: Mem, values: &[Reg], shape: Shape);
    /// Moves the selected lanes, of a whole number of `int`s unless it has predicates, to the front.
    fn compress(&mut self, x: Reg, mask: Mask, shape: Shape) -> Reg;
    /// Gives the selected lanes, of 32 or 64 bits, the first ones of `packed`.
    fn expand(&mut self, packed: Reg, mask: Mask, shape: Shape) -> Reg;
    /// The low `bytes` of `x`, which are a power of two.
    fn store_piece(&mut self, to: Mem, x: Reg, bytes: u32);

    /// The low `bytes` of `x`, which may be any number.
    fn store(&mut self, to: Mem, x: Reg, bytes: u32) {
        let mut done = 0;
        while done < bytes {
            let size = 1 << (bytes - done).ilog2();
            let piece = self.extract(x, Shape { bits: 8, count: size }, done);
            self.store_piece(to.plus(done), piece, size);
            done += size;
        }
    }

    /// Lanes that lie `stride` bytes apart. It may read up to 15 bytes past the last.
    fn load_strided(&mut self, from: Mem, stride: u32, shape: Shape) -> Reg {
        let (size, reach) = (shape.bits / 8, self.permute_reach());
        let count = shape.count.min(reach / size);
        let window = ((count - 1) * stride + size).next_multiple_of(16);
        let piece_bytes = reach.min(1 << window.ilog2());
        let starts: Vec<u32> =
            (0..window.div_ceil(piece_bytes)).map(|piece| (piece * piece_bytes).min(window - piece_bytes)).collect();
        let pieces: Vec<Reg> = (starts.iter())
            .map(|&start| {
                let low = self.load(from.plus(start), piece_bytes);
                if count == shape.count {
                    return low;
                }
                let high = self.load(from.plus(start + count * stride), piece_bytes);
                self.concatenate(low, high, piece_bytes)
            })
            .collect();
        let pick = |byte: u32| {
            let source = byte / size * stride + byte % size;
            let piece = (source / piece_bytes) as usize;
            Some((piece, source - starts[piece]))
        };
        let picks: Vec<BytePick> = (0..count * size).map(pick).collect();
        self.permute_bytes(&pieces, &picks).view(shape.register_bytes())
    }

    /// Does what [`Memory::store_interleaved`] does, for any number of values.
    fn store_permuted(&mut self, to: Mem, values: &[Reg], shape: Shape) {
        let (size, ways, reach) = (shape.bits / 8, values.len() as u32, self.permute_reach());
        let total = shape.used_bytes().min(reach) * ways;
        for start in (0..total).step_by(reach as usize) {
            let bytes = reach.min(total - start);
            let pick = |byte: u32| Some(((byte / size % ways) as usize, byte / size / ways * size + byte % size));
            let mixed = self.permute_bytes(values, &(start..start + bytes).map(pick).collect::<Vec<_>>());
            self.store(to.plus(start), mixed, bytes);
            if shape.used_bytes() > reach {
                let upper = self.extract(mixed, Shape { bits: 8, count: reach }, reach);
                self.store(to.plus(total + start), upper, bytes);
            }
        }
    }

    fn loads_triples(&self) -> bool {
        false
    }

    /// Three whole registers, whose lanes lie in memory in turns.
    fn load_triples(&mut self, _: Mem, _bits: u32) -> [Reg; 3] {
        unreachable!("the target has no such load")
    }

    /// Only with predicates. The lanes outside the mask are zero, and do not fault.
    fn load_under(&mut self, _: Mem, _: Shape, _mask: Reg) -> Reg {
        unreachable!("the target does not mask memory")
    }

    /// The mask is an [exact one](super::Masks::exact_mask).
    fn store_under(&mut self, _: Mem, _: Reg, _bits: u32, _mask: Reg) {
        unreachable!("the target does not mask memory")
    }

    /// The exact mask of the first `count` lanes, for [`Memory::store_under`].
    fn first_lanes(&mut self, _count: Reg, _bits: u32) -> Reg {
        unreachable!("the target does not mask memory")
    }

    /// Lanes of 32 or 64 bits, from an address whose index is a vector of `int`s.
    fn gather(&mut self, _: Mem, _: Shape) -> Reg {
        unreachable!("the target does not mask memory")
    }
}
