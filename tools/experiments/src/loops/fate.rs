//! Tells which of the loops in compiled code came from one Java method, and whether they work on vectors.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;

use hotstub_report::experiment::{CompiledLoops, Fate};
use iced_x86::{Formatter, Instruction, IntelFormatter, OpKind, Register};

use super::graph::MachineLoop;
use crate::log::{Code, Scope};

/// The bytecodes that C2 may expand to a loop of its own: intrinsics, zeroing, locking and subtype checks.
const EXPANDING: [&str; 7] = ["invoke", "new", "anewarray", "monitor", "checkcast", "instanceof", "aastore"];

pub struct Attribution<'a> {
    pub code: &'a Code,
    /// `Class.method` of the compiled method, and of all that are known to have loops.
    pub root: &'a str,
    pub looping: &'a HashSet<String>,
}

impl Attribution<'_> {
    pub fn fate(&self, method: &str, loops: &[MachineLoop]) -> CompiledLoops {
        let owned = loops.iter().filter(|found| !self.is_one_bytecode(found)).map(|found| (found, self.owner(found)));
        let owned: Vec<_> = owned.filter(|(_, (owner, _))| *owner == method).collect();
        let vector_bits = owned.iter().filter_map(|(found, _)| self.vector_bits(found)).max();
        CompiledLoops {
            fate: match vector_bits {
                Some(_) => Fate::Vectorised,
                None if owned.is_empty() => Fate::Removed,
                None => Fate::Kept,
            },
            machine_loops: owned.len(),
            lines: Vec::from_iter(owned.iter().filter_map(|(_, (_, line))| *line).collect::<BTreeSet<_>>()),
            vector_bits,
            assembly: (!owned.is_empty()).then(|| self.assembly(owned.iter().map(|(found, _)| *found))),
            ..CompiledLoops::default()
        }
    }

    fn scope(&self, instruction: &Instruction) -> Option<&Scope> {
        self.code.scope(instruction.next_ip())
    }

    /// Whether the loop is a detail of how one bytecode is done, and so no loop of the program's.
    fn is_one_bytecode(&self, found: &MachineLoop) -> bool {
        let mut scopes = found.instructions.iter().map(|instruction| self.scope(instruction));
        let Some(first) = scopes.next().flatten() else { return false };
        !first.is_safepoint
            && EXPANDING.iter().any(|prefix| first.bytecode.starts_with(prefix))
            && scopes.all(|scope| scope.is_some_and(|scope| scope.frames == first.frames))
    }

    /// The method and line of the loop, by the best evidence that there is. Only a safepoint's scope is exact; the
    /// others are hints, and an instruction without one is given that of its successor.
    fn owner(&self, found: &MachineLoop) -> (&str, Option<u32>) {
        let inside = || found.instructions.iter().flat_map(|instruction| self.code.scopes_at(instruction));
        let is_branch = |scope: &&Scope| scope.bytecode.starts_with("goto") || scope.bytecode.starts_with("if");
        self.outermost(inside().filter(is_branch).filter(|scope| scope.is_safepoint))
            .or_else(|| self.outermost(inside().filter(is_branch)))
            .or_else(|| self.outermost(inside()))
            .or_else(|| self.outermost(found.instructions.iter().filter_map(|instruction| self.scope(instruction))))
            .unwrap_or((self.root, None))
    }

    /// Each scope stands for the innermost method around it that has loops. A loop also holds the rest of the
    /// callees that are inlined in it, so the outermost of those methods is the one, and then the commonest.
    fn outermost<'s>(&self, scopes: impl Iterator<Item = &'s Scope>) -> Option<(&'s str, Option<u32>)> {
        let mut claims = BTreeMap::<_, Vec<_>>::new();
        for Scope { frames, .. } in scopes {
            if let Some(index) = frames.iter().position(|(method, _)| self.looping.contains(method)) {
                let (method, line) = &frames[index];
                claims.entry((frames.len() - index, method.as_str())).or_default().push(*line);
            }
        }
        let ((_, method), lines) =
            claims.into_iter().min_by_key(|((depth, _), lines)| (*depth, Reverse(lines.len())))?;
        Some((method, lines.into_iter().flatten().min()))
    }

    fn vector_bits(&self, found: &MachineLoop) -> Option<u32> {
        // Scalar loops zero new objects and copy short arrays with vector instructions too.
        let is_incidental = |scope: &Scope| {
            scope.bytecode.contains("new") || scope.frames.first().is_some_and(|(method, _)| is_jdk_helper(method))
        };
        let own = found.instructions.iter().filter(|instruction| !self.scope(instruction).is_some_and(is_incidental));
        own.filter_map(vector_work_bits).max().filter(|_| found.is_innermost)
    }

    fn assembly<'l>(&self, loops: impl Iterator<Item = &'l MachineLoop>) -> String {
        let mut formatter = IntelFormatter::new();
        formatter.options_mut().set_space_after_operand_separator(true);
        formatter.options_mut().set_branch_leading_zeros(false);
        let mut text = String::new();
        for (number, found) in (1..).zip(loops) {
            let _ = writeln!(text, "loop {number}:");
            for mut instruction in found.instructions.iter().copied() {
                if instruction.op0_kind() == OpKind::NearBranch64 {
                    instruction.set_near_branch64(instruction.near_branch64().wrapping_sub(self.code.start));
                }
                let _ = write!(text, "{:6X}h  ", instruction.ip().wrapping_sub(self.code.start));
                formatter.format(&instruction, &mut text);
                text.push('\n');
            }
        }
        text
    }
}

fn is_jdk_helper(method: &str) -> bool {
    ["java.lang.String", "java.lang.AbstractStringBuilder", "jdk.internal.util.ArraysSupport"]
        .iter()
        .any(|prefix| method.starts_with(prefix))
}

/// The width of an instruction that works through an array in vectors. Scalar floating point lives in the 128-bit
/// registers too, and the wide ones also serve to zero and copy objects, which takes only moves with no index.
fn vector_work_bits(instruction: &Instruction) -> Option<u32> {
    let registers = (0..instruction.op_count()).filter(|&index| instruction.op_kind(index) == OpKind::Register);
    let registers: Vec<_> = registers.map(|index| instruction.op_register(index)).collect();
    let bytes = registers.iter().filter(|register| register.is_vector_register()).map(|it| it.size()).max()?;
    let is_indexed_access = instruction.memory_index() != Register::None && instruction.memory_size().size() >= 16;
    let mnemonic = format!("{:?}", instruction.mnemonic());
    let is_zeroing = mnemonic.contains("xor") && matches!(registers[..], [_, a, b] if a == b);
    let is_arithmetic = bytes > 16 && !mnemonic.starts_with("Vmov") && !is_zeroing;
    (is_indexed_access || is_arithmetic).then_some(8 * bytes as u32)
}
