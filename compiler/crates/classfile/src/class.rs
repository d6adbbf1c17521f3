//! The owned model of a class. Its fields are public so that it can be filled from JVMTI as well as from a file.

use crate::layout::{ClassLayout, CodeLayout, Handler};
use crate::{AccessFlags, ConstantPool, Reader, Result};

#[derive(Debug, Clone, Default)]
pub struct Class {
    pub name: String,
    pub access: AccessFlags,
    pub super_name: Option<String>,
    pub interfaces: Vec<String>,
    pub pool: ConstantPool,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub descriptor: String,
    pub access: AccessFlags,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Method {
    pub name: String,
    pub descriptor: String,
    pub access: AccessFlags,
    pub code: Option<Code>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Code {
    pub max_locals: u16,
    pub bytes: Vec<u8>,
    pub lines: Vec<Line>,
    pub locals: Vec<LocalVariable>,
    pub handlers: Vec<Handler>,
}

/// The source line of the instructions from `start` on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line {
    pub start: u32,
    pub line: u32,
}

/// A variable that lives in `slot` over the instructions `start..end`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LocalVariable {
    pub start: u32,
    pub end: u32,
    pub slot: u16,
    pub name: String,
    pub descriptor: String,
}

impl Class {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let layout = ClassLayout::parse(bytes)?;
        let text = |index| layout.pool.utf8(index).map(String::from);
        let class_name = |index| layout.pool.class_name(index).map(String::from);
        let fields = layout.fields.iter().map(|field| {
            Ok(Field { name: text(field.name)?, descriptor: text(field.descriptor)?, access: field.access })
        });
        let methods = layout.methods.iter().map(|method| {
            let code = layout.code(method)?.map(|code| Code::read(&layout, &code)).transpose()?;
            Ok(Method { name: text(method.name)?, descriptor: text(method.descriptor)?, access: method.access, code })
        });
        Ok(Self {
            name: class_name(layout.this_class)?,
            access: layout.access,
            super_name: (layout.super_class != 0).then(|| class_name(layout.super_class)).transpose()?,
            interfaces: layout.interfaces.iter().map(|&index| class_name(index)).collect::<Result<_>>()?,
            fields: fields.collect::<Result<_>>()?,
            methods: methods.collect::<Result<_>>()?,
            pool: layout.pool.into_owned(),
        })
    }

    /// A method that this class itself declares.
    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Method> {
        self.methods.iter().find(|method| method.name == name && method.descriptor == descriptor)
    }

    /// A field that this class itself declares.
    pub fn field(&self, name: &str, descriptor: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name && field.descriptor == descriptor)
    }
}

impl Code {
    /// Copies a method's code and debugging tables out of its class file.
    pub fn read(class: &ClassLayout<'_>, layout: &CodeLayout<'_>) -> Result<Self> {
        let mut code = Self {
            max_locals: layout.max_locals,
            bytes: layout.bytes.to_vec(),
            handlers: layout.handlers.clone(),
            ..Self::default()
        };
        for attribute in layout.attributes.clone() {
            let mut table = Reader::new(attribute.data);
            match class.pool.raw_utf8(attribute.name)? {
                b"LineNumberTable" => {
                    let source_map = class.source_map();
                    code.lines.extend(table.list(|row| {
                        Ok(Line { start: row.u16()?.into(), line: crate::own_line(&source_map, row.u16()?.into()) })
                    })?);
                }
                b"LocalVariableTable" => code.locals.extend(table.list(|row| LocalVariable::read(class, row))?),
                _ => {}
            }
        }
        Ok(code)
    }

    pub fn line_at(&self, bci: u32) -> Option<u32> {
        self.lines.iter().filter(|line| line.start <= bci).max_by_key(|line| line.start).map(|line| line.line)
    }

    pub fn local(&self, slot: u16, bci: u32) -> Option<&LocalVariable> {
        self.locals.iter().find(|local| local.slot == slot && (local.start..local.end).contains(&bci))
    }

    pub fn local_name(&self, slot: u16, bci: u32) -> Option<&str> {
        self.local(slot, bci).map(|local| local.name.as_str())
    }
}

impl LocalVariable {
    fn read(class: &ClassLayout<'_>, row: &mut Reader<'_>) -> Result<Self> {
        let start = u32::from(row.u16()?);
        Ok(Self {
            start,
            end: start + u32::from(row.u16()?),
            name: class.pool.utf8(row.u16()?)?.into(),
            descriptor: class.pool.utf8(row.u16()?)?.into(),
            slot: row.u16()?,
        })
    }
}
