//! How many elements a loop may have before it, judged by its hook's hint.

use std::collections::VecDeque;
use std::iter::successors;

use hotstub_jvm::{Env, Object, Value};

/// For a loop whose data is in static fields, where a hook cannot point to it.
const UNKNOWN_WEIGHT: u64 = 1 << 18;

/// How many objects to look at in search of a hint's data.
const SEARCH_LIMIT: usize = 16;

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
