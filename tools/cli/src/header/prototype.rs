//! A Java method as a C function.

use std::fmt;

use anyhow::{Result, anyhow, ensure};
use hotstub_classfile::{Method, Type};
use hotstub_effects::Effects;
use hotstub_hook::Intrinsic;

/// Names that Java allows, and C, C++ or their usual compilers do not.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool compl concept consteval constexpr \
    constinit decltype delete errno explicit export extern friend inline linux mutable namespace noexcept not not_eq \
    nullptr operator or or_eq register requires restrict signed sizeof static_assert struct template thread_local \
    typedef typeid typename typeof union unix unsigned using virtual xor xor_eq";

pub struct Prototype {
    result: &'static str,
    symbol: String,
    /// A type, up to where the name starts, and the name.
    parameters: Vec<(String, String)>,
}

impl Prototype {
    pub fn of(intrinsic: &Intrinsic, method: &Method, effects: &Effects) -> Result<Self> {
        let signature =
            intrinsic.signature.as_ref().map_err(|problem| anyhow!("no C function can stand in, as {problem}"))?;
        ensure!(is_c_name(&intrinsic.symbol), "the symbol {} is no name in C", intrinsic.symbol);
        let result = signature.result.as_ref().map_or("void", c_type);
        let mut prototype = Self { result, symbol: intrinsic.symbol.clone(), parameters: Vec::new() };
        let mut slot = 0;
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let name = method.code.as_ref().and_then(|code| code.local_name(slot, 0));
            let name = name.filter(|name| is_c_name(name)).map_or_else(|| format!("arg{index}"), String::from);
            if let Type::Array(element) = parameter {
                let is_written = effects.may_write_argument(slot as u8, element.as_element());
                prototype.add(format!("{}{} *", if is_written { "" } else { "const " }, c_type(element)), name.clone());
                prototype.add("int32_t ".into(), name + "_length");
            } else {
                prototype.add(format!("{} ", c_type(parameter)), name);
            }
            slot += parameter.kind().slots();
        }
        Ok(prototype)
    }

    fn add(&mut self, c_type: String, mut name: String) {
        while self.parameters.iter().any(|(_, taken)| *taken == name) {
            name.push('_');
        }
        self.parameters.push((c_type, name));
    }

    pub fn has_types_of(&self, other: &Self) -> bool {
        self.result == other.result
            && self.parameters.iter().map(|it| &it.0).eq(other.parameters.iter().map(|it| &it.0))
    }
}

impl fmt::Display for Prototype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(|(c_type, name)| format!("{c_type}{name}")).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        write!(f, "{} {}({parameters})", self.result, self.symbol)
    }
}

fn is_c_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
        && !RESERVED.split_whitespace().any(|word| word == name)
}

fn c_type(java: &Type) -> &'static str {
    match java {
        Type::Boolean => "bool",
        Type::Byte => "int8_t",
        Type::Char => "uint16_t",
        Type::Short => "int16_t",
        Type::Int => "int32_t",
        Type::Long => "int64_t",
        Type::Float => "float",
        Type::Double => "double",
        Type::Object(_) | Type::Array(_) => unreachable!("an intrinsic has only primitives and arrays of them"),
    }
}
