//! Classes whose code is being replaced. JVMTI announces a redefinition, but not its end.

use hotstub_jvm::{Env, Object, Value, Weak};
use parking_lot::Mutex;

/// Each class with the number of redefinitions that it had been through when this one began.
#[derive(Default)]
pub struct Redefinitions(Mutex<Vec<(Weak, i32)>>);

impl Redefinitions {
    pub fn begin(&self, env: &Env, class: &Object) {
        let mut begun = self.0.lock();
        // Only now and then, to keep a large batch linear.
        if begun.len().is_power_of_two() {
            forget_finished(env, &mut begun);
        }
        begun.extend(env.downgrade(class).map(|weak| (weak, redefinition_count(env, class))));
    }

    /// The classes whose bytecode may be out of date by the time that it has been read.
    pub fn unfinished(&self, env: &Env) -> Vec<Object> {
        let mut begun = self.0.lock();
        forget_finished(env, &mut begun);
        begun.iter().filter_map(|(class, _)| env.upgrade(class)).collect()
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
