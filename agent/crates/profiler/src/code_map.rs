//! All compiled code by address, and the walk of a stack through it.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::iter::successors;
use std::ops::Range;
use std::sync::Arc;

use crate::{Compiled, Snapshot};

const WORD: usize = size_of::<usize>();

pub struct CodeMap<M> {
    /// By start, each with the number of those that were added before it.
    code: BTreeMap<usize, (Arc<Compiled<M>>, u64)>,
    added: u64,
}

impl<M> Default for CodeMap<M> {
    fn default() -> Self {
        Self { code: BTreeMap::new(), added: 0 }
    }
}

/// A frame of compiled code.
pub struct Activation<M> {
    pub code: Arc<Compiled<M>>,
    pub pc: usize,
    sp: usize,
}

impl<M> Activation<M> {
    /// Its addresses on the stack, up to and with the return address.
    pub fn frame(&self) -> Option<Range<usize>> {
        Some(self.sp..self.sp + self.code.frame_size?)
    }
}

impl<M: Copy + Eq + Hash> CodeMap<M> {
    pub fn has(&self, method: M, start: usize, size: usize) -> bool {
        self.code.get(&start).is_some_and(|(code, _)| code.method == method && code.size == size)
    }

    /// The size of the newest code of each method that has code from a method which `is_changed`.
    pub fn size_depending_on(&self, is_changed: impl Fn(M) -> bool) -> usize {
        let mut newest = HashMap::new();
        for (code, age) in self.code.values().filter(|(code, _)| code.methods().iter().any(|&it| is_changed(it))) {
            let known = newest.entry(code.method).or_insert((age, code));
            *known = if age > known.0 { (age, code) } else { *known };
        }
        newest.values().map(|(_, code)| code.size).sum()
    }
}

impl<M> CodeMap<M> {
    /// Replaces whatever was at those addresses.
    pub fn add(&mut self, code: Compiled<M>) {
        while let Some(stale) = self.last_before(code.start + code.size).filter(|it| it.start + it.size > code.start) {
            let start = stale.start;
            self.remove(start);
        }
        self.added += 1;
        self.code.insert(code.start, (Arc::new(code), self.added));
    }

    pub fn remove(&mut self, start: usize) {
        self.code.remove(&start);
    }

    fn last_before(&self, address: usize) -> Option<&Arc<Compiled<M>>> {
        self.code.range(..address).next_back().map(|(_, (code, _))| code)
    }

    fn activation(&self, pc: usize, sp: usize) -> Option<Activation<M>> {
        let code = self.last_before(pc.checked_add(1)?).filter(|code| pc < code.start + code.size)?;
        Some(Activation { code: code.clone(), pc, sp })
    }

    /// The newest compiled frames, newest first. They end at the first interpreted caller.
    pub fn walk(&self, snapshot: &Snapshot) -> Vec<Activation<M>> {
        let returning_at = |slot: usize| self.activation(snapshot.word_at(slot)?, slot + WORD);
        let caller = |callee: &Activation<M>| returning_at(callee.sp + callee.code.frame_size? - WORD);
        // A stub without a frame has its return address on top, as a method has in its prologue and epilogue.
        let without_frame = || returning_at(snapshot.sp).or_else(|| returning_at(snapshot.sp + WORD));
        match self.activation(snapshot.pc, snapshot.sp) {
            Some(top) => {
                let callers = successors(caller(&top).or_else(without_frame), caller);
                [top].into_iter().chain(callers).collect()
            }
            // The JVM's stubs and its C++ keep a chain of frame pointers.
            None => {
                let by_chain = snapshot.frame_pointers().find_map(|fp| returning_at(fp.checked_add(WORD)?));
                successors(returning_at(snapshot.sp).or(by_chain), caller).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiled::tests::compiled;

    const SP: usize = 8000;

    fn map() -> CodeMap<usize> {
        let mut map = CodeMap::default();
        [1000, 2000, 3000].into_iter().for_each(|start| map.add(compiled(start, &[])));
        map
    }

    fn walk(map: &CodeMap<usize>, pc: usize, fp: usize, stack: &[usize]) -> Vec<usize> {
        map.walk(&Snapshot::new(1, [pc, SP, fp], stack)).iter().map(|frame| frame.pc).collect()
    }

    #[test]
    fn a_stale_return_address_inside_a_frame_is_passed_over() {
        assert_eq!(walk(&map(), 1050, 0, &[3077, 3077, 0, 2040, 1011, 0, 0, 3020]), [1050, 2040, 3020]);
    }

    #[test]
    fn a_stub_of_the_jvm_counts_for_its_caller() {
        assert_eq!(walk(&map(), 77, SP + 8, &[0, SP + 24, 78, 0, 2040, 0, 0, 0, 3020]), [2040, 3020]);
        assert_eq!(walk(&map(), 77, 0, &[2040]), [2040]);
    }

    #[test]
    fn garbage_ends_the_walk() {
        assert_eq!(walk(&map(), usize::MAX, usize::MAX, &[usize::MAX; 9]), []);
        assert_eq!(walk(&map(), 77, SP, &[SP]), []);
    }

    #[test]
    fn new_code_replaces_what_it_overlaps() {
        let mut map = map();
        map.add(compiled(1950, &[]));
        assert_eq!([1099, 1100, 1960, 2060].map(|pc| walk(&map, pc, 0, &[]).len()), [1, 0, 1, 0]);
    }
}
