//! From bytes to [`Instruction`]s.

use crate::opcode::*;
use crate::{Constant, Error, Instruction, InvokeKind, Kind, Reader, Result, Switch, Unordered};

/// The instruction at `bci`, and the index of the next one. Branch targets lie within `code`.
#[inline]
pub fn decode(code: &[u8], bci: u32) -> Result<(Instruction, u32)> {
    let mut decoder = Decoder { operands: Reader::at(code, bci as usize), bci, code_length: code.len() };
    let instruction = decoder.instruction().map_err(|_| Error::BadInstruction(bci))?;
    Ok((instruction, decoder.operands.position() as u32))
}

/// Each instruction with its index. An error is the last item.
pub fn instructions(code: &[u8]) -> impl Iterator<Item = Result<(u32, Instruction)>> + '_ {
    let mut next = 0;
    std::iter::from_fn(move || {
        let bci = std::mem::replace(&mut next, u32::MAX);
        ((bci as usize) < code.len()).then(|| {
            let instruction;
            (instruction, next) = decode(code, bci)?;
            Ok((bci, instruction))
        })
    })
}

/// The length of the instruction at `bci`, for scans that look at few operands.
#[inline]
pub fn instruction_length(code: &[u8], bci: u32) -> Result<u32> {
    match code.get(bci as usize).map(|&opcode| FIXED_LENGTHS[usize::from(opcode)]) {
        Some(length @ 1..) => Ok(length.into()),
        _ => Ok(decode(code, bci)?.1 - bci),
    }
}

/// Zero where the length varies or the opcode is invalid.
const FIXED_LENGTHS: [u8; 256] = {
    let mut lengths = [0; 256];
    let mut opcode = 0;
    while opcode <= JSR_W {
        lengths[opcode as usize] = match opcode {
            TABLESWITCH | LOOKUPSWITCH | WIDE => 0,
            BIPUSH | LDC | ILOAD..=ALOAD | ISTORE..=ASTORE | RET | NEWARRAY => 2,
            SIPUSH | LDC_W | LDC2_W | IINC | IFEQ..=JSR | GETSTATIC..=INVOKESTATIC => 3,
            NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | IFNULL | IFNONNULL => 3,
            MULTIANEWARRAY => 4,
            INVOKEINTERFACE | INVOKEDYNAMIC | GOTO_W | JSR_W => 5,
            _ => 1,
        };
        opcode += 1;
    }
    lengths
};

struct Decoder<'a> {
    operands: Reader<'a>,
    bci: u32,
    code_length: usize,
}

impl Decoder<'_> {
    #[inline]
    fn instruction(&mut self) -> Result<Instruction> {
        use Instruction::*;
        let opcode = self.operands.u8()?;
        let after = |first: u8| usize::from(opcode - first);
        Ok(match opcode {
            NOP => Nop,
            ACONST_NULL => Const(Constant::Null),
            ICONST_M1..=ICONST_5 => Const(Constant::Int(i32::from(opcode) - i32::from(ICONST_0))),
            LCONST_0..=LCONST_1 => Const(Constant::Long((opcode - LCONST_0).into())),
            FCONST_0..=FCONST_2 => Const(Constant::Float((opcode - FCONST_0).into())),
            DCONST_0..=DCONST_1 => Const(Constant::Double((opcode - DCONST_0).into())),
            BIPUSH => Const(Constant::Int((self.operands.u8()? as i8).into())),
            SIPUSH => Const(Constant::Int((self.operands.u16()? as i16).into())),
            LDC => Ldc(self.operands.u8()?.into()),
            LDC_W | LDC2_W => Ldc(self.operands.u16()?),
            ILOAD..=ALOAD => Load { kind: KINDS[after(ILOAD)], slot: self.operands.u8()?.into() },
            ILOAD_0..=ALOAD_3 => Load { kind: KINDS[after(ILOAD_0) / 4], slot: after(ILOAD_0) as u16 % 4 },
            IALOAD..=SALOAD => ArrayLoad(ELEMENTS[after(IALOAD)]),
            ISTORE..=ASTORE => Store { kind: KINDS[after(ISTORE)], slot: self.operands.u8()?.into() },
            ISTORE_0..=ASTORE_3 => Store { kind: KINDS[after(ISTORE_0) / 4], slot: after(ISTORE_0) as u16 % 4 },
            IASTORE..=SASTORE => ArrayStore(ELEMENTS[after(IASTORE)]),
            POP..=SWAP => Stack(STACK_OPS[after(POP)]),
            IADD..=DREM => Arithmetic { kind: KINDS[after(IADD) % 4], op: NUMERIC_OPERATORS[after(IADD) / 4] },
            INEG..=DNEG => Negate(KINDS[after(INEG)]),
            ISHL..=LXOR => Arithmetic { kind: KINDS[after(ISHL) % 2], op: BIT_OPERATORS[after(ISHL) / 2] },
            IINC => Increment { slot: self.operands.u8()?.into(), by: (self.operands.u8()? as i8).into() },
            I2L..=I2S => {
                let (from, to) = CONVERSIONS[after(I2L)];
                Convert { from, to }
            }
            LCMP => Compare { kind: Kind::Long, unordered: Unordered::Less },
            FCMPL..=DCMPG => Compare {
                kind: [Kind::Float, Kind::Double][after(FCMPL) / 2],
                unordered: [Unordered::Less, Unordered::Greater][after(FCMPL) % 2],
            },
            IFEQ..=IFLE => If { cond: CONDITIONS[after(IFEQ)], target: self.near()? },
            IF_ICMPEQ..=IF_ICMPLE => IfCompare { cond: CONDITIONS[after(IF_ICMPEQ)], target: self.near()? },
            IF_ACMPEQ | IF_ACMPNE => IfSame { same: opcode == IF_ACMPEQ, target: self.near()? },
            IFNULL | IFNONNULL => IfNull { null: opcode == IFNULL, target: self.near()? },
            GOTO => Goto(self.near()?),
            GOTO_W => Goto(self.far()?),
            JSR => Jsr(self.near()?),
            JSR_W => Jsr(self.far()?),
            RET => Ret(self.operands.u8()?.into()),
            TABLESWITCH | LOOKUPSWITCH => Switch(Box::new(self.switch(opcode)?)),
            IRETURN..=ARETURN => Return(Some(KINDS[after(IRETURN)])),
            RETURN => Return(None),
            GETSTATIC => GetStatic(self.operands.u16()?),
            PUTSTATIC => PutStatic(self.operands.u16()?),
            GETFIELD => GetField(self.operands.u16()?),
            PUTFIELD => PutField(self.operands.u16()?),
            INVOKEVIRTUAL => Invoke { kind: InvokeKind::Virtual, index: self.operands.u16()? },
            INVOKESPECIAL => Invoke { kind: InvokeKind::Special, index: self.operands.u16()? },
            INVOKESTATIC => Invoke { kind: InvokeKind::Static, index: self.operands.u16()? },
            INVOKEINTERFACE => Invoke { kind: InvokeKind::Interface, index: self.padded_index()? },
            INVOKEDYNAMIC => InvokeDynamic(self.padded_index()?),
            NEW => New(self.operands.u16()?),
            NEWARRAY => NewArray(self.operands.u8()?),
            ANEWARRAY => NewReferenceArray(self.operands.u16()?),
            MULTIANEWARRAY => NewMultiArray { index: self.operands.u16()?, dimensions: self.operands.u8()? },
            ARRAYLENGTH => ArrayLength,
            ATHROW => Throw,
            CHECKCAST => CheckCast(self.operands.u16()?),
            INSTANCEOF => InstanceOf(self.operands.u16()?),
            MONITORENTER => MonitorEnter,
            MONITOREXIT => MonitorExit,
            WIDE => self.wide()?,
            _ => return Err(self.invalid()),
        })
    }

    fn wide(&mut self) -> Result<Instruction> {
        let (opcode, slot) = (self.operands.u8()?, self.operands.u16()?);
        Ok(match opcode {
            ILOAD..=ALOAD => Instruction::Load { kind: KINDS[usize::from(opcode - ILOAD)], slot },
            ISTORE..=ASTORE => Instruction::Store { kind: KINDS[usize::from(opcode - ISTORE)], slot },
            IINC => Instruction::Increment { slot, by: self.operands.u16()? as i16 },
            RET => Instruction::Ret(slot),
            _ => return Err(self.invalid()),
        })
    }

    fn switch(&mut self, opcode: u8) -> Result<Switch> {
        self.operands.take(3 - self.bci as usize % 4)?;
        let default = self.far()?;
        let cases = if opcode == TABLESWITCH {
            let keys = self.operands.i32()?..=self.operands.i32()?;
            if keys.is_empty() {
                return Err(self.invalid());
            }
            keys.map(|key| Ok((key, self.far()?))).collect::<Result<_>>()?
        } else {
            (0..self.operands.u32()?).map(|_| Ok((self.operands.i32()?, self.far()?))).collect::<Result<_>>()?
        };
        Ok(Switch { default, cases })
    }

    fn padded_index(&mut self) -> Result<u16> {
        Ok((self.operands.u32()? >> 16) as u16)
    }

    fn near(&mut self) -> Result<u32> {
        let offset = self.operands.u16()? as i16;
        self.target(offset.into())
    }

    fn far(&mut self) -> Result<u32> {
        let offset = self.operands.i32()?;
        self.target(offset)
    }

    fn target(&self, offset: i32) -> Result<u32> {
        let target = self.bci.checked_add_signed(offset);
        target.filter(|&target| (target as usize) < self.code_length).ok_or_else(|| self.invalid())
    }

    fn invalid(&self) -> Error {
        Error::BadInstruction(self.bci)
    }
}
