//! The parts of a class file as slices of its bytes.

use std::borrow::Cow;
use std::ops::Range;

use crate::{AccessFlags, Error, NEWEST_VERSION, Pool, Reader, Result, own_line};

pub(crate) const MAGIC: u32 = 0xCAFE_BABE;
/// The offset of `constant_pool_count`, after the magic number and the version.
pub const POOL_COUNT_OFFSET: usize = 8;

#[derive(Debug, Clone)]
pub struct ClassLayout<'a> {
    pub bytes: &'a [u8],
    pub version: u16,
    pub pool: Pool<&'a [u8]>,
    /// The offset of the first byte after the constant pool.
    pub pool_end: usize,
    pub access: AccessFlags,
    pub this_class: u16,
    /// Zero for `java.lang.Object`.
    pub super_class: u16,
    pub interfaces: Vec<u16>,
    pub fields: Vec<MemberLayout<'a>>,
    pub methods: Vec<MemberLayout<'a>>,
    attributes: Attributes<'a>,
}

#[derive(Debug, Clone)]
pub struct MemberLayout<'a> {
    pub access: AccessFlags,
    pub name: u16,
    pub descriptor: u16,
    pub attributes: Attributes<'a>,
}

/// A list of attributes whose lengths have been checked.
#[derive(Debug, Clone)]
pub struct Attributes<'a> {
    reader: Reader<'a>,
    remaining: u16,
}

#[derive(Debug, Clone)]
pub struct Attribute<'a> {
    pub name: u16,
    pub data: &'a [u8],
    /// Where `data` lies in the bytes that the list was read from.
    pub span: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct CodeLayout<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: &'a [u8],
    pub handlers: Vec<Handler>,
    pub attributes: Attributes<'a>,
    /// Where the `Code` attribute's data lies in the class file.
    pub span: Range<usize>,
}

/// An exception handler at `target` for the instructions `start..end`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: u32,
    /// The constant that names the caught class; zero catches everything.
    pub catch_type: u16,
}

impl<'a> ClassLayout<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        if reader.u32()? != MAGIC {
            return Err(Error::NotAClassFile);
        }
        let (_minor, version) = (reader.u16()?, reader.u16()?);
        if version > NEWEST_VERSION {
            return Err(Error::TooNew(version));
        }
        let pool = Pool::read(reader.u16()?, &mut reader)?;
        Ok(Self {
            bytes,
            version,
            pool,
            pool_end: reader.position(),
            access: AccessFlags(reader.u16()?),
            this_class: reader.u16()?,
            super_class: reader.u16()?,
            interfaces: reader.list(Reader::u16)?,
            fields: reader.list(MemberLayout::read)?,
            methods: reader.list(MemberLayout::read)?,
            attributes: Attributes::read(&mut reader)?,
        })
    }

    /// The first attribute of the list that is called `name`.
    pub fn attribute(&self, attributes: &Attributes<'a>, name: &str) -> Option<Attribute<'a>> {
        attributes.clone().find(|attribute| self.pool.raw_utf8(attribute.name).is_ok_and(|raw| raw == name.as_bytes()))
    }

    /// A method's code; `None` if it is abstract or native.
    pub fn code(&self, method: &MemberLayout<'a>) -> Result<Option<CodeLayout<'a>>> {
        let Some(attribute) = self.attribute(&method.attributes, "Code") else { return Ok(None) };
        let mut reader = Reader::new(attribute.data);
        let (max_stack, max_locals) = (reader.u16()?, reader.u16()?);
        let length = u16::try_from(reader.u32()?).map_err(|_| Error::Malformed("code length"))?;
        let bytes = reader.take(length.into())?;
        let handlers = reader.list(|reader| {
            let (start, end, target) = (reader.u16()?.into(), reader.u16()?.into(), reader.u16()?.into());
            Ok(Handler { start, end, target, catch_type: reader.u16()? })
        })?;
        let attributes = Attributes::read(&mut reader)?;
        Ok(Some(CodeLayout { max_stack, max_locals, bytes, handlers, attributes, span: attribute.span }))
    }

    /// The source line of a bytecode index.
    pub fn line_at(&self, code: &CodeLayout<'a>, bci: u32) -> Option<u32> {
        let is_table = |attribute: &Attribute<'_>| self.pool.raw_utf8(attribute.name) == Ok(b"LineNumberTable");
        let rows = code
            .attributes
            .clone()
            .filter(is_table)
            .flat_map(|table| table.data.get(2..).unwrap_or_default().as_chunks().0);
        let lines = rows.map(|&row| u32::from_be_bytes(row)).map(|row| (row >> 16, row & 0xffff));
        lines
            .filter(|&(start, _)| start <= bci)
            .max_by_key(|&(start, _)| start)
            .map(|(_, line)| own_line(&self.source_map(), line))
    }

    /// Empty for most classes.
    pub fn source_map(&self) -> Cow<'a, str> {
        self.own_attribute("SourceDebugExtension").map_or("".into(), |it| String::from_utf8_lossy(it.data))
    }

    pub(crate) fn own_attribute(&self, name: &str) -> Option<Attribute<'a>> {
        self.attribute(&self.attributes, name)
    }

    /// The source name of a local at a bytecode index.
    pub fn local_name(&self, code: &CodeLayout<'a>, slot: u16, bci: u32) -> Option<String> {
        let is_table = |attribute: &Attribute<'_>| self.pool.raw_utf8(attribute.name) == Ok(b"LocalVariableTable");
        let tables = code.attributes.clone().filter(is_table);
        let mut rows = tables.flat_map(|table| table.data.get(2..).unwrap_or_default().as_chunks::<10>().0);
        rows.find_map(|row| {
            let [start, length, name, _, held] = [0, 2, 4, 6, 8].map(|at| u16::from_be_bytes([row[at], row[at + 1]]));
            let is_live = bci.checked_sub(start.into()).is_some_and(|offset| offset < length.into());
            (held == slot && is_live).then(|| self.pool.utf8(name).ok().map(Into::into))?
        })
    }
}

impl<'a> MemberLayout<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let (access, name, descriptor) = (AccessFlags(reader.u16()?), reader.u16()?, reader.u16()?);
        Ok(Self { access, name, descriptor, attributes: Attributes::read(reader)? })
    }
}

impl<'a> Attributes<'a> {
    /// Where the next attribute starts, in the bytes that the list was read from.
    pub fn offset(&self) -> usize {
        self.reader.position()
    }

    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let remaining = reader.u16()?;
        let list = Self { reader: reader.clone(), remaining };
        for _ in 0..remaining {
            Attribute::read(reader)?;
        }
        Ok(list)
    }
}

impl<'a> Iterator for Attributes<'a> {
    type Item = Attribute<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        self.remaining = self.remaining.checked_sub(1)?;
        Attribute::read(&mut self.reader).ok()
    }
}

impl<'a> Attribute<'a> {
    #[inline]
    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let (name, length) = (reader.u16()?, reader.u32()?);
        let start = reader.position();
        let data = reader.take(length as usize)?;
        Ok(Self { name, data, span: start..reader.position() })
    }
}
