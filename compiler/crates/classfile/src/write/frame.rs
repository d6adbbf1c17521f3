use super::PoolBuilder;
use crate::stack_map::{self, FrameLocals, StackMapFrame, VerificationType};
use crate::{Kind, Result, Type};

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

    fn intern(&self, pool: &mut PoolBuilder) -> VerificationType {
        match self {
            Self::Top => VerificationType::Top,
            Self::Int => VerificationType::Int,
            Self::Float => VerificationType::Float,
            Self::Double => VerificationType::Double,
            Self::Long => VerificationType::Long,
            Self::Object(name) => VerificationType::Object(pool.class(name)),
        }
    }
}

/// The data of a `StackMapTable` attribute, for frames in order of their distinct offsets.
pub(super) fn stack_map_table(frames: &[(usize, Frame)], pool: &mut PoolBuilder) -> Result<Vec<u8>> {
    let mut intern = |types: &[FrameType]| types.iter().map(|entry| entry.intern(pool)).collect();
    let frames = frames.iter().map(|(offset, frame)| StackMapFrame {
        bci: *offset as u32,
        locals: FrameLocals::Full(intern(&frame.locals)),
        stack: intern(&frame.stack),
    });
    stack_map::write(&frames.collect::<Vec<_>>())
}
