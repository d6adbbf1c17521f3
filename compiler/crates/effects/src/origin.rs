use std::ops::BitOr;

use crate::Location;

const FIXED: [Location; 4] = [Location::Local, Location::Constant, Location::Field, Location::Static];

/// The locations that a reference may point into, as a bit set. It is empty for null and for primitives.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Origin(u64);

impl Origin {
    pub const NONE: Self = Self(0);
    pub const LOCAL: Self = Self(1);
    pub const CONSTANT: Self = Self(1 << 1);
    pub const FIELD: Self = Self(1 << 2);
    pub const STATIC: Self = Self(1 << 3);

    pub fn argument(slot: usize) -> Self {
        1u64.checked_shl((FIXED.len() + slot) as u32).map_or(Self::FIELD, Self)
    }

    pub fn locations(self) -> impl Iterator<Item = Location> {
        let end = (u64::BITS - self.0.leading_zeros()) as usize;
        let bits = (0..end).filter(move |bit| self.0 >> bit & 1 != 0);
        bits.map(|bit| FIXED.get(bit).copied().unwrap_or_else(|| Location::Argument((bit - FIXED.len()) as u8)))
    }

    /// The origin of a reference that is loaded from an object of this origin.
    pub fn loaded(self) -> Self {
        if self == Self::STATIC { self } else { Self::FIELD | Self(self.0 & Self::STATIC.0) }
    }

    /// A callee's origin as its caller sees it.
    pub fn substitute(self, arguments: &[Origin]) -> Self {
        let passed = self.locations().filter_map(|location| match location {
            Location::Argument(slot) => arguments.get(usize::from(slot)).copied(),
            _ => None,
        });
        passed.fold(Self(self.0 & ((1 << FIXED.len()) - 1)), Self::bitor)
    }

    /// Adds `other`, and says whether that changed anything.
    pub fn absorb(&mut self, other: Self) -> bool {
        let before = std::mem::replace(self, *self | other);
        *self != before
    }
}

impl BitOr for Origin {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
