//! Field and method descriptors.

use std::fmt;

use crate::{Element, Error, Kind, Result};

const MAX_DIMENSIONS: usize = 255;

/// The type of a field, parameter or result. It displays as in Java source.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Object(String),
    Array(Box<Type>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct MethodType {
    pub parameters: Vec<Type>,
    /// `None` is `void`.
    pub result: Option<Type>,
}

/// `java/lang/String` as `java.lang.String`.
pub fn dotted(internal_name: &str) -> String {
    internal_name.replace('/', ".")
}

/// The slots of a method's parameters and of its result. Unlike [`MethodType::parse`], it allocates nothing.
pub(crate) fn method_slots(descriptor: &[u8]) -> Result<(usize, usize)> {
    let invalid = || Error::BadDescriptor(String::from_utf8_lossy(descriptor).into());
    let slots = |types| usize::from(Kind::of_descriptor(types).slots());
    let mut rest = descriptor.strip_prefix(b"(").ok_or_else(invalid)?;
    let mut parameters = 0;
    loop {
        if let Some(result) = rest.strip_prefix(b")") {
            return Ok((parameters, if result == b"V" { 0 } else { slots(result) }));
        }
        parameters += slots(rest);
        let element = rest.iter().position(|&byte| byte != b'[').ok_or_else(invalid)?;
        let last = if rest[element] == b'L' { rest.iter().position(|&byte| byte == b';') } else { Some(element) };
        rest = &rest[last.ok_or_else(invalid)? + 1..];
    }
}

impl Type {
    pub fn parse(descriptor: &str) -> Result<Self> {
        match Self::split(descriptor) {
            Some((parsed, "")) => Ok(parsed),
            _ => Err(Error::BadDescriptor(descriptor.into())),
        }
    }

    /// The first type in `text`, and what follows it.
    fn split(text: &str) -> Option<(Self, &str)> {
        let element = text.trim_start_matches('[');
        let dimensions = text.len() - element.len();
        if dimensions > MAX_DIMENSIONS {
            return None;
        }
        let (letter, mut rest) = element.split_at_checked(1)?;
        let element = match letter {
            "Z" => Self::Boolean,
            "B" => Self::Byte,
            "C" => Self::Char,
            "S" => Self::Short,
            "I" => Self::Int,
            "J" => Self::Long,
            "F" => Self::Float,
            "D" => Self::Double,
            "L" => {
                let name;
                (name, rest) = rest.split_once(';')?;
                Self::Object(name.into())
            }
            _ => return None,
        };
        Some(((0..dimensions).fold(element, |inner, _| Self::Array(Box::new(inner))), rest))
    }

    /// What a value of this type is on the operand stack.
    pub fn kind(&self) -> Kind {
        self.as_element().kind()
    }

    /// How an array stores values of this type.
    pub fn as_element(&self) -> Element {
        match self {
            Self::Boolean | Self::Byte => Element::Byte,
            Self::Char => Element::Char,
            Self::Short => Element::Short,
            Self::Int => Element::Int,
            Self::Long => Element::Long,
            Self::Float => Element::Float,
            Self::Double => Element::Double,
            Self::Object(_) | Self::Array(_) => Element::Reference,
        }
    }

    pub fn is_primitive(&self) -> bool {
        self.kind() != Kind::Reference
    }

    pub fn descriptor(&self) -> String {
        match self {
            Self::Boolean => "Z".into(),
            Self::Byte => "B".into(),
            Self::Char => "C".into(),
            Self::Short => "S".into(),
            Self::Int => "I".into(),
            Self::Long => "J".into(),
            Self::Float => "F".into(),
            Self::Double => "D".into(),
            Self::Object(name) => format!("L{name};"),
            Self::Array(element) => format!("[{}", element.descriptor()),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean => f.write_str("boolean"),
            Self::Byte => f.write_str("byte"),
            Self::Char => f.write_str("char"),
            Self::Short => f.write_str("short"),
            Self::Int => f.write_str("int"),
            Self::Long => f.write_str("long"),
            Self::Float => f.write_str("float"),
            Self::Double => f.write_str("double"),
            Self::Object(name) => f.write_str(&dotted(name)),
            Self::Array(element) => write!(f, "{element}[]"),
        }
    }
}

impl MethodType {
    pub fn parse(descriptor: &str) -> Result<Self> {
        let invalid = || Error::BadDescriptor(descriptor.into());
        let mut rest = descriptor.strip_prefix('(').ok_or_else(invalid)?;
        let mut parameters = Vec::new();
        while let Some((parameter, after)) = Type::split(rest) {
            parameters.push(parameter);
            rest = after;
        }
        let result = match rest.strip_prefix(')').ok_or_else(invalid)? {
            "V" => None,
            result => Some(Type::parse(result).map_err(|_| invalid())?),
        };
        Ok(Self { parameters, result })
    }

    /// The local-variable slots that the parameters take, without the receiver.
    pub fn parameter_slots(&self) -> usize {
        self.parameters.iter().map(|parameter| usize::from(parameter.kind().slots())).sum()
    }

    pub fn result_slots(&self) -> usize {
        self.result.as_ref().map_or(0, |result| result.kind().slots().into())
    }

    pub fn descriptor(&self) -> String {
        let parameters: String = self.parameters.iter().map(Type::descriptor).collect();
        format!("({parameters}){}", self.result.as_ref().map_or_else(|| "V".into(), Type::descriptor))
    }
}
