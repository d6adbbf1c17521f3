use std::borrow::Cow;
use std::ops::Range;

use crate::{Error, Reader, Result};

pub(crate) mod tag {
    pub const UTF8: u8 = 1;
    pub const INTEGER: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const LONG: u8 = 5;
    pub const DOUBLE: u8 = 6;
    pub const CLASS: u8 = 7;
    pub const STRING: u8 = 8;
    pub const FIELD: u8 = 9;
    pub const METHOD: u8 = 10;
    pub const INTERFACE_METHOD: u8 = 11;
    pub const NAME_AND_TYPE: u8 = 12;
    pub const METHOD_HANDLE: u8 = 15;
    pub const METHOD_TYPE: u8 = 16;
    pub const DYNAMIC: u8 = 17;
    pub const INVOKE_DYNAMIC: u8 = 18;
    pub const MODULE: u8 = 19;
    pub const PACKAGE: u8 = 20;
}

/// The offset of index 0, and of the index after a `long` or `double`.
const UNUSABLE: u32 = u32::MAX;

/// A constant pool over owned or borrowed bytes. Entries are decoded when they are asked for.
#[derive(Debug, Clone, Default)]
pub struct Pool<B> {
    bytes: B,
    offsets: Vec<u32>,
}

pub type ConstantPool = Pool<Vec<u8>>;

/// A reference to a field or method.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct MemberRef<'a> {
    pub class: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
}

/// What `ldc` pushes.
#[derive(Debug, Clone, PartialEq)]
pub enum Literal<'a> {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// Unpaired surrogates are replaced here; [`Pool::string_units`] is exact.
    String(Cow<'a, str>),
    Class(Cow<'a, str>),
    /// A method handle, a method type or a dynamic constant.
    Linked,
}

impl ConstantPool {
    /// Reads the entries that follow `constant_pool_count`, as JVMTI's `GetConstantPool` gives them.
    pub fn parse(count: u16, bytes: &[u8]) -> Result<Self> {
        Ok(Pool::read(count, &mut Reader::new(bytes))?.into_owned())
    }

    pub fn borrowed(&self) -> Pool<&[u8]> {
        Pool { bytes: &self.bytes, offsets: self.offsets.clone() }
    }
}

impl<'a> Pool<&'a [u8]> {
    pub(crate) fn read(count: u16, reader: &mut Reader<'a>) -> Result<Self> {
        let bytes = reader.rest();
        let mut offsets = vec![UNUSABLE; usize::from(count).max(1)];
        let (mut index, mut offset) = (1, 0);
        while index < offsets.len() {
            // Every entry has at least three bytes.
            let Some(&[tag, high, low]) = bytes.get(offset..offset + 3) else { return Err(Error::Truncated) };
            offsets[index] = offset as u32;
            offset += match tag {
                tag::UTF8 => 3 + usize::from(u16::from_be_bytes([high, low])),
                tag::CLASS | tag::STRING | tag::METHOD_TYPE | tag::MODULE | tag::PACKAGE => 3,
                tag::METHOD_HANDLE => 4,
                tag::INTEGER | tag::FLOAT | tag::FIELD..=tag::NAME_AND_TYPE | tag::DYNAMIC | tag::INVOKE_DYNAMIC => 5,
                tag::LONG | tag::DOUBLE => {
                    index += 1;
                    9
                }
                _ => return Err(Error::BadConstant(index as u16)),
            };
            index += 1;
        }
        Ok(Self { bytes: reader.take(offset)?, offsets })
    }

    pub fn into_owned(self) -> ConstantPool {
        Pool { bytes: self.bytes.to_vec(), offsets: self.offsets }
    }
}

impl<B: AsRef<[u8]>> Pool<B> {
    /// The class file's `constant_pool_count`: one more than the last index.
    pub fn count(&self) -> u16 {
        self.offsets.len() as u16
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_ref()
    }

    fn entry(&self, index: u16) -> Result<(u8, Reader<'_>)> {
        match self.offsets.get(usize::from(index)) {
            None | Some(&UNUSABLE) => Err(Error::BadConstant(index)),
            Some(&offset) => {
                let mut reader = Reader::at(self.bytes(), offset as usize);
                Ok((reader.u8()?, reader))
            }
        }
    }

    fn tagged(&self, index: u16, tags: &[u8]) -> Result<Reader<'_>> {
        let (tag, reader) = self.entry(index)?;
        if tags.contains(&tag) { Ok(reader) } else { Err(Error::BadConstant(index)) }
    }

    /// A text entry, still in the class file's modified UTF-8.
    pub fn raw_utf8(&self, index: u16) -> Result<&[u8]> {
        let mut reader = self.tagged(index, &[tag::UTF8])?;
        let length = reader.u16()?;
        reader.take(length.into())
    }

    pub fn utf8(&self, index: u16) -> Result<Cow<'_, str>> {
        self.raw_utf8(index).map(simd_cesu8::mutf8::decode_lossy)
    }

    pub fn class_name(&self, index: u16) -> Result<Cow<'_, str>> {
        self.utf8(self.tagged(index, &[tag::CLASS])?.u16()?)
    }

    /// For each class, the place of its name in [`Pool::bytes`], and its index.
    pub(crate) fn classes(&self) -> impl Iterator<Item = (Range<usize>, u16)> {
        (1..self.count()).filter_map(|index| {
            let name = self.tagged(index, &[tag::CLASS]).ok()?.u16().ok()?;
            let length = self.raw_utf8(name).ok()?.len();
            let start = self.offsets[usize::from(name)] as usize + 3;
            Some((start..start + length, index))
        })
    }

    /// The field or method that an instruction names.
    pub fn member(&self, index: u16) -> Result<MemberRef<'_>> {
        let [class, name, descriptor] = self.raw_member(index)?.map(simd_cesu8::mutf8::decode_lossy);
        Ok(MemberRef { class, name, descriptor })
    }

    /// A member's class, name and descriptor, still in modified UTF-8.
    pub fn raw_member(&self, index: u16) -> Result<[&[u8]; 3]> {
        let mut member = self.tagged(index, &[tag::FIELD, tag::METHOD, tag::INTERFACE_METHOD])?;
        let class = self.tagged(member.u16()?, &[tag::CLASS])?.u16()?;
        let mut signature = self.tagged(member.u16()?, &[tag::NAME_AND_TYPE])?;
        Ok([self.raw_utf8(class)?, self.raw_utf8(signature.u16()?)?, self.raw_utf8(signature.u16()?)?])
    }

    /// The descriptor of a member reference, an `invokedynamic` or a dynamic constant, still in modified UTF-8.
    pub fn raw_descriptor(&self, index: u16) -> Result<&[u8]> {
        let tags = [tag::FIELD, tag::METHOD, tag::INTERFACE_METHOD, tag::DYNAMIC, tag::INVOKE_DYNAMIC];
        let second_operand = |mut reader: Reader<'_>| reader.u32().map(|both| both as u16);
        let name_and_type = second_operand(self.tagged(index, &tags)?)?;
        self.raw_utf8(second_operand(self.tagged(name_and_type, &[tag::NAME_AND_TYPE])?)?)
    }

    /// The number of its bootstrap method, its name and its descriptor.
    pub(crate) fn call_site(&self, index: u16) -> Result<(u16, Cow<'_, str>, Cow<'_, str>)> {
        let mut site = self.tagged(index, &[tag::INVOKE_DYNAMIC])?;
        let (number, mut signature) = (site.u16()?, self.tagged(site.u16()?, &[tag::NAME_AND_TYPE])?);
        Ok((number, self.utf8(signature.u16()?)?, self.utf8(signature.u16()?)?))
    }

    /// Its kind, and its member.
    pub(crate) fn method_handle(&self, index: u16) -> Result<(u8, MemberRef<'_>)> {
        let mut handle = self.tagged(index, &[tag::METHOD_HANDLE])?;
        Ok((handle.u8()?, self.member(handle.u16()?)?))
    }

    pub(crate) fn method_type(&self, index: u16) -> Result<Cow<'_, str>> {
        self.utf8(self.tagged(index, &[tag::METHOD_TYPE])?.u16()?)
    }

    pub fn literal(&self, index: u16) -> Result<Literal<'_>> {
        let (tag, mut reader) = self.entry(index)?;
        Ok(match tag {
            tag::INTEGER => Literal::Int(reader.i32()?),
            tag::FLOAT => Literal::Float(f32::from_bits(reader.u32()?)),
            tag::LONG => Literal::Long(reader.u64()? as i64),
            tag::DOUBLE => Literal::Double(f64::from_bits(reader.u64()?)),
            tag::STRING => Literal::String(self.utf8(reader.u16()?)?),
            tag::CLASS => Literal::Class(self.utf8(reader.u16()?)?),
            tag::METHOD_HANDLE | tag::METHOD_TYPE | tag::DYNAMIC => Literal::Linked,
            _ => return Err(Error::BadConstant(index)),
        })
    }

    /// The `char`s of a string constant, unpaired surrogates included.
    pub fn string_units(&self, index: u16) -> Result<Vec<u16>> {
        let mut text = Reader::new(self.raw_utf8(self.tagged(index, &[tag::STRING])?.u16()?)?);
        let mut units = Vec::new();
        while let Ok(first) = text.u8() {
            let (mask, continuations) = match first {
                0x00..=0x7f => (0x7f, 0),
                0xc0..=0xdf => (0x1f, 1),
                0xe0..=0xef => (0x0f, 2),
                _ => return Err(Error::BadConstant(index)),
            };
            let rest = text.take(continuations)?.iter();
            units.push(rest.fold(u16::from(first & mask), |unit, byte| unit << 6 | u16::from(byte & 0x3f)));
        }
        Ok(units)
    }
}
