//! Small tables, which each call reads into registers and indexes by shuffles.
//!
//! Exact because the plan exits at an index outside the entries, and lets no store of the call reach them. Any other
//! index fits 8 bits. Nothing past the entries is read: a table that does not fill its registers is copied first.

use hotstub_ir::{BinaryOp, Elem, Node, Op, Rule, Stamp};
use hotstub_vectorize::{Load, VectorPlan};
use iced_x86::Mnemonic;

use super::{Block, Lanes};
use crate::Isa;
use crate::machine::{Mem, Reg};
use crate::simd::Mask;

/// Past this a gather is no slower than the shuffles and blends.
pub fn fits_registers(elem: Elem, entries: u32, isa: Isa) -> bool {
    let bytes = entries.next_power_of_two() * elem.size();
    match isa {
        Isa::Avx2 => elem.size() < 8 && bytes <= 256,
        Isa::Avx512 => bytes <= 1024,
    }
}

/// The table's load, if the node compares one of its entries with an invariant and the table is large enough that
/// one bit for each entry is cheaper to index. The entry must be all that varies under the comparison.
pub fn tested_table(plan: &VectorPlan, node: Node, isa: Isa) -> Option<Node> {
    let graph = plan.graph();
    let mut inner = Some(node).filter(|&node| matches!(graph.op(node), Op::Compare(..)))?;
    while let op @ (Op::Unary(..) | Op::Binary(..) | Op::Compare(..)) = graph.op(inner) {
        let mut varying = op.operands().filter(|&operand| graph.varies(operand));
        inner = varying.next().filter(|_| varying.next().is_none())?;
    }
    let (Op::Load(address), &Load::Table { entries, .. }) = (graph.op(inner), plan.loads.get(&inner)?) else {
        return None;
    };
    (entries * address.elem.size() > if isa == Isa::Avx512 { 128 } else { 32 } && entries > 16).then_some(inner)
}

impl Lanes<'_> {
    /// Emits, at the start of the kernel, code for a block whose lanes are the table's entries.
    fn over_entries(&mut self, key: (Node, u32), load: Node, emit: impl FnOnce(&mut Self) -> Vec<Reg>) -> Vec<Reg> {
        let (Op::Load(address), Load::Table { pointer, entries }) = (self.graph.op(load), self.plan.loads[&load])
        else {
            unreachable!("only a table has entries")
        };
        self.tables.get(&key).cloned().unwrap_or_else(|| {
            let pieces = self.in_setup(|lanes| {
                let table = Some((load, lanes.padded(Mem::at(lanes.pointers[pointer]), entries, address.elem)));
                let block =
                    Block { table, ..Block::new(entries.next_power_of_two(), lanes.block.iteration, Vec::new()) };
                let outer = std::mem::replace(&mut lanes.block, block);
                let parts = emit(lanes);
                lanes.block = outer;
                lanes.simd.table_pieces(key.1, &parts)
            });
            self.tables.insert(key, pieces.clone());
            pieces
        })
    }

    /// The entries in a place from which a power of two of them may be read.
    fn padded(&mut self, table: Mem, entries: u32, elem: Elem) -> Mem {
        if entries.is_power_of_two() {
            return table;
        }
        let bytes = entries * elem.size();
        let (copy, piece) =
            (self.simd.code.scratch(bytes.next_power_of_two()), self.simd.vector_bytes().min(1 << bytes.ilog2()));
        for start in (0..bytes).step_by(piece as usize).map(|start| start.min(bytes - piece)) {
            let loaded = self.simd.load(table.plus(start), piece);
            self.simd.store(copy.plus(start), loaded, piece);
        }
        copy
    }

    pub(super) fn look_up(&mut self, load: Node, index: Node, bits: u32, part: u32) -> Reg {
        if bits == 16 && !self.simd.is_wide() {
            return self.look_up_by_bytes(load, index, part);
        }
        self.rules.insert(Rule::TableInRegisters);
        let pieces = self.over_entries((load, bits), load, |lanes| lanes.all_parts(load, bits));
        let index = self.value(index, bits, part);
        self.simd.look_up(bits, &pieces, index)
    }

    /// AVX2 shuffles only bytes, so it finds the low and the high bytes of two parts' entries apart, and joins them.
    fn look_up_by_bytes(&mut self, load: Node, index: Node, part: u32) -> Reg {
        self.rules.insert(Rule::TableByBytes);
        let low_bytes = self.over_entries((load, 8), load, |lanes| lanes.all_parts(load, 8));
        let high_bytes = self.over_entries((load, 16), load, |lanes| {
            let shape = lanes.shape(8);
            let parts = lanes.parts(8).map(|part| {
                let (low, high) = lanes.halves(shape, part, |lanes, part| {
                    let entries = lanes.value(load, 16, part);
                    lanes.simd.shift(BinaryOp::Ushr, 16, entries, 8)
                });
                lanes.simd.truncate(low, high, 16, Stamp::unsigned(8))
            });
            parts.collect()
        });
        // Unpacking works within halves of a register; this order of quarters makes up for that.
        let index = self.value(index, 8, part / 2);
        let index = self.simd.op_immediate(Mnemonic::Vpermq, index.view(32), 0b11_01_10_00);
        let [low, high] = [low_bytes, high_bytes].map(|pieces| self.simd.look_up(8, &pieces, index));
        let parts = [Mnemonic::Vpunpcklbw, Mnemonic::Vpunpckhbw].map(|mnemonic| self.simd.op2(mnemonic, low, high));
        if self.block.lanes >= 32 {
            self.block.emitted.values.insert((load, 16, part ^ 1), parts[(part as usize ^ 1) % 2]);
        }
        parts[part as usize % 2]
    }

    /// A mask over lanes of 8 bits.
    pub(super) fn test_table(&mut self, test: Node, load: Node, part: u32) -> Mask {
        self.rules.insert(Rule::TableOfBits);
        let pieces = self.over_entries((test, 8), load, |lanes| {
            let (outcomes, shape) = (lanes.simd.code.scratch(32), lanes.shape(8));
            for part in lanes.parts(8) {
                let mask = lanes.mask(test, 8, part);
                let bits = lanes.simd.mask_bits(mask, shape).view(shape.count / 8);
                lanes.simd.code.effect(Mnemonic::Mov, &[outcomes.plus(part * shape.count / 8).into(), bits.into()]);
            }
            vec![lanes.simd.load(outcomes, (lanes.block.lanes / 8).max(16))]
        });
        let Op::Load(address) = self.graph.op(load) else { unreachable!("a table is loaded from") };
        let index = self.value(address.index, 8, part);
        let (byte_number, bit_number) = (self.simd.shift(BinaryOp::Ushr, 8, index, 3), self.simd.and_with(8, index, 7));
        let byte = self.simd.look_up(8, &pieces, byte_number);
        let bits = self.simd.splat(64, i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]), index.bytes);
        let bit = self.simd.op2(Mnemonic::Vpshufb, bits, bit_number);
        self.simd.test_bits(8, byte, bit)
    }
}
