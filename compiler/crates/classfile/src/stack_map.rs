//! The `StackMapTable` attribute, with each frame's locals still relative to the frame before it.

use crate::layout::{ClassLayout, CodeLayout};
use crate::put::Put;
use crate::{Error, Reader, Result};

pub const ATTRIBUTE: &str = "StackMapTable";

/// The JVM ignores the attribute in older classes.
pub const FIRST_VERSION: u16 = 50;

// Frame types. Below `SAME_WITH_ITEM` and in the 64 types from there, the type also holds the offset.
const SAME_WITH_ITEM: u8 = 64;
const RESERVED: u8 = 128;
const SAME_WITH_ITEM_EXTENDED: u8 = 247;
/// The three types below this one chop locals, and the three above append them.
const SAME_EXTENDED: u8 = 251;
const FULL: u8 = 255;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StackMapFrame {
    pub bci: u32,
    pub locals: FrameLocals,
    /// Empty with `Chop` and `Append`, and at most one entry with `Same`.
    pub stack: Vec<VerificationType>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FrameLocals {
    Same,
    Chop(u8),
    Append(Vec<VerificationType>),
    Full(Vec<VerificationType>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VerificationType {
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    /// By the constant that names its class.
    Object(u16),
    /// By the index of its `new` instruction.
    Uninitialized(u32),
}

/// The frames of `code`; `None` if it has no table that the JVM would read.
pub fn read<'a>(class: &ClassLayout<'a>, code: &CodeLayout<'a>) -> Result<Option<Vec<StackMapFrame>>> {
    let table = class.attribute(&code.attributes, ATTRIBUTE).filter(|_| class.version >= FIRST_VERSION);
    let mut earliest = 0;
    let mut frame = |reader: &mut Reader<'_>| {
        let frame = StackMapFrame::read(reader, earliest)?;
        earliest = frame.bci + 1;
        Ok(frame)
    };
    table.map(|table| Reader::new(table.data).list(&mut frame)).transpose()
}

/// The attribute's data, for frames in order of their distinct indices.
pub fn write(frames: &[StackMapFrame]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    out.put_short(frames.len(), "the stack map")?;
    let mut earliest = 0;
    for frame in frames {
        frame.write(frame.bci.checked_sub(earliest).ok_or(Error::Malformed("stack map"))?, &mut out)?;
        earliest = frame.bci + 1;
    }
    Ok(out)
}

impl StackMapFrame {
    fn read(reader: &mut Reader<'_>, earliest: u32) -> Result<Self> {
        let frame_type = reader.u8()?;
        let delta = match frame_type {
            ..RESERVED => (frame_type % SAME_WITH_ITEM).into(),
            RESERVED..SAME_WITH_ITEM_EXTENDED => return Err(Error::Malformed("stack map")),
            _ => reader.u16()?,
        };
        let mut types = |count: u8| (0..count).map(|_| VerificationType::read(reader)).collect::<Result<Vec<_>>>();
        let (locals, stack) = match frame_type {
            ..SAME_WITH_ITEM | SAME_EXTENDED => (FrameLocals::Same, Vec::new()),
            SAME_WITH_ITEM..=SAME_WITH_ITEM_EXTENDED => (FrameLocals::Same, types(1)?),
            FULL => (FrameLocals::Full(reader.list(VerificationType::read)?), reader.list(VerificationType::read)?),
            _ if frame_type < SAME_EXTENDED => (FrameLocals::Chop(SAME_EXTENDED - frame_type), Vec::new()),
            _ => (FrameLocals::Append(types(frame_type - SAME_EXTENDED)?), Vec::new()),
        };
        let bci = u16::try_from(earliest + u32::from(delta)).map_err(|_| Error::Malformed("stack map"))?;
        Ok(Self { bci: bci.into(), locals, stack })
    }

    fn write(&self, delta: u32, out: &mut Vec<u8>) -> Result<()> {
        let is_near = delta < SAME_WITH_ITEM.into();
        let frame_type = match (&self.locals, self.stack.len()) {
            (FrameLocals::Same, 0) if is_near => delta as u8,
            (FrameLocals::Same, 1) if is_near => SAME_WITH_ITEM + delta as u8,
            (FrameLocals::Same, 0) => SAME_EXTENDED,
            (FrameLocals::Same, 1) => SAME_WITH_ITEM_EXTENDED,
            (FrameLocals::Chop(count @ 1..=3), 0) => SAME_EXTENDED - count,
            (FrameLocals::Append(added), 0) if added.len() <= 3 => SAME_EXTENDED + added.len() as u8,
            (FrameLocals::Full(_), _) => FULL,
            _ => return Err(Error::Malformed("stack map")),
        };
        out.push(frame_type);
        if frame_type >= RESERVED {
            out.put_short(delta, "the method")?;
        }
        let locals = match &self.locals {
            FrameLocals::Append(types) | FrameLocals::Full(types) => &types[..],
            _ => &[],
        };
        for types in [locals, &self.stack] {
            if frame_type == FULL {
                out.put_short(types.len(), "a frame")?;
            }
            types.iter().try_for_each(|entry| entry.write(out))?;
        }
        Ok(())
    }

    /// Every type that the frame itself spells out.
    pub fn types_mut(&mut self) -> impl Iterator<Item = &mut VerificationType> {
        let locals = match &mut self.locals {
            FrameLocals::Append(types) | FrameLocals::Full(types) => &mut types[..],
            _ => &mut [],
        };
        locals.iter_mut().chain(&mut self.stack)
    }
}

impl VerificationType {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        Ok(match reader.u8()? {
            0 => Self::Top,
            1 => Self::Int,
            2 => Self::Float,
            3 => Self::Double,
            4 => Self::Long,
            5 => Self::Null,
            6 => Self::UninitializedThis,
            7 => Self::Object(reader.u16()?),
            8 => Self::Uninitialized(reader.u16()?.into()),
            _ => return Err(Error::Malformed("stack map")),
        })
    }

    fn write(self, out: &mut Vec<u8>) -> Result<()> {
        let (tag, operand) = match self {
            Self::Top => (0, None),
            Self::Int => (1, None),
            Self::Float => (2, None),
            Self::Double => (3, None),
            Self::Long => (4, None),
            Self::Null => (5, None),
            Self::UninitializedThis => (6, None),
            Self::Object(class) => (7, Some(class.into())),
            Self::Uninitialized(bci) => (8, Some(bci)),
        };
        out.push(tag);
        operand.map_or(Ok(()), |operand| out.put_short(operand, "the method"))
    }
}
