use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Put;
use crate::pool::{Pool, tag};
use crate::{Error, Result};

/// Collects constants, sharing equal ones. An overflow is reported once, by [`PoolBuilder::write`].
#[derive(Debug, Clone)]
pub struct PoolBuilder {
    count: usize,
    bytes: Vec<u8>,
    /// Each shared entry's place in `bytes`, and its index.
    known: HashTable<(Range<usize>, u16)>,
    /// The place in `bytes` of the name of each class in the pool that this builder continues, and its index.
    inherited_classes: Vec<(Range<usize>, u16)>,
    hasher: RandomState,
    text_too_long: bool,
}

impl Default for PoolBuilder {
    fn default() -> Self {
        Self::after(1)
    }
}

impl PoolBuilder {
    /// Starts with the entries of `pool`. Its classes are reused, because a second entry for a class can crash a JVM
    /// that has an AOT cache (JDK-8376185).
    pub fn continuing(pool: &Pool<impl AsRef<[u8]>>) -> Self {
        Self { bytes: pool.bytes().to_vec(), inherited_classes: pool.classes().collect(), ..Self::after(pool.count()) }
    }

    /// Numbers its entries as if a pool whose `constant_pool_count` is `count` came first.
    pub fn after(count: u16) -> Self {
        Self {
            count: count.into(),
            bytes: Vec::new(),
            known: HashTable::new(),
            inherited_classes: Vec::new(),
            hasher: RandomState::default(),
            text_too_long: false,
        }
    }

    /// How many more indices are free.
    pub fn room(&self) -> usize {
        usize::from(u16::MAX).saturating_sub(self.count)
    }

    /// Writes the count and the entries.
    pub fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        if self.text_too_long {
            return Err(Error::TooLarge("a text constant"));
        }
        out.put_short(self.count, "the constant pool")?;
        out.extend_from_slice(&self.bytes);
        Ok(())
    }

    /// Returns the entry's place in `bytes`.
    fn write_entry(&mut self, tag: u8, parts: &[&[u8]]) -> Range<usize> {
        let start = self.bytes.len();
        self.bytes.push(tag);
        parts.iter().for_each(|part| self.bytes.extend_from_slice(part));
        start..self.bytes.len()
    }

    fn next_index(&mut self, tag: u8) -> u16 {
        let index = self.count as u16;
        self.count += if matches!(tag, tag::LONG | tag::DOUBLE) { 2 } else { 1 };
        index
    }

    fn intern(&mut self, tag: u8, parts: &[&[u8]]) -> u16 {
        let place = self.write_entry(tag, parts);
        let entry = &self.bytes[place.clone()];
        let hash = self.hasher.hash_one(entry);
        if let Some(&(_, index)) = self.known.find(hash, |(known, _)| self.bytes[known.clone()] == *entry) {
            self.bytes.truncate(place.start);
            return index;
        }
        let index = self.next_index(tag);
        self.known.insert_unique(hash, (place, index), |(known, _)| self.hasher.hash_one(&self.bytes[known.clone()]));
        index
    }

    pub fn utf8(&mut self, text: &str) -> u16 {
        let encoded = simd_cesu8::mutf8::encode(text);
        self.text_too_long |= encoded.len() > u16::MAX.into();
        self.intern(tag::UTF8, &[&(encoded.len() as u16).to_be_bytes(), &encoded])
    }

    pub fn int(&mut self, value: i32) -> u16 {
        self.intern(tag::INTEGER, &[&value.to_be_bytes()])
    }

    pub fn long(&mut self, value: i64) -> u16 {
        self.intern(tag::LONG, &[&value.to_be_bytes()])
    }

    pub fn float(&mut self, value: f32) -> u16 {
        self.intern(tag::FLOAT, &[&value.to_be_bytes()])
    }

    pub fn double(&mut self, value: f64) -> u16 {
        self.intern(tag::DOUBLE, &[&value.to_be_bytes()])
    }

    pub fn string(&mut self, text: &str) -> u16 {
        let text = self.utf8(text);
        self.intern(tag::STRING, &[&text.to_be_bytes()])
    }

    /// `name` is an internal class name, or an array's descriptor.
    pub fn class(&mut self, name: &str) -> u16 {
        let encoded = simd_cesu8::mutf8::encode(name);
        if let Some((_, index)) = self.inherited_classes.iter().find(|(it, _)| self.bytes[it.clone()] == *encoded) {
            return *index;
        }
        let name = self.utf8(name);
        self.intern(tag::CLASS, &[&name.to_be_bytes()])
    }

    fn member_operands(&mut self, class: &str, name: &str, descriptor: &str) -> [u8; 4] {
        let (class, name, descriptor) = (self.class(class), self.utf8(name), self.utf8(descriptor));
        let signature = self.intern(tag::NAME_AND_TYPE, &[&name.to_be_bytes(), &descriptor.to_be_bytes()]);
        (u32::from(class) << 16 | u32::from(signature)).to_be_bytes()
    }

    pub fn field(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        let operands = self.member_operands(class, name, descriptor);
        self.intern(tag::FIELD, &[&operands])
    }

    pub fn method(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        let operands = self.member_operands(class, name, descriptor);
        self.intern(tag::METHOD, &[&operands])
    }

    pub fn interface_method(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        let operands = self.member_operands(class, name, descriptor);
        self.intern(tag::INTERFACE_METHOD, &[&operands])
    }

    /// A method reference that no other instruction shares, so that the JVM links it separately.
    pub fn unshared_method(&mut self, class: &str, name: &str, descriptor: &str) -> u16 {
        let operands = self.member_operands(class, name, descriptor);
        self.write_entry(tag::METHOD, &[&operands]);
        self.next_index(tag::METHOD)
    }
}
