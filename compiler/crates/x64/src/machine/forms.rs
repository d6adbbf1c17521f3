//! Finds the encoding of a mnemonic that takes given operands.

use std::collections::HashMap;
use std::sync::LazyLock;

use iced_x86::{Code, EncodingKind, Mnemonic, OpCodeOperandKind as Kind, OpKind};

use super::{Arg, Class, Inst};

static FORMS: LazyLock<HashMap<Mnemonic, Vec<Code>>> = LazyLock::new(|| {
    let mut forms: HashMap<Mnemonic, Vec<Code>> = HashMap::new();
    Code::values().for_each(|code| forms.entry(code.mnemonic()).or_default().push(code));
    forms
});

pub fn load_tables() {
    LazyLock::force(&FORMS);
    std::hint::black_box((Code::Nopd.op_code(), iced_x86::Encoder::new(64)));
}

/// The shortest form. `needs_evex` says that a register is past the 16 that VEX can name.
pub fn find(inst: &Inst, needs_evex: bool) -> Option<Code> {
    let fits = |code: &Code| {
        let info = code.op_code();
        let encodes = match info.encoding() {
            EncodingKind::EVEX => inst.mask.is_none() || info.can_use_op_mask_register(),
            EncodingKind::Legacy | EncodingKind::VEX => !needs_evex && inst.mask.is_none(),
            _ => false,
        };
        let has_size = |arg: &Arg| match arg {
            Arg::Mem(mem) => mem.bytes.is_none_or(|bytes| info.memory_size().size() == bytes as usize),
            _ => true,
        };
        encodes
            && info.mode64()
            && info.op_kinds().len() == inst.args.len()
            && info.op_kinds().iter().zip(&inst.args).all(|(&kind, arg)| takes(kind, *arg) && has_size(arg))
    };
    let length = |code: &Code| {
        let immediate = code.op_code().op_kinds().last().copied().and_then(immediate_kind).map_or(0, |(_, bits)| bits);
        (code.op_code().encoding() == EncodingKind::EVEX, immediate)
    };
    FORMS.get(&inst.mnemonic)?.iter().copied().filter(fits).min_by_key(length)
}

/// How the operand is set, and how many bits encode it.
pub fn immediate_kind(kind: Kind) -> Option<(OpKind, u32)> {
    Some(match kind {
        Kind::imm8 => (OpKind::Immediate8, 8),
        Kind::imm8sex32 => (OpKind::Immediate8to32, 8),
        Kind::imm8sex64 => (OpKind::Immediate8to64, 8),
        Kind::imm32 => (OpKind::Immediate32, 32),
        Kind::imm32sex64 => (OpKind::Immediate32to64, 32),
        Kind::imm64 => (OpKind::Immediate64, 64),
        _ => return None,
    })
}

fn register_kind(kind: Kind) -> Option<(Class, u32, bool)> {
    use Kind::*;
    let (class, bytes) = match kind {
        r8_reg | r8_or_mem => (Class::General, 1),
        r16_reg | r16_or_mem => (Class::General, 2),
        r32_reg | r32_rm | r32_vvvv | r32_opcode | r32_or_mem => (Class::General, 4),
        r64_reg | r64_rm | r64_vvvv | r64_opcode | r64_or_mem => (Class::General, 8),
        k_reg | k_rm | k_vvvv | k_or_mem => (Class::Mask, 8),
        xmm_reg | xmm_rm | xmm_vvvv | xmm_is4 | xmm_or_mem => (Class::Vector, 16),
        ymm_reg | ymm_rm | ymm_vvvv | ymm_is4 | ymm_or_mem => (Class::Vector, 32),
        zmm_reg | zmm_rm | zmm_vvvv | zmm_or_mem => (Class::Vector, 64),
        _ => return Option::None,
    };
    let or_memory = matches!(
        kind,
        r8_or_mem | r16_or_mem | r32_or_mem | r64_or_mem | k_or_mem | xmm_or_mem | ymm_or_mem | zmm_or_mem
    );
    Some((class, bytes, or_memory))
}

fn takes(kind: Kind, arg: Arg) -> bool {
    match arg {
        Arg::Imm(value) if kind == Kind::imm8 => u8::try_from(value).is_ok(),
        Arg::Imm(value) => immediate_kind(kind).is_some_and(|(_, bits)| matches!(value >> (bits - 1), 0 | -1)),
        Arg::Mem(mem) => match mem.index.filter(|(index, _)| index.class == Class::Vector) {
            Some((index, _)) => matches!(
                (kind, index.bytes),
                (Kind::mem_vsib32x, 16) | (Kind::mem_vsib32y, 32) | (Kind::mem_vsib32z, 64)
            ),
            None => kind == Kind::mem || register_kind(kind).is_some_and(|(.., or_memory)| or_memory),
        },
        _ => arg
            .register()
            .zip(register_kind(kind))
            .is_some_and(|(reg, (class, bytes, _))| reg.class == class && reg.bytes == bytes),
    }
}
