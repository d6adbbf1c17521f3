//! Group testing: few of a program's intrinsics matter, so most can be cleared in one run.

use anyhow::Result;

/// The groups that are worth measuring, one by one, and everything else.
#[derive(Debug, PartialEq)]
pub struct Screened<T> {
    pub suspects: Vec<Vec<T>>,
    pub cleared: Vec<T>,
}

/// Halves the groups that `is_suspect` until single members remain. Once it has no answer, groups stay whole.
pub fn screen<T: Clone>(
    groups: &[&[T]],
    mut is_suspect: impl FnMut(&[T]) -> Result<Option<bool>>,
) -> Result<Screened<T>> {
    let mut screened = Screened { suspects: Vec::new(), cleared: Vec::new() };
    for group in groups.iter().filter(|group| !group.is_empty()) {
        screened.test(group, &mut is_suspect)?;
    }
    Ok(screened)
}

impl<T: Clone> Screened<T> {
    /// Returns whether the group was cleared.
    fn test(&mut self, group: &[T], is_suspect: &mut impl FnMut(&[T]) -> Result<Option<bool>>) -> Result<bool> {
        let answer = is_suspect(group)?;
        match answer {
            Some(true) => self.narrow(group, is_suspect)?,
            Some(false) => self.cleared.extend_from_slice(group),
            None => self.suspects.push(group.to_vec()),
        }
        Ok(answer == Some(false))
    }

    fn narrow(&mut self, group: &[T], is_suspect: &mut impl FnMut(&[T]) -> Result<Option<bool>>) -> Result<()> {
        if group.len() == 1 {
            self.suspects.push(group.to_vec());
            return Ok(());
        }
        let (first, second) = group.split_at(group.len() / 2);
        // If the first half is cleared, the second needs no test.
        if self.test(first, is_suspect)? {
            self.narrow(second, is_suspect)
        } else {
            self.test(second, is_suspect).map(drop)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_culprits_is_found_in_few_tests() {
        let all: Vec<_> = (0..32).collect();
        for (first, second) in all.iter().flat_map(|&first| (0..first).map(move |second| (first, second))) {
            let mut tests = 0;
            let screened = screen(&[&all], |group| {
                tests += 1;
                Ok(Some(group.contains(&first) || group.contains(&second)))
            });
            let screened = screened.unwrap();
            assert_eq!((screened.suspects, screened.cleared.len()), (vec![vec![second], vec![first]], 30));
            assert!(tests <= 19, "{tests}");
        }
    }

    #[test]
    fn groups_stay_whole_once_time_is_up() {
        let mut answers = [Some(true), Some(false)].into_iter();
        let screened = screen(&[&[1, 2, 3, 4, 5, 6, 7, 8]], |_| Ok(answers.next().flatten())).unwrap();
        assert_eq!(screened, Screened { suspects: vec![vec![5, 6], vec![7, 8]], cleared: vec![1, 2, 3, 4] });
    }
}
