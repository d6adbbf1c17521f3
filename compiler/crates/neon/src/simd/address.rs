//! An address has an offset or an index, and never both. The accesses of a block share the sum of a base and an index.

use hotstub_kernel::code::Arg;
use hotstub_kernel::{Base, Mem, Reg};

use super::Simd;
use crate::machine::access::ADDRESS;

impl Simd {
    /// For an access of `bytes`.
    pub(super) fn reachable(&mut self, mem: Mem, bytes: u32) -> Mem {
        let mem = self.based(mem);
        // A whole vector mostly has neighbours, which need the sum anyway.
        let fits = |(_, scale): (Reg, u32)| mem.displacement == 0 && bytes < 16 && (scale == 1 || scale == bytes);
        if mem.index.is_none_or(fits) { mem } else { self.without_index(mem) }
    }

    pub(super) fn address_in_register(&mut self, mem: Mem) -> Reg {
        let mem = self.based(mem);
        match self.without_index(mem) {
            Mem { base: Base::Reg(base), displacement: 0, .. } => base,
            mem => self.general(ADDRESS, &[mem.into()]),
        }
    }

    fn based(&mut self, mem: Mem) -> Mem {
        let mem = self.code.without_known_index(mem);
        if mem.base == Base::Pool {
            Mem { base: Base::Reg(self.general(opcode!([d] adr X(d), ->pool), &[])), ..mem }
        } else {
            mem
        }
    }

    fn without_index(&mut self, mem: Mem) -> Mem {
        let Some((index, scale)) = mem.index else { return mem };
        let base = self.address_in_register(Mem::new(mem.base, 0));
        let sources = [base.view(8).into(), index.view(8).into(), Arg::Imm(scale.ilog2().into())];
        Mem::at(self.general(opcode!([d, n, m, i] add X(d), X(n), X(m), LSL i.small()), &sources))
            .plus(mem.displacement)
    }
}
