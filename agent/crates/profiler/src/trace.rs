//! The compiled frames of one sample, as evidence of which method a call reaches.

use std::sync::Arc;

use crate::{Activation, Compiled, Place};

#[derive(Clone)]
pub struct Trace<M> {
    /// The newest first.
    frames: Vec<(Arc<Compiled<M>>, usize)>,
}

impl<M: Copy + Eq> Trace<M> {
    pub fn new(frames: &[Activation<M>]) -> Self {
        Self { frames: frames.iter().map(|frame| (frame.code.clone(), frame.pc)).collect() }
    }

    /// Whether HotSpot has inlined all that the sample was in.
    pub fn is_one_frame(&self) -> bool {
        self.frames.len() == 1
    }

    pub fn has_same_code(&self, other: &Self) -> bool {
        self.frames.iter().map(|it| it.0.start).eq(other.frames.iter().map(|it| it.0.start))
    }

    /// What the last of `calls` reached in the sample, or wherever its frames' code has a callee inlined. Each of `calls`
    /// is in the callee of the one before. Also says for how many of them, from the last, that agrees with the evidence.
    pub fn callee(&self, calls: &[Place<M>]) -> Option<(usize, M)> {
        let (mut best, mut callers) = (None::<(usize, M)>, Vec::new());
        let mut weigh = |callee: M, places: &mut dyn Iterator<Item = Place<M>>| {
            let agreed = places.zip(calls.iter().rev()).take_while(|(seen, asked)| seen == *asked).count();
            best = if agreed > best.map_or(0, |it| it.0) { Some((agreed, callee)) } else { best };
        };
        for (code, pc) in self.frames.iter().rev() {
            weigh(code.method, &mut callers.iter().rev().copied());
            for (callee, places) in code.inlined_calls() {
                weigh(callee, &mut places.chain(callers.iter().rev().copied()));
            }
            callers.extend(Vec::from_iter(code.places(*pc)).into_iter().rev());
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compiled::tests::compiled;

    #[test]
    fn a_method_that_is_called_twice_has_the_callee_of_each_call() {
        let outer = compiled(1000, &[(10, &[(1000, 4), (7, 2), (8, 0)]), (20, &[(1000, 4), (7, 9), (7, 2)])]);
        let trace = Trace { frames: vec![(Arc::new(compiled(2000, &[])), 2005), (Arc::new(outer), 1015)] };
        let callee = |calls: &[(usize, u16)]| {
            trace.callee(&Vec::from_iter(calls.iter().map(|&(method, bci)| Place { method, bci })))
        };
        assert_eq!(callee(&[(1000, 4), (7, 2)]), Some((2, 8)));
        assert_eq!(callee(&[(1000, 4), (7, 9), (7, 2)]), Some((3, 2000)));
        assert_eq!(callee(&[(1000, 5)]), None);
    }
}
