//! The counterpart of the reader.

use crate::{Error, Result};

/// Big-endian output.
pub trait Put {
    fn put_u16(&mut self, value: u16);
    fn put_u32(&mut self, value: u32);

    /// Writes a count, offset or length that the format keeps in 16 bits.
    fn put_short(&mut self, value: impl TryInto<u16>, what: &'static str) -> Result<()> {
        self.put_u16(value.try_into().map_err(|_| Error::TooLarge(what))?);
        Ok(())
    }

    fn put_attribute(&mut self, name: u16, data: &[u8]);
}

impl Put for Vec<u8> {
    fn put_u16(&mut self, value: u16) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    fn put_u32(&mut self, value: u32) {
        self.extend_from_slice(&value.to_be_bytes());
    }

    fn put_attribute(&mut self, name: u16, data: &[u8]) {
        self.put_u16(name);
        self.put_u32(data.len() as u32);
        self.extend_from_slice(data);
    }
}
