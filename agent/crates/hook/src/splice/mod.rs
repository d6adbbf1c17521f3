//! Rewrites a class with its hooks. Constants are only appended, and whatever holds no bytecode index is copied.

mod code;
mod relocation;
mod tables;
mod type_annotations;

use hotstub_classfile::layout::{ClassLayout, CodeLayout, POOL_COUNT_OFFSET};
use hotstub_classfile::write::{PoolBuilder, Put};
use hotstub_classfile::{Error, Result, stack_map};

pub(crate) use self::relocation::GOTO_LENGTH;
use self::relocation::{Insertion, Relocation};
use crate::find::Candidate;
use crate::hook_code::HookCode;
use crate::{Site, code_hash};

/// A class file with hooks.
#[derive(Debug, Clone)]
pub struct Hooked {
    pub bytes: Vec<u8>,
    /// In the order of their numbers, with the bytecode indices of `bytes`.
    pub sites: Vec<Site>,
}

pub(crate) fn splice(class: &ClassLayout<'_>, candidates: &[&Candidate], first_number: i32) -> Result<Hooked> {
    let mut pool = PoolBuilder::after(class.pool.count());
    let mut numbers = first_number..=i32::MAX;
    let mut sites = Vec::with_capacity(candidates.len());
    let mut after_pool = Vec::with_capacity(class.bytes.len());
    let mut copied = class.pool_end;
    for of_method in candidates.chunk_by(|a, b| a.site.method_index == b.site.method_index) {
        let code = class.code(&class.methods[of_method[0].site.method_index])?.ok_or(Error::Malformed("method"))?;
        let insertions = of_method.iter().map(|candidate| {
            let number = numbers.next().ok_or(Error::TooLarge("the number of hooks"))?;
            Ok(Insertion { candidate, hook: HookCode::new(&candidate.site, number, &mut pool)? })
        });
        let relocation = Relocation::new(code.bytes, insertions.collect::<Result<_>>()?)?;
        let bytecode = code::rewrite(code.bytes, &relocation)?;
        let hash = code_hash(&bytecode);
        for candidate in of_method {
            sites.push(relocation.site(candidate, hash)?);
        }

        let attribute = code_attribute(class, &code, &bytecode, &relocation, &mut pool)?;
        let length_offset = code.span.start - size_of::<u32>();
        after_pool.extend_from_slice(&class.bytes[copied..length_offset]);
        after_pool.put_u32(attribute.len() as u32);
        after_pool.extend_from_slice(&attribute);
        copied = code.span.end;
    }
    after_pool.extend_from_slice(&class.bytes[copied..]);

    let mut bytes = class.bytes[..POOL_COUNT_OFFSET].to_vec();
    pool.write(class.pool.bytes(), &mut bytes)?;
    bytes.extend_from_slice(&after_pool);
    Ok(Hooked { bytes, sites })
}

fn code_attribute<'a>(
    class: &ClassLayout<'a>,
    code: &CodeLayout<'a>,
    bytecode: &[u8],
    relocation: &Relocation<'_>,
    pool: &mut PoolBuilder,
) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(2 * code.span.len());
    let hooks = relocation.insertions().iter().map(|insertion| insertion.hook.max_stack);
    out.put_short(hooks.fold(code.max_stack.into(), usize::max), "the operand stack")?;
    out.put_u16(code.max_locals);
    out.put_u32(bytecode.len() as u32);
    out.extend_from_slice(bytecode);
    tables::handlers(&code.handlers, relocation, &mut out)?;
    out.put_short(code.attributes.clone().count(), "the attributes")?;
    let mut frames = stack_map::read(class, code)?;
    for attribute in code.attributes.clone() {
        let data = match class.pool.raw_utf8(attribute.name)? {
            b"LineNumberTable" => tables::lines(attribute.data, relocation)?,
            b"LocalVariableTable" | b"LocalVariableTypeTable" => tables::variables(attribute.data, relocation)?,
            b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations" => {
                type_annotations::relocate(attribute.data, relocation)?
            }
            b"StackMapTable" => match frames.take() {
                Some(frames) => tables::frames(frames, relocation, pool)?,
                None => attribute.data.to_vec(),
            },
            _ => attribute.data.to_vec(),
        };
        out.put_attribute(attribute.name, &data);
    }
    Ok(out)
}
