//! Memory that touches an unmapped page at one end, chosen at random, and has known bytes at the other.

use std::ops::Range;

use dynasmrt::cache_control::{prepare_for_execution, synchronize_icache};
use fastrand::Rng;

/// The largest that any system has.
const PAGE: usize = 64 << 10;
/// Only the pages that are used take any memory.
const USABLE: usize = 64 << 20;
const MARGIN: usize = 512;
const FILLER: u8 = 0xa5;

/// Mapping is slow, so one call after another uses the same arenas.
pub struct Arenas {
    data: Vec<Arena>,
    code: Arena,
}

impl Default for Arenas {
    fn default() -> Self {
        Self { data: Vec::new(), code: Arena::new(libc::PROT_EXEC) }
    }
}

pub struct Arena {
    /// With a guard page at each end.
    mapping: *mut u8,
    contents: Range<usize>,
    /// How many of those bytes come before the elements.
    header: usize,
}

impl Arenas {
    /// One arena for each of `memories`, holding its header and then a copy of it.
    pub fn load<'a>(
        &mut self,
        memories: impl ExactSizeIterator<Item = (Vec<u8>, &'a [u8])>,
        random: &mut Rng,
    ) -> &[Arena] {
        let count = memories.len();
        self.data.resize_with(self.data.len().max(count), || Arena::new(libc::PROT_NONE));
        self.data
            .iter_mut()
            .zip(memories)
            .for_each(|(arena, (header, bytes))| arena.load(&header, bytes, random.bool()));
        &self.data[..count]
    }

    /// The address of a kernel, which replaces the last one.
    pub fn install(&mut self, kernel: &[u8]) -> usize {
        self.code.load(&[], kernel, true);
        synchronize_icache(self.code.bytes());
        prepare_for_execution(self.code.bytes());
        self.code.address() as usize
    }
}

impl Arena {
    /// It can be read and written, and has any further `protection`.
    fn new(protection: i32) -> Self {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the mapping is new, and the part whose protection changes lies inside it.
        let mapping = unsafe {
            let mapping = libc::mmap(std::ptr::null_mut(), USABLE + 2 * PAGE, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(mapping, libc::MAP_FAILED);
            assert_eq!(libc::mprotect(mapping.add(PAGE), USABLE, libc::PROT_READ | libc::PROT_WRITE | protection), 0);
            mapping
        };
        Self { mapping: mapping.cast(), contents: 0..0, header: 0 }
    }

    fn margin(&self) -> Range<usize> {
        let Range { start, end } = self.contents;
        if start == 0 { end..end + MARGIN } else { start - MARGIN..start }
    }

    fn load(&mut self, header: &[u8], bytes: &[u8], at_start: bool) {
        let start = if at_start { 0 } else { USABLE - header.len() - bytes.len() };
        (self.contents, self.header) = (start..start + header.len() + bytes.len(), header.len());
        // SAFETY: this part is mapped and writable, and `self` is borrowed exclusively.
        let usable = unsafe { std::slice::from_raw_parts_mut(self.mapping.add(PAGE), USABLE) };
        let (front, rest) = usable[self.contents.clone()].split_at_mut(header.len());
        front.copy_from_slice(header);
        rest.copy_from_slice(bytes);
        usable[self.margin()].fill(FILLER);
    }

    fn usable(&self) -> &[u8] {
        // SAFETY: this part is mapped, and no kernel runs while the slice is in use.
        unsafe { std::slice::from_raw_parts(self.mapping.add(PAGE), USABLE) }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.usable()[self.contents.clone()][self.header..]
    }

    pub fn header(&self) -> &[u8] {
        &self.usable()[self.contents.clone()][..self.header]
    }

    pub fn address(&self) -> i64 {
        (self.mapping.expose_provenance() + PAGE + self.contents.start + self.header) as i64
    }

    pub fn margin_is_untouched(&self) -> bool {
        self.usable()[self.margin()] == [FILLER; MARGIN]
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: the arena owns the mapping.
        unsafe { libc::munmap(self.mapping.cast(), USABLE + 2 * PAGE) };
    }
}
