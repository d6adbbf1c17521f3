//! Folds loads into their only users.

use iced_x86::Mnemonic;

use super::{Arg, Block, Class, forms, writes_memory};

pub fn fold_loads(block: &mut Block, uses: &[u32]) {
    for position in (0..block.insts.len()).rev() {
        let load = &block.insts[position];
        let &[Arg::Def(loaded), Arg::Mem(mem)] = &load.args[..] else { continue };
        let bytes = match load.mnemonic {
            _ if loaded.class != Class::Vector || load.mask.is_some() || uses[loaded.id as usize] != 1 => continue,
            Mnemonic::Vmovd => 4,
            Mnemonic::Vmovq => 8,
            Mnemonic::Vmovups => loaded.bytes,
            _ => continue,
        };
        let later = &mut block.insts[position + 1..];
        let Some(user) =
            later.iter_mut().find(|inst| writes_memory(inst) || inst.used().any(|reg| reg.id == loaded.id))
        else {
            continue;
        };
        let Some(operand) = user.args.iter().position(|arg| matches!(arg, Arg::Use(reg) if reg.id == loaded.id)) else {
            continue;
        };
        let mut folded = user.clone();
        folded.args[operand] = Arg::Mem(mem);
        // The same mnemonic with memory in its place may be a store, or may read another amount.
        let is_plain_source =
            operand > 0 && user.defined().is_some() && user.args.iter().all(|arg| !matches!(arg, Arg::Mem(_)));
        let form = forms::find(&folded, false).filter(|&code| forms::find(user, false) == Some(code));
        if is_plain_source && form.is_some_and(|code| code.op_code().memory_size().size() <= bytes as usize) {
            *user = folded;
            block.insts.remove(position);
        }
    }
}
