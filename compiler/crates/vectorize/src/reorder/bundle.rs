//! Lanes whose elements are far apart move 16 bytes each at once, where a run reads or writes all of those.

use super::expand::Flat;
use super::nest::Nest;
use super::tree::{Access, Item};

/// The positions of items that have neighbouring elements, lowest first. Reads are all made at the first of these in the
/// run, and writes at the last. Exact, since nothing in between may touch what is moved past it.
pub fn bundles(nest: &Nest<'_>, flat: &Flat) -> Vec<Vec<usize>> {
    let (Some(lanes), mut found) = (flat.lanes, Vec::<Vec<usize>>::new()) else { return Vec::new() };
    let scattered = |position: usize| {
        let (access, writes) = flat.items[position].access()?;
        let is_certain =
            !matches!(flat.items[position], Item::Write { when, .. } if nest.graph.as_constant(when) != Some(1));
        (is_certain && access.has(lanes.numbers) && access.unit_step(lanes.numbers).is_none())
            .then_some((access, writes))
    };
    let mut candidates = Vec::from_iter((0..flat.items.len()).filter_map(|it| Some((it, scattered(it)?))));
    candidates.sort_by_key(|(_, (access, _))| access.element().constant_term());
    for &(_, (lowest, writes)) in &candidates {
        let count = 16 / nest.memories[lowest.memory].elem.size();
        let member = |distance| {
            let is_free = |position| !found.iter().any(|it| it.contains(position));
            let mut alike = candidates.iter().filter(|(position, it)| it.1 == writes && is_free(position));
            alike.find(|(_, (other, _))| lowest.distance_to(other) == Some(distance)).map(|it| it.0)
        };
        let members: Option<Vec<usize>> = (0..count.into()).map(member).collect();
        let members = members.filter(|it| count <= lanes.count.min(4) && can_move(flat, it, writes, &found));
        found.extend(members);
    }
    found
}

/// Where a bundle is made.
pub fn place(members: &[usize], writes: bool) -> usize {
    members.iter().copied().reduce(if writes { usize::max } else { usize::min }).unwrap_or(0)
}

/// An item of another bundle moves as well, so it counts wherever that bundle spans.
fn can_move(flat: &Flat, members: &[usize], writes: bool, others: &[Vec<usize>]) -> bool {
    let span = |members: &[usize]| place(members, false)..=place(members, true);
    let own = span(members);
    let overlapping = others.iter().filter(|it| span(it).start() <= own.end() && own.start() <= span(it).end());
    let access = |position: usize| flat.items[position].access();
    let is_disturbed = |member: usize| {
        let Some((moved, _)) = access(member) else { return true };
        let passed = if writes { member..=*own.end() } else { *own.start()..=member };
        let meets = |(other, other_writes): (&std::rc::Rc<Access>, bool)| {
            (writes || other_writes) && flat.may_meet_in_a_pass(moved, other)
        };
        let mut positions = passed.filter(|&it| it != member).chain(overlapping.clone().flatten().copied());
        positions.any(|it| access(it).is_none_or(meets))
    };
    !members.iter().any(|&member| is_disturbed(member))
}
