//! Finds the methods marked `@hotstub.Intrinsic`, and starts each with a try of its native function:
//!
//! ```java
//! MethodHandle function = HotstubIntrinsics.at(NUMBER);
//! if (function != null) {
//!     long bits = function.invokeExact(arguments...);
//!     if (HotstubIntrinsics.isResult(bits)) return bits;
//! }
//! ```

use hotstub_classfile::annotations::{self, skip_value};
use hotstub_classfile::layout::{ClassLayout, MemberLayout};
use hotstub_classfile::stack_map::VerificationType;
use hotstub_classfile::write::{Assembler, PoolBuilder};
use hotstub_classfile::{Condition, Constant, Instruction, Literal, MethodType, Result, StackOp, Type};

use crate::hook_code::{OBJECT, from_bits};
use crate::splice::{Bypass, Insertion};

pub const INTRINSICS_CLASS: &str = "java/lang/HotstubIntrinsics";
const ANNOTATION: &str = "Lhotstub/Intrinsic;";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Intrinsic {
    /// The method's position in the class file.
    pub method_index: usize,
    pub method: String,
    pub descriptor: String,
    pub library: String,
    /// The method's name, unless the annotation gives another.
    pub symbol: String,
    pub critical: bool,
    /// The error says why no C function can stand in for the method.
    pub signature: std::result::Result<MethodType, &'static str>,
}

pub fn intrinsics(class: &ClassLayout<'_>) -> Result<Vec<Intrinsic>> {
    let found = class.methods.iter().enumerate().map(|(index, method)| Intrinsic::of(class, index, method));
    found.filter_map(Result::transpose).collect()
}

impl Intrinsic {
    fn of(class: &ClassLayout<'_>, method_index: usize, method: &MemberLayout<'_>) -> Result<Option<Self>> {
        let Some(mut pairs) = annotations::of_member(class, method, ANNOTATION)? else { return Ok(None) };
        let (name, descriptor) = (class.pool.utf8(method.name)?, class.pool.utf8(method.descriptor)?);
        let (mut library, mut symbol, mut critical) = (String::new(), String::new(), false);
        for _ in 0..pairs.u16()? {
            let (element, mut value) = (class.pool.raw_utf8(pairs.u16()?)?, pairs.clone());
            match (element, value.u8()?) {
                (b"library", b's') => library = class.pool.utf8(value.u16()?)?.into(),
                (b"symbol", b's') => symbol = class.pool.utf8(value.u16()?)?.into(),
                (b"critical", b'Z') => critical = class.pool.literal(value.u16()?)? != Literal::Int(0),
                _ => {}
            }
            skip_value(&mut pairs, 0)?;
        }
        let has_body = class.attribute(&method.attributes, "Code").is_some();
        let signature = check(MethodType::parse(&descriptor)?, method.access.is_static(), has_body);
        let symbol = if symbol.is_empty() { name.to_string() } else { symbol };
        let (method, descriptor) = (name.into(), descriptor.into());
        Ok(Some(Self { method_index, method, descriptor, library, symbol, critical, signature }))
    }
}

fn check(signature: MethodType, is_static: bool, has_body: bool) -> std::result::Result<MethodType, &'static str> {
    let is_plain = |parameter: &Type| match parameter {
        Type::Array(element) => element.is_primitive(),
        other => other.is_primitive(),
    };
    if !is_static {
        Err("it is not static")
    } else if !has_body {
        Err("it has no Java body")
    } else if !signature.parameters.iter().all(is_plain) {
        Err("a parameter is neither a primitive nor an array of primitives")
    } else if !signature.result.iter().all(Type::is_primitive) {
        Err("its result is not a primitive")
    } else if signature.parameter_slots() > MAX_PARAMETER_SLOTS {
        Err("it has too many parameters for a method handle")
    } else {
        Ok(signature)
    }
}

/// A method has at most 255, and a call through a handle adds two.
const MAX_PARAMETER_SLOTS: usize = 253;

/// The type of an intrinsic's handle: its own parameters, and the bits of its result.
pub fn intrinsic_handle_type(signature: &MethodType) -> MethodType {
    MethodType { parameters: signature.parameters.clone(), result: Some(Type::Long) }
}

pub(crate) fn prologue(signature: &MethodType, number: i32, pool: &mut PoolBuilder) -> Result<Insertion> {
    let mut code = Assembler::new(pool);
    let (declined, body) = (code.label(), code.label());
    code.int(number).invoke_static(INTRINSICS_CLASS, "at", "(I)Ljava/lang/invoke/MethodHandle;");
    code.emit(Instruction::Stack(StackOp::Dup)).if_null(true, body);
    let mut slot = 0;
    for kind in signature.parameters.iter().map(Type::kind) {
        code.load(kind, slot);
        slot += kind.slots();
    }
    code.invoke_exact(&intrinsic_handle_type(signature).descriptor()).emit(Instruction::Stack(StackOp::Dup2));
    code.invoke_static(INTRINSICS_CLASS, "isResult", "(J)Z").if_zero(Condition::Eq, declined);
    let result = signature.result.as_ref().map(Type::kind);
    if let Some(kind) = result {
        from_bits(&mut code, kind);
    }
    code.emit(Instruction::Return(result));

    let declined_at = code.mark(declined).assume_stack(2).position() as u32;
    code.emit(Instruction::Stack(StackOp::Pop2)).constant(Constant::Null);
    let body_at = code.mark(body).position() as u32;
    code.emit(Instruction::Stack(StackOp::Pop));
    let code = code.finish()?;
    let object = VerificationType::Object(pool.class(OBJECT));
    Ok(Insertion {
        before: code.bytes,
        bypass: Bypass::All,
        frames: vec![(declined_at, Some(VerificationType::Long)), (body_at, Some(object))],
        max_stack: code.max_stack,
        ..Insertion::default()
    })
}
