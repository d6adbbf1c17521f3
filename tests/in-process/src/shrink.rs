//! Takes from a failing loop whatever it does not need in order to fail.

use crate::language::Loop;

/// Declarations stay, so that the same inputs are drawn.
pub fn shrink(mut source: Loop, mut fails: impl FnMut(&Loop) -> bool) -> Loop {
    while let Some(smaller) = smaller_loops(&mut source).into_iter().find(&mut fails) {
        source = smaller;
    }
    source
}

fn smaller_loops(source: &mut Loop) -> Vec<Loop> {
    let mut candidates = Vec::new();
    for number in 0..source.statement_count() {
        let mut candidate = source.clone();
        candidate.change_statement(number, |block, position| _ = block.remove(position));
        candidates.push(candidate);
    }
    let mut operands = Vec::new();
    let size = source.expressions(|number, it| operands.extend(it.operands.iter().map(|it| (number, it.clone()))));
    for (chosen, operand) in operands.into_iter().rev() {
        let mut candidate = source.clone();
        candidate.expressions(|number, expression| {
            if number == chosen {
                *expression = operand.clone();
            }
        });
        candidate.add_casts();
        if candidate.expressions(|_, _| {}) < size {
            candidates.push(candidate);
        }
    }
    candidates
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generator::around;

    #[test]
    fn only_what_fails_is_left() {
        let source = around(&["sum += w;", "bytes[at] = (w ^ 77777) * 3;"], &mut fastrand::Rng::with_seed(1));
        let mut small = shrink(source, |candidate| candidate.to_string().contains(" ^ 77777"));
        assert_eq!(small.statement_count(), 1);
        assert!(!small.to_string().contains(" * 3"), "{small}");
    }
}
