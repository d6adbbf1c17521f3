//! The types of values, array elements and fields.

/// Any value: an `int` sign-extended, a `float`'s raw bits zero-extended, a condition as 0 or 1,
/// or a reference as a [`Heap`](crate::Heap) handle, where 0 is null.
pub type Bits = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Bool,
    I32,
    I64,
    F32,
    F64,
    Ref,
}

impl Ty {
    pub fn is_integer(self) -> bool {
        matches!(self, Ty::I32 | Ty::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::F32 | Ty::F64)
    }

    pub fn bits(self) -> u32 {
        match self {
            Ty::Bool | Ty::I32 | Ty::F32 => 32,
            Ty::I64 | Ty::F64 | Ty::Ref => 64,
        }
    }

    /// Brings raw bits into the form that [`Bits`] describes.
    pub fn wrap(self, bits: i64) -> Bits {
        match self {
            Ty::Bool => bits & 1,
            Ty::I32 => i64::from(bits as i32),
            Ty::F32 => i64::from(bits as u32),
            Ty::I64 | Ty::F64 | Ty::Ref => bits,
        }
    }
}

/// A primitive type as memory holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Elem {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

impl Elem {
    pub const ALL: [Elem; 8] =
        [Elem::Boolean, Elem::Byte, Elem::Char, Elem::Short, Elem::Int, Elem::Long, Elem::Float, Elem::Double];

    pub fn size(self) -> u32 {
        match self {
            Elem::Boolean | Elem::Byte => 1,
            Elem::Char | Elem::Short => 2,
            Elem::Int | Elem::Float => 4,
            Elem::Long | Elem::Double => 8,
        }
    }

    pub fn bits(self) -> u32 {
        8 * self.size()
    }

    /// The type of a value that was loaded from such an element.
    pub fn ty(self) -> Ty {
        match self {
            Elem::Long => Ty::I64,
            Elem::Float => Ty::F32,
            Elem::Double => Ty::F64,
            _ => Ty::I32,
        }
    }

    /// The value that a load gives for these low bits.
    pub fn extend(self, raw: i64) -> Bits {
        match self {
            Elem::Boolean | Elem::Byte => i64::from(raw as i8),
            Elem::Char => i64::from(raw as u16),
            Elem::Short => i64::from(raw as i16),
            _ => self.ty().wrap(raw),
        }
    }

    pub fn descriptor(self) -> char {
        ['Z', 'B', 'C', 'S', 'I', 'J', 'F', 'D'][self as usize]
    }

    pub fn from_descriptor(descriptor: &str) -> Option<Elem> {
        Elem::ALL.into_iter().find(|elem| descriptor.chars().eq([elem.descriptor()]))
    }

    pub fn name(self) -> &'static str {
        ["boolean", "byte", "char", "short", "int", "long", "float", "double"][self as usize]
    }
}

/// A class, as numbered by whoever supplies the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldRef {
    /// The class that declares the field.
    pub holder: ClassId,
    pub name: String,
    pub descriptor: String,
}

impl FieldRef {
    /// `None` for a reference.
    pub fn elem(&self) -> Option<Elem> {
        Elem::from_descriptor(&self.descriptor)
    }

    pub fn ty(&self) -> Ty {
        self.elem().map_or(Ty::Ref, Elem::ty)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MethodRef {
    /// The class that declares the method, which is called whatever overrides it.
    pub holder: ClassId,
    pub name: String,
    pub descriptor: String,
    pub is_static: bool,
}
