//! Classes whose code is being replaced. JVMTI announces a redefinition, but not its end.

use std::collections::BTreeMap;

use hotstub_jvm::{Env, Object, Value, Weak};
use parking_lot::Mutex;

/// No stub may run a class's old code once the JVM has the new. The worker may be waiting for the very redefinition, in
/// one of its own, so the redefining thread turns those stubs off itself, under this lock.
#[derive(Default)]
pub struct Redefinitions(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each class with the number of redefinitions that it had been through when this one began.
    begun: Vec<(Weak, i32)>,
    count: u64,
    /// By the number of a hook, the classes whose code is in its stubs. `None` once one of those has been redefined.
    inlined: BTreeMap<i32, Option<Vec<Weak>>>,
}

impl Redefinitions {
    /// `turn_off` gets each hook whose stubs have code from the class.
    pub fn begin(&self, env: &Env, class: &Object, turn_off: impl Fn(i32)) {
        let State { begun, count, inlined } = &mut *self.0.lock();
        // Only now and then, to keep a large batch linear.
        if begun.len().is_power_of_two() {
            forget_finished(env, begun);
        }
        begun.extend(env.downgrade(class).map(|weak| (weak, redefinition_count(env, class))));
        *count += 1;
        for (&number, classes) in inlined {
            if classes.take_if(|classes| classes.iter().any(|it| env.refers_to(it, class))).is_some() {
                turn_off(number);
            }
        }
    }

    /// For a redefinition that was over before it was begun here.
    pub fn finish(&self, env: &Env, class: &Object) {
        self.0.lock().begun.retain(|(other, _)| !env.refers_to(other, class));
    }

    /// The classes whose bytecode may be out of date by the time that it has been read, and how many redefinitions have
    /// begun.
    pub fn unfinished(&self, env: &Env) -> (Vec<Object>, u64) {
        let State { begun, count, .. } = &mut *self.0.lock();
        forget_finished(env, begun);
        (begun.iter().filter_map(|(class, _)| env.upgrade(class)).collect(), *count)
    }

    /// Runs `install` for a stub with code from `classes`, unless a redefinition has begun since there were `count`, or
    /// has spoilt the hook's other stubs.
    pub fn admit<T>(&self, number: i32, classes: Vec<Weak>, count: u64, install: impl FnOnce() -> T) -> Option<T> {
        let mut state = self.0.lock();
        (state.count == count).then_some(())?;
        state.inlined.entry(number).or_insert(Some(Vec::new())).as_mut()?.extend(classes);
        Some(install())
    }

    /// The hook has no stubs any more.
    pub fn release(&self, number: i32) {
        self.0.lock().inlined.remove(&number);
    }

    pub fn has_spoilt(&self, number: i32) -> bool {
        self.0.lock().inlined.get(&number).is_some_and(Option::is_none)
    }
}

fn forget_finished(env: &Env, begun: &mut Vec<(Weak, i32)>) {
    begun.retain(|(class, before)| env.upgrade(class).is_some_and(|class| redefinition_count(env, &class) == *before));
}

/// A count that cannot be read never changes, which errs on the side of not compiling.
fn redefinition_count(env: &Env, class: &Object) -> i32 {
    let count =
        env.class_of(class).ok().and_then(|holder| env.read_named(Some(class), &holder, "classRedefinedCount", "I"));
    if let Some(Value::Int(count)) = count { count } else { 0 }
}
