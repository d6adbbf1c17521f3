//! A function of a byte, as the compiler has worked it out.

use crate::Stamp;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tabulation {
    /// The low byte of each value, by the low byte of its argument.
    pub bytes: [u8; Tabulation::ENTRIES],
    /// Within the signed or the unsigned bytes.
    pub range: Stamp,
    /// The commonest byte. Arguments that cannot occur have it too.
    pub usual: u8,
}

impl Tabulation {
    pub const ENTRIES: usize = 256;
    pub const ROW: usize = 16;

    /// From arguments and their values. `None` unless those fit a byte.
    pub fn new(values: &[(i64, i64)]) -> Option<Tabulation> {
        let range = values.iter().map(|&(_, value)| Stamp::new(value, value)).reduce(Stamp::union)?;
        let mut counts = [0; Tabulation::ENTRIES];
        values.iter().for_each(|&(_, value)| counts[usize::from(value as u8)] += 1);
        let usual = (0..=u8::MAX).max_by_key(|&byte| counts[usize::from(byte)])?;
        let mut bytes = [usual; Tabulation::ENTRIES];
        values.iter().for_each(|&(argument, value)| bytes[usize::from(argument as u8)] = value as u8);
        (range.lane_bits() == 8).then_some(Tabulation { bytes, range, usual })
    }

    pub fn at(&self, argument: i64) -> i64 {
        let byte = self.bytes[usize::from(argument as u8)];
        if self.range.low < 0 { (byte as i8).into() } else { byte.into() }
    }

    /// Each run of [`Tabulation::ROW`] entries that has another byte than the usual, with its first argument.
    pub fn uncommon_rows(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let rows = (0..).step_by(Tabulation::ROW).zip(self.bytes.chunks(Tabulation::ROW));
        rows.filter(|(_, row)| row.iter().any(|&byte| byte != self.usual))
    }
}
