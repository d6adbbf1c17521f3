//! Picks the instructions that overwrite an operand.

use hotstub_kernel::Reg;
use hotstub_kernel::code::Arg;
use rustc_hash::FxHashMap as HashMap;

use super::{Block, Inst, Opcode, Role};

pub fn combine(block: &mut Block, uses: &[u32]) {
    let insts = &mut block.insts;
    let definitions = insts.iter().enumerate().filter_map(|(position, inst)| Some((inst.defined()?.id, position)));
    let (definitions, mut joined) = (HashMap::from_iter(definitions), vec![false; insts.len()]);
    let only_used = |reg: Reg| definitions.get(&reg.id).copied().filter(|_| uses[reg.id as usize] == 1);
    let dies = |reg: Reg| only_used(reg).is_some() || uses[reg.id as usize] == 1 && block.parameters.contains(&reg);
    for position in 0..insts.len() {
        match (insts[position].mnemonic.role, &insts[position].args[..]) {
            // Exact, since both wrap around at the same width.
            (Role::Add(bits), &[Arg::Def(def), Arg::Use(x), Arg::Use(y)]) => {
                let twin = [(x, y), (y, x)].into_iter().find_map(|(from, term)| {
                    let term = only_used(term)?;
                    let Role::Term(own_bits, write) = insts[term].mnemonic.role else { return None };
                    let args = [&[Arg::Update { def, from }], &insts[term].args[1..]].concat();
                    let twin = Opcode { write, role: Role::Other, ..insts[term].mnemonic };
                    (own_bits == bits).then(|| (term, Inst::new(twin, &args)))
                });
                if let Some((term, twin)) = twin {
                    (joined[term], insts[position]) = (true, twin);
                }
            }
            (Role::Select, &[Arg::Update { def, from: mask }, Arg::Use(x), Arg::Use(y)]) if !dies(mask) => {
                let forms = [(arranged!(bit B16 B16 B16), y, x), (arranged!(bif B16 B16 B16), x, y)];
                if let Some((opcode, from, other)) = forms.into_iter().find(|form| dies(form.1)) {
                    insts[position] = Inst::new(opcode, &[Arg::Update { def, from }, other.into(), mask.into()]);
                }
            }
            _ => {}
        }
    }
    let mut joined = joined.into_iter();
    insts.retain(|_| joined.next() == Some(false));
}
