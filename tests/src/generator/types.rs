//! Java's primitive types.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
}

impl Type {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// The type in which Java computes with a value of this one. A boolean counts as 0 or 1.
    pub fn promoted(self) -> Self {
        match self {
            Self::Long | Self::Float | Self::Double => self,
            _ => Self::Int,
        }
    }

    pub fn bytes(self) -> u32 {
        match self {
            Self::Boolean | Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double => 8,
        }
    }

    /// As in `getInt`.
    pub fn capitalized(self) -> String {
        let name = self.to_string();
        name[..1].to_uppercase() + &name[1..]
    }

    pub fn box_class(self) -> String {
        match self {
            Self::Int => "Integer".into(),
            Self::Char => "Character".into(),
            _ => self.capitalized(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Boolean => "boolean",
            Self::Byte => "byte",
            Self::Char => "char",
            Self::Short => "short",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
        })
    }
}

/// Java text that needs no further parentheses as an operand, and its type.
#[derive(Clone)]
pub struct Value {
    pub text: String,
    pub ty: Type,
}

impl Value {
    pub fn new(text: impl Into<String>, ty: Type) -> Self {
        Self { text: text.into(), ty }
    }

    pub fn to(&self, ty: Type) -> String {
        match (self.ty, ty) {
            (from, to) if from == to => self.text.clone(),
            (Type::Boolean, _) => Self::new(format!("({self} ? 1 : 0)"), Type::Int).to(ty),
            (_, Type::Boolean) => format!("({self} > 64)"),
            (Type::Byte | Type::Char | Type::Short, Type::Int) => self.text.clone(),
            _ => format!("(({ty}) {self})"),
        }
    }

    pub fn number(&self) -> String {
        self.to(self.ty.promoted())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}
