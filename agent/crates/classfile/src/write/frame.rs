use super::{PoolBuilder, Put};
use crate::{Kind, Result, Type};

const FULL_FRAME: u8 = 255;

/// A verification type. `Long` and `Double` are one entry each, and cover two slots.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FrameType {
    Top,
    Int,
    Float,
    Long,
    Double,
    /// An internal class name, or an array's descriptor.
    Object(String),
}

/// The types of the locals and the stack at a branch target.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Frame {
    pub locals: Vec<FrameType>,
    pub stack: Vec<FrameType>,
}

impl From<Kind> for FrameType {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::Int,
            Kind::Long => Self::Long,
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            Kind::Reference => Self::Object("java/lang/Object".into()),
        }
    }
}

impl From<&Type> for FrameType {
    fn from(declared: &Type) -> Self {
        match declared {
            Type::Object(name) => Self::Object(name.clone()),
            Type::Array(_) => Self::Object(declared.descriptor()),
            primitive => primitive.kind().into(),
        }
    }
}

impl FrameType {
    pub fn slots(&self) -> usize {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }

    fn write(&self, pool: &mut PoolBuilder, out: &mut Vec<u8>) {
        match self {
            Self::Top => out.push(0),
            Self::Int => out.push(1),
            Self::Float => out.push(2),
            Self::Double => out.push(3),
            Self::Long => out.push(4),
            Self::Object(name) => {
                out.push(7);
                out.put_u16(pool.class(name));
            }
        }
    }
}

/// The data of a `StackMapTable` attribute, for frames in order of their distinct offsets.
pub(super) fn stack_map_table(frames: &[(usize, Frame)], pool: &mut PoolBuilder) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    out.put_short(frames.len(), "the stack map")?;
    let mut earliest = 0;
    for (offset, frame) in frames {
        out.push(FULL_FRAME);
        out.put_short(offset - earliest, "the method")?;
        earliest = offset + 1;
        for types in [&frame.locals, &frame.stack] {
            out.put_short(types.len(), "a frame")?;
            types.iter().for_each(|entry| entry.write(pool, &mut out));
        }
    }
    Ok(out)
}
