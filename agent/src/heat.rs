//! When a loop is hot: once it has been entered often, or less often on much data.

use std::collections::VecDeque;
use std::iter::successors;
use std::time::Instant;

use hotstub_jvm::{Env, Object, Value};

/// The fuel for a hook that need not call again.
pub const NEVER_AGAIN: i32 = i32::MAX;

/// In elements. It is a few milliseconds of a scalar loop, which is what compiling and linking a stub costs.
const HOT_WORK: u64 = 1 << 22;

/// What an entry counts for however little data it has, so that 65,536 entries make any loop hot.
const LEAST_WEIGHT: u64 = 64;

/// For a loop whose data is in static fields, where a hook cannot point to it.
const UNKNOWN_WEIGHT: u64 = 1 << 17;

/// How many objects to look at in search of a hint's data.
const SEARCH_LIMIT: usize = 16;

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Cold { fuel: i32 },
    Hot,
}

#[derive(Default)]
pub struct Heat {
    entries: u64,
    work: u64,
    fuel: u64,
    hot_since: Option<Instant>,
}

impl Heat {
    pub fn entries(&self) -> u64 {
        self.entries
    }

    pub fn hot_since(&self) -> Option<Instant> {
        self.hot_since
    }

    /// Most loops run once or twice, and are not worth a look at their data.
    pub fn wants_weight(&self) -> bool {
        self.entries > 0
    }

    /// Counts the entries since the last call, as if each had had `weight` elements.
    pub fn refuel(&mut self, weight: u64, eager: bool) -> Verdict {
        let (entries, weight) = (self.fuel + 1, weight.max(LEAST_WEIGHT));
        self.entries += entries;
        self.work += entries * weight;
        if eager || self.work >= HOT_WORK {
            self.hot_since.get_or_insert_with(Instant::now);
            self.fuel = 0;
            return Verdict::Hot;
        }
        self.fuel = (3 * self.entries).min((HOT_WORK - self.work).div_ceil(weight)) - 1;
        Verdict::Cold { fuel: self.fuel as i32 }
    }
}

/// The length of the longest array or buffer that the hint is, or that it leads to.
pub fn weigh(env: &Env, hint: Option<&Object>) -> u64 {
    let Some(hint) = hint else { return UNKNOWN_WEIGHT };
    let mut pending = VecDeque::from_iter(env.retain(hint));
    let mut longest = 0;
    for _ in 0..SEARCH_LIMIT {
        let Some(object) = pending.pop_front() else { break };
        longest = longest.max(look_into(env, &object, &mut pending));
    }
    longest as u64
}

/// Returns how many elements the object itself holds, and queues the objects that it refers to.
fn look_into(env: &Env, object: &Object, pending: &mut VecDeque<Object>) -> i32 {
    if let Some(array) = env.as_array(object) {
        let Some(Value::Reference(first)) = env.element(&array, 0) else { return array.length() };
        pending.extend(first);
        return 0;
    }
    let mut capacity = 0;
    for class in successors(env.class_of(object).ok(), |class| env.superclass(class)) {
        for field in env.fields(&class).unwrap_or_default() {
            match env.read(Some(object), &field) {
                // Arrays go first, so that the limit cannot hide them behind other objects.
                Some(Value::Reference(Some(array))) if field.descriptor().starts_with('[') => pending.push_front(array),
                Some(Value::Reference(other)) => pending.extend(other),
                // A direct buffer has no array.
                Some(Value::Int(value)) if field.name() == "capacity" => capacity = capacity.max(value),
                _ => {}
            }
        }
    }
    capacity
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The entries and the calls to the agent that it takes to turn hot.
    fn until_hot(weight: u64) -> (u64, usize) {
        let mut heat = Heat::default();
        let calls = (1..).find(|_| heat.refuel(if heat.wants_weight() { weight } else { 0 }, false) == Verdict::Hot);
        (heat.entries(), calls.unwrap())
    }

    #[test]
    fn a_loop_over_little_data_needs_many_entries_but_few_calls() {
        assert_eq!(until_hot(8), (65_536, 9));
    }

    #[test]
    fn a_loop_over_much_data_needs_few_entries() {
        assert_eq!(until_hot(16_384).0, 257);
        assert_eq!(until_hot(i32::MAX as u64).0, 4);
    }

    #[test]
    fn eager_makes_the_first_entry_hot() {
        assert_eq!(Heat::default().refuel(0, true), Verdict::Hot);
    }
}
