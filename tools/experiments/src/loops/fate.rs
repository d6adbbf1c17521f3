//! Tells which of the loops in compiled code came from one Java method, and whether they work on vectors.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;

use hotstub_report::experiment::{CompiledLoops, Fate, SourceLoop};
use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, OpKind, Register};

use super::graph::MachineLoop;
use super::source::Source;
use crate::log::{Code, Frame, Scope};

/// The bytecodes that C2 may expand to a loop of its own: intrinsics, zeroing, locking and subtype checks.
const EXPANDING: [&str; 7] = ["invoke", "new", "anewarray", "monitor", "checkcast", "instanceof", "aastore"];

pub struct Attribution<'a> {
    pub code: &'a Code,
    /// `Class.method` of the compiled method, and of all that are known to have loops.
    pub root: &'a str,
    pub looping: &'a HashSet<String>,
}

impl Attribution<'_> {
    /// `source` is `None` if the method's class file was not found.
    pub fn fate(&self, method: &str, source: Option<&Source>, loops: &[MachineLoop]) -> CompiledLoops {
        let real = Vec::from_iter(loops.iter().filter(|found| !self.is_one_bytecode(found)));
        let owned = real.iter().map(|&found| (found, self.owner(found))).filter(|(_, (owner, _))| *owner == method);
        let owned = Vec::from_iter(owned.map(|(found, (_, frames))| (found, frames)));
        let vector_bits = owned.iter().filter_map(|(found, _)| self.vector_bits(found)).max();
        let source_loops = source.map_or(Vec::new(), |source| self.source_loops(method, source, &owned, &real));
        let fate = source_loops.iter().map(|it| it.fate).chain(surviving(owned.len(), vector_bits)).max();
        let lines: BTreeSet<_> = match source {
            Some(_) => source_loops.iter().filter(|it| it.machine_loops > 0).filter_map(|it| it.line).collect(),
            None => owned.iter().filter_map(|(_, frames)| frames.iter().filter_map(|it| it.line).min()).collect(),
        };
        let may_remain = || self.calls_routine() || self.is_touched(method, &real, |_| true);
        CompiledLoops {
            fate: fate.unwrap_or_else(|| if may_remain() { Fate::CannotTell } else { Fate::Removed }),
            machine_loops: owned.len(),
            lines: Vec::from_iter(lines),
            vector_bits,
            source_loops,
            assembly: (!owned.is_empty()).then(|| self.assembly(owned.iter().map(|(found, _)| *found))),
            ..CompiledLoops::default()
        }
    }

    fn source_loops(
        &self,
        method: &str,
        source: &Source,
        owned: &[(&MachineLoop, Vec<&Frame>)],
        all: &[&MachineLoop],
    ) -> Vec<SourceLoop> {
        let header_of = |frames: &[&Frame]| source.loop_of(&Vec::from_iter(frames.iter().filter_map(|it| it.bci)));
        let traced = Vec::from_iter(owned.iter().map(|(found, frames)| (*found, header_of(frames))));
        let answer = |header| {
            let own = Vec::from_iter(traced.iter().filter(|(_, of)| *of == Some(header)).map(|(found, _)| *found));
            let vector_bits = own.iter().filter_map(|found| self.vector_bits(found)).max();
            let may_remain = || {
                traced.iter().any(|(_, of)| of.is_none())
                    || self.is_touched(method, all, |bci| source.contains(header, bci))
            };
            let fate = surviving(own.len(), vector_bits).unwrap_or_else(|| {
                match source.fate_without_a_loop(header, self.calls_routine()) {
                    Fate::Removed | Fate::Replaced if may_remain() => Fate::CannotTell,
                    fate => fate,
                }
            });
            SourceLoop { bci: header, line: source.code.line_at(header), fate, machine_loops: own.len(), vector_bits }
        };
        source.tree.headers().map(answer).collect()
    }

    /// Whether an instruction in one of the loops came from such a place in the method.
    fn is_touched(&self, method: &str, loops: &[&MachineLoop], is_inside: impl Fn(u32) -> bool) -> bool {
        let scopes = loops.iter().flat_map(|found| &found.instructions).flat_map(|it| self.code.scopes_at(it));
        scopes.flat_map(|scope| &scope.frames).any(|frame| frame.method == method && frame.bci.is_some_and(&is_inside))
    }

    /// The dump does not name such a routine.
    fn calls_routine(&self) -> bool {
        let mut instructions =
            Decoder::with_ip(64, &self.code.bytes, self.code.start, DecoderOptions::NONE).into_iter();
        instructions.any(|it| (it.is_call_near() || it.is_call_near_indirect()) && !self.code.is_named_call(it.ip()))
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

    /// The method of the loop and its places there, by the best evidence that there is. Only a safepoint's scope is exact; the
    /// others are hints, and an instruction without one is given that of its successor.
    fn owner(&self, found: &MachineLoop) -> (&str, Vec<&Frame>) {
        let inside = || found.instructions.iter().flat_map(|instruction| self.code.scopes_at(instruction));
        let is_branch = |scope: &&Scope| scope.bytecode.starts_with("goto") || scope.bytecode.starts_with("if");
        self.outermost(inside().filter(is_branch).filter(|scope| scope.is_safepoint))
            .or_else(|| self.outermost(inside().filter(is_branch)))
            .or_else(|| self.outermost(inside()))
            .or_else(|| self.outermost(found.instructions.iter().filter_map(|instruction| self.scope(instruction))))
            .unwrap_or((self.root, Vec::new()))
    }

    /// Each scope stands for the innermost method around it that has loops. A loop also holds the rest of the
    /// callees that are inlined in it, so the outermost of those methods is the one, and then the commonest.
    fn outermost<'s>(&self, scopes: impl Iterator<Item = &'s Scope>) -> Option<(&'s str, Vec<&'s Frame>)> {
        let mut claims = BTreeMap::<_, Vec<_>>::new();
        for Scope { frames, .. } in scopes {
            if let Some(index) = frames.iter().position(|frame| self.looping.contains(&frame.method)) {
                let frame = &frames[index];
                claims.entry((frames.len() - index, frame.method.as_str())).or_default().push(frame);
            }
        }
        let ((_, method), frames) =
            claims.into_iter().min_by_key(|((depth, _), frames)| (*depth, Reverse(frames.len())))?;
        Some((method, frames))
    }

    fn vector_bits(&self, found: &MachineLoop) -> Option<u32> {
        // Scalar loops zero new objects and copy short arrays with vector instructions too.
        let is_incidental = |scope: &Scope| {
            scope.bytecode.contains("new") || scope.frames.first().is_some_and(|frame| is_jdk_helper(&frame.method))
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

fn surviving(machine_loops: usize, vector_bits: Option<u32>) -> Option<Fate> {
    (machine_loops > 0).then_some(if vector_bits.is_some() { Fate::Vectorised } else { Fate::Kept })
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
