use super::{Assembled, Assembler, PoolBuilder, Put};
use crate::layout::MAGIC;
use crate::{AccessFlags, Error, MethodType, Result};

/// Java 17, the oldest JVM that the agent runs on.
const VERSION: u16 = 61;

/// Builds a class with no interfaces.
#[derive(Debug, Clone)]
pub struct ClassBuilder {
    pool: PoolBuilder,
    access: AccessFlags,
    this_class: u16,
    super_class: u16,
    fields: Vec<Vec<u8>>,
    methods: Vec<Vec<u8>>,
}

impl ClassBuilder {
    pub fn new(access: AccessFlags, name: &str, super_name: &str) -> Self {
        let mut pool = PoolBuilder::default();
        let (this_class, super_class) = (pool.class(name), pool.class(super_name));
        Self { pool, access, this_class, super_class, fields: Vec::new(), methods: Vec::new() }
    }

    /// An assembler for the next method's code.
    pub fn code(&mut self) -> Assembler<'_> {
        Assembler::new(&mut self.pool)
    }

    /// `annotations` are the descriptors of run-time-visible annotations that have no elements.
    pub fn field(&mut self, access: AccessFlags, name: &str, descriptor: &str, annotations: &[&str]) -> Result<()> {
        let field = self.member(access, name, descriptor, annotations, None)?;
        self.fields.push(field);
        Ok(())
    }

    /// `code` is `None` for a native or abstract method; `annotations` are as for a field.
    pub fn method(
        &mut self,
        access: AccessFlags,
        name: &str,
        descriptor: &str,
        annotations: &[&str],
        code: Option<Assembled>,
    ) -> Result<()> {
        let arguments = MethodType::parse(descriptor)?.parameter_slots() + usize::from(!access.is_static());
        let code = code.map(|code| self.code_attribute(&code, arguments)).transpose()?;
        let method = self.member(access, name, descriptor, annotations, code)?;
        self.methods.push(method);
        Ok(())
    }

    fn member(
        &mut self,
        access: AccessFlags,
        name: &str,
        descriptor: &str,
        annotations: &[&str],
        code: Option<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        out.put_u16(access.0);
        out.put_u16(self.pool.utf8(name));
        out.put_u16(self.pool.utf8(descriptor));
        out.put_u16(u16::from(code.is_some()) + u16::from(!annotations.is_empty()));
        if let Some(code) = code {
            out.put_attribute(self.pool.utf8("Code"), &code);
        }
        if !annotations.is_empty() {
            let mut data = Vec::new();
            data.put_short(annotations.len(), "the annotations")?;
            for annotation in annotations {
                data.put_u16(self.pool.utf8(annotation));
                data.put_u16(0);
            }
            out.put_attribute(self.pool.utf8("RuntimeVisibleAnnotations"), &data);
        }
        Ok(out)
    }

    fn code_attribute(&mut self, code: &Assembled, arguments: usize) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        out.put_short(code.max_stack, "the operand stack")?;
        out.put_short(code.max_locals.max(arguments), "the local variables")?;
        out.put_u32(u16::try_from(code.bytes.len()).map_err(|_| Error::TooLarge("the method"))?.into());
        out.extend_from_slice(&code.bytes);
        out.put_short(code.handlers.len(), "the exception table")?;
        for &value in code.handlers.iter().flatten() {
            out.put_short(value, "the method")?;
        }
        out.put_u16(code.stack_map.is_some().into());
        if let Some(table) = &code.stack_map {
            out.put_attribute(self.pool.utf8("StackMapTable"), table);
        }
        Ok(out)
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        out.put_u32(MAGIC);
        out.put_u32(VERSION.into());
        self.pool.write(&mut out)?;
        let (interfaces, attributes) = (0, 0);
        for value in [self.access.0, self.this_class, self.super_class, interfaces] {
            out.put_u16(value);
        }
        for members in [&self.fields, &self.methods] {
            out.put_short(members.len(), "the number of members")?;
            out.extend(members.iter().flatten());
        }
        out.put_u16(attributes);
        Ok(out)
    }
}
