//! Loads and stores. NEON has none under a mask.

use hotstub_kernel::code::Arg;
use hotstub_kernel::*;

use super::{Simd, VECTOR_BYTES};
use crate::machine::access;

/// A structure is in neighbouring registers, which the allocator cannot choose.
const FIRST_OF_A_STRUCTURE: usize = 28;

macro_rules! structure {
    ($bits:expr, $name:ident $count:literal) => {
        by_width($bits, [
            opcode!([n] $name {v28.B16 * $count}, [XSP(n)]),
            opcode!([n] $name {v28.H8 * $count}, [XSP(n)]),
            opcode!([n] $name {v28.S4 * $count}, [XSP(n)]),
            opcode!([n] $name {v28.D2 * $count}, [XSP(n)]),
        ])
        .taking($count as f64)
    };
}

impl Memory for Simd {
    fn load(&mut self, from: Mem, bytes: u32) -> Reg {
        let from = self.reachable(from, bytes);
        self.code.define(access::load_vector(bytes), Class::Vector, VECTOR_BYTES, &[from.into()])
    }

    fn load_everywhere(&mut self, from: Mem, bits: u32) -> Reg {
        let forms = [
            opcode!([d, n] ld1r {V(d).B16 * 1}, [XSP(n)]),
            opcode!([d, n] ld1r {V(d).H8 * 1}, [XSP(n)]),
            opcode!([d, n] ld1r {V(d).S4 * 1}, [XSP(n)]),
            opcode!([d, n] ld1r {V(d).D2 * 1}, [XSP(n)]),
        ];
        let from = self.address_of(from);
        self.code.define(by_width(bits, forms), Class::Vector, VECTOR_BYTES, &[from.into()])
    }

    fn masks_memory(&self, _: u32) -> bool {
        false
    }

    fn store_piece(&mut self, to: Mem, x: Reg, bytes: u32) {
        let to = self.reachable(to, bytes);
        self.code.effect(access::store_vector(bytes), &[x.into(), to.into()]);
    }

    fn loads_triples(&self) -> bool {
        true
    }

    fn load_triples(&mut self, from: Mem, bits: u32) -> [Reg; 3] {
        let (from, members) =
            (self.address_of(from), [(); 3].map(|()| self.code.register(Class::Vector, VECTOR_BYTES)));
        let results = members.into_iter().zip(FIRST_OF_A_STRUCTURE..).map(|(reg, number)| Arg::FixedDef(reg, number));
        self.code.effect(structure!(bits, ld3 3), &Vec::from_iter(results.chain([from.into()])));
        members
    }

    fn store_interleaved(&mut self, to: Mem, values: &[Reg], shape: Shape) {
        let opcode = match (values, shape.is_full()) {
            // It needs no neighbouring registers.
            (&[x, y], true) => {
                for (is_high, offset) in [(false, 0), (true, VECTOR_BYTES)] {
                    let mixed = self.interleave(shape.bits, is_high, x, y);
                    self.store(to.plus(offset), mixed, VECTOR_BYTES);
                }
                return;
            }
            ([_, _, _], true) => structure!(shape.bits, st3 3),
            ([_, _, _, _], true) => structure!(shape.bits, st4 4),
            _ => return self.store_permuted(to, values, shape),
        };
        let sources = values.iter().zip(FIRST_OF_A_STRUCTURE..).map(|(&reg, number)| Arg::FixedUse(reg, number));
        let to = self.address_of(to);
        self.code.effect(opcode, &Vec::from_iter(sources.chain([to.into()])));
    }

    fn compress(&mut self, x: Reg, mask: Mask, shape: Shape) -> Reg {
        let nth_selected =
            |selected: u32, lane| (0..shape.count).filter(|it| selected >> it & 1 == 1).nth(lane as usize);
        self.moved_by_mask(x, mask, shape, |selected, lane| nth_selected(selected, lane).unwrap_or(0))
    }

    fn expand(&mut self, packed: Reg, mask: Mask, shape: Shape) -> Reg {
        self.moved_by_mask(packed, mask, shape, |selected, lane| (selected % (1 << lane)).count_ones())
    }
}

impl Simd {
    /// `source` takes the mask's bits and a lane, and says which lane that gets.
    fn moved_by_mask(&mut self, x: Reg, mask: Mask, shape: Shape, source: impl Fn(u32, u32) -> u32) -> Reg {
        let (size, source) = (shape.bits / 8, &source);
        let row =
            |selected| (0..VECTOR_BYTES).map(move |byte| (source(selected, byte / size) * size + byte % size) as u8);
        let (table, selected) =
            (self.pooled(&Vec::from_iter((0..1 << shape.count).flat_map(row))), self.mask_bits(mask, shape));
        let control = self.load(table.indexed(selected, VECTOR_BYTES), VECTOR_BYTES);
        self.shuffle_bytes(x, control)
    }
}
