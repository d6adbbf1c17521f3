//! Which methods of a class may call themselves, as far as the class alone shows.

use std::collections::HashMap;

use hotstub_classfile::layout::ClassLayout;
use hotstub_classfile::{Instruction, InvokeKind, instructions};

/// For each method, those that it may call. A virtual call may reach any method of its name and descriptor.
pub(crate) struct CallGraph(Vec<Vec<usize>>);

impl CallGraph {
    pub fn of(class: &ClassLayout<'_>) -> Self {
        let (pool, methods) = (&class.pool, class.methods.iter());
        let signatures =
            methods.clone().map(|method| [method.name, method.descriptor].map(|it| pool.raw_utf8(it).ok()));
        let positions: HashMap<_, _> = signatures.zip(0..).collect();
        let callee = |(_, instruction)| {
            let Instruction::Invoke { kind, index } = instruction else { return None };
            let [holder, name, descriptor] = pool.raw_member(index).ok()?;
            let is_own = || pool.class_name(class.this_class).is_ok_and(|own| own.as_bytes() == holder);
            let may_be_own = !matches!(kind, InvokeKind::Static | InvokeKind::Special) || is_own();
            positions.get(&[Some(name), Some(descriptor)]).copied().filter(|_| may_be_own)
        };
        let code = methods.map(|method| class.code(method).ok().flatten().map_or(&[][..], |code| code.bytes));
        Self(code.map(|bytes| instructions(bytes).map_while(Result::ok).filter_map(callee).collect()).collect())
    }

    pub fn is_recursive(&self, method: usize) -> bool {
        let (mut seen, mut pending) = (vec![false; self.0.len()], self.0[method].clone());
        while let Some(callee) = pending.pop() {
            if !std::mem::replace(&mut seen[callee], true) {
                pending.extend(&self.0[callee]);
            }
        }
        seen[method]
    }
}
