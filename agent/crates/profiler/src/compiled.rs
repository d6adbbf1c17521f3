//! One method's machine code, and the bytecode that each part of it came from.

use std::iter::successors;

/// An instruction of a method, which is known by its id `M`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<M> {
    pub method: M,
    pub bci: u16,
}

/// Places share their callers, which keeps all of a large program's code within a few megabytes.
struct Scope {
    caller: u16,
    method: u16,
    bci: u16,
}

const NO_SCOPE: u16 = u16::MAX;

/// The bytes of an unrolled loop's body.
const NEAR: usize = 512;

pub struct Compiled<M> {
    pub method: M,
    pub start: usize,
    pub size: usize,
    /// Whether it was compiled while nobody asked for the places of other instructions.
    pub has_only_safepoints: bool,
    /// From the stack pointer to just above the return address.
    pub(crate) frame_size: Option<usize>,
    methods: Box<[M]>,
    scopes: Box<[Scope]>,
    /// Where each run of instructions ends, with its innermost scope.
    runs: Box<[(u32, u16)]>,
}

impl<M: Copy + Eq> Compiled<M> {
    /// `records` come in order of address. Each has the end of some instructions, and their place, outermost first.
    pub fn new(
        method: M,
        start: usize,
        code: &[u8],
        records: impl Iterator<Item = (usize, impl Iterator<Item = Place<M>>)>,
    ) -> Self {
        let (mut methods, mut scopes, mut runs) = (Vec::new(), Vec::new(), Vec::<(u32, u16)>::new());
        let mut open: Vec<(Place<M>, u16)> = Vec::new();
        'records: for (end, places) in records {
            let mut depth = 0;
            for place in places {
                if open.get(depth).is_none_or(|&(same, _)| same != place) {
                    if scopes.len() >= usize::from(NO_SCOPE) {
                        break 'records;
                    }
                    open.truncate(depth);
                    let method = methods.iter().rposition(|&known| known == place.method).unwrap_or_else(|| {
                        methods.push(place.method);
                        methods.len() - 1
                    });
                    let caller = open.last().map_or(NO_SCOPE, |&(_, scope)| scope);
                    open.push((place, scopes.len() as u16));
                    scopes.push(Scope { caller, method: method as u16, bci: place.bci });
                }
                depth += 1;
            }
            let scope = depth.checked_sub(1).map_or(NO_SCOPE, |innermost| open[innermost].1);
            runs.pop_if(|last| last.1 == scope);
            runs.push((end.wrapping_sub(start) as u32, scope));
        }
        let (methods, scopes, runs) = (methods.into(), scopes.into(), runs.into());
        Self {
            method,
            start,
            size: code.len(),
            has_only_safepoints: false,
            frame_size: frame_size(code),
            methods,
            scopes,
            runs,
        }
    }

    /// Those that it has code from.
    pub fn methods(&self) -> &[M] {
        &self.methods
    }

    /// An address in each of its runs of instructions.
    pub fn addresses(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().map(|&(end, _)| self.start + end as usize)
    }

    /// The places of the instruction that ends at `pc`, innermost first. That is the call for a return address, and
    /// for an interrupt the instruction that the processor was waiting for.
    pub fn places(&self, pc: usize) -> impl Iterator<Item = Place<M>> {
        let run = self.runs.partition_point(|&(end, _)| (end as usize) < pc - self.start);
        self.places_from(self.runs.get(run).map_or(NO_SCOPE, |&(_, index)| index))
    }

    fn places_from(&self, innermost: u16) -> impl Iterator<Item = Place<M>> {
        let scope = |index: u16| self.scopes.get(usize::from(index));
        successors(scope(innermost), move |inner| scope(inner.caller))
            .map(|scope| Place { method: self.methods[usize::from(scope.method)], bci: scope.bci })
    }

    /// Each inlined method with the calls that lead to it, innermost first.
    pub(crate) fn inlined_calls(&self) -> impl Iterator<Item = (M, impl Iterator<Item = Place<M>>)> {
        let inlined = self.scopes.iter().filter(|scope| scope.caller != NO_SCOPE);
        inlined.map(|scope| (self.methods[usize::from(scope.method)], self.places_from(scope.caller)))
    }

    /// An address in each run of instructions before `pc`, and in each after it, nearest first.
    pub fn neighbours(&self, pc: usize) -> [Vec<usize>; 2] {
        let (before, after) =
            self.runs.split_at(self.runs.partition_point(|&(end, _)| (end as usize) < pc - self.start));
        let near = |&(end, _): &(u32, u16)| Some(self.start + end as usize).filter(|end| end.abs_diff(pc) <= NEAR);
        [before.iter().rev().map_while(near).collect(), after.iter().map_while(near).collect()]
    }
}

/// Reads it from the `sub rsp` of the prologue, which may come after a `push rbp`.
fn frame_size(code: &[u8]) -> Option<usize> {
    const PUSH_RBP: &[u8] = &[0x55];
    const ENTER: &[u8] = &[0x55, 0x48, 0x8b, 0xec];
    const LONGEST_PROLOGUE: usize = 256;
    (0..code.len().min(LONGEST_PROLOGUE)).find_map(|at| {
        let reserved = match code[at..] {
            [0x48, 0x83, 0xec, bytes, ..] => bytes.into(),
            [0x48, 0x81, 0xec, a, b, c, d, ..] => u32::from_le_bytes([a, b, c, d]) as usize,
            _ => return None,
        };
        let has_pushed = code[..at].ends_with(PUSH_RBP) || code[..at].ends_with(ENTER);
        Some(reserved + size_of::<usize>() * (1 + usize::from(has_pushed)))
    })
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// 100 bytes of code with a frame of 32. Each record's places are pairs of method and index.
    pub fn compiled(start: usize, records: &[(usize, &[(usize, u16)])]) -> Compiled<usize> {
        let mut code = vec![0x55, 0x48, 0x83, 0xec, 16];
        code.resize(100, 0x90);
        let place = |&(method, bci): &(usize, u16)| Place { method, bci };
        Compiled::new(start, start, &code, records.iter().map(|&(end, places)| (start + end, places.iter().map(place))))
    }

    #[test]
    fn an_address_has_the_places_of_the_next_record() {
        let code =
            compiled(1000, &[(10, &[(1, 0)]), (20, &[(1, 4), (2, 7)]), (30, &[(1, 4), (2, 9)]), (40, &[(1, 4)])]);
        let at = |pc| Vec::from_iter(code.places(pc).map(|place| (place.method, place.bci)));
        assert_eq!([1000, 1010, 1040, 1041].map(at), [vec![(1, 0)], vec![(1, 0)], vec![(1, 4)], vec![]]);
        assert_eq!([1011, 1030].map(at), [[(2, 7), (1, 4)], [(2, 9), (1, 4)]]);
        assert_eq!(code.scopes.len(), 4);
        assert_eq!(code.neighbours(1025), [[1020, 1010], [1030, 1040]]);
        assert_eq!(code.neighbours(1545), [vec![1040], vec![]]);
    }

    #[test]
    fn both_kinds_of_prologue_give_the_frame_size() {
        assert_eq!(frame_size(&[0x89, 0x84, 0x24, 0, 0xc0, 0xfe, 0xff, 0x55, 0x48, 0x83, 0xec, 0x30]), Some(0x40));
        assert_eq!(frame_size(&[0x48, 0x81, 0xec, 0x18, 0, 0, 0, 0x48, 0x89, 0x6c, 0x24, 0x10]), Some(0x20));
        assert_eq!(frame_size(&[0x90, 0xc3]), None);
    }
}
