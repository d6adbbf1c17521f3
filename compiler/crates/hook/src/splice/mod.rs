//! Rewrites a class with inserted code. Constants are only appended, and whatever holds no bytecode index is copied.

mod code;
mod relocation;
mod tables;
mod type_annotations;

use hotstub_classfile::layout::{ClassLayout, CodeLayout, POOL_COUNT_OFFSET};
use hotstub_classfile::write::{PoolBuilder, Put};
use hotstub_classfile::{Error, Result, stack_map};

pub(crate) use self::relocation::{BRANCH_LENGTH, Bypass, Insertion, Relocation};

/// Takes methods in the order of the class file.
pub(crate) struct Splicer<'c, 'a> {
    class: &'c ClassLayout<'a>,
    pub pool: PoolBuilder,
    after_pool: Vec<u8>,
    copied: usize,
}

impl<'c, 'a> Splicer<'c, 'a> {
    pub fn new(class: &'c ClassLayout<'a>) -> Self {
        let after_pool = Vec::with_capacity(class.bytes.len());
        Self { class, pool: PoolBuilder::continuing(&class.pool), after_pool, copied: class.pool_end }
    }

    pub fn code(&self, method_index: usize) -> Result<CodeLayout<'a>> {
        self.class.code(&self.class.methods[method_index])?.ok_or(Error::Malformed("method"))
    }

    pub fn rewrite(&mut self, code: &CodeLayout<'a>, relocation: &Relocation) -> Result<()> {
        let bytecode = code::rewrite(code.bytes, relocation)?;
        let attribute = self.code_attribute(code, &bytecode, relocation)?;
        let length_offset = code.span.start - size_of::<u32>();
        self.after_pool.extend_from_slice(&self.class.bytes[self.copied..length_offset]);
        self.after_pool.put_u32(attribute.len() as u32);
        self.after_pool.extend_from_slice(&attribute);
        self.copied = code.span.end;
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        let mut bytes = self.class.bytes[..POOL_COUNT_OFFSET].to_vec();
        self.pool.write(&mut bytes)?;
        bytes.extend_from_slice(&self.after_pool);
        bytes.extend_from_slice(&self.class.bytes[self.copied..]);
        Ok(bytes)
    }

    fn code_attribute(&mut self, code: &CodeLayout<'a>, bytecode: &[u8], relocation: &Relocation) -> Result<Vec<u8>> {
        let (class, insertions) = (self.class, relocation.insertions().iter());
        let mut out = Vec::with_capacity(2 * code.span.len());
        let max_stack = insertions.clone().map(|it| it.max_stack).fold(code.max_stack.into(), usize::max);
        out.put_short(max_stack, "the operand stack")?;
        let max_locals = insertions.clone().map(|it| it.max_locals).fold(code.max_locals.into(), usize::max);
        out.put_short(max_locals, "the local variables")?;
        out.put_u32(u16::try_from(bytecode.len()).map_err(|_| Error::TooLarge("the method"))?.into());
        out.extend_from_slice(bytecode);
        tables::handlers(&code.handlers, relocation, &mut out)?;

        let mut frames = stack_map::read(class, code)?;
        let needs_first_frames = frames.is_none()
            && class.version >= stack_map::FIRST_VERSION
            && insertions.clone().any(|it| it.bypass == Bypass::All && !it.frames.is_empty());
        out.put_short(code.attributes.clone().count() + usize::from(needs_first_frames), "the attributes")?;
        for attribute in code.attributes.clone() {
            let data = match class.pool.raw_utf8(attribute.name)? {
                b"LineNumberTable" => tables::lines(attribute.data, relocation)?,
                b"LocalVariableTable" | b"LocalVariableTypeTable" => tables::variables(attribute.data, relocation)?,
                b"RuntimeVisibleTypeAnnotations" | b"RuntimeInvisibleTypeAnnotations" => {
                    type_annotations::relocate(attribute.data, relocation)?
                }
                b"StackMapTable" => match frames.take() {
                    Some(frames) => tables::frames(frames, relocation)?,
                    None => attribute.data.to_vec(),
                },
                _ => attribute.data.to_vec(),
            };
            out.put_attribute(attribute.name, &data);
        }
        if needs_first_frames {
            out.put_attribute(self.pool.utf8(stack_map::ATTRIBUTE), &tables::frames(Vec::new(), relocation)?);
        }
        Ok(out)
    }
}
