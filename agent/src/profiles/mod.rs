//! The registry of profiles: each call of one, what it guessed, and what ended the guess.
//!
//! A program may make millions of profiles, so there is a row for each call in the code, and it follows only the
//! first profile that came through. That object's JVMTI tag leads to its rows.

mod library;

use std::sync::OnceLock;

use hotstub_classfile::{Type, dotted};
use hotstub_hook::LibraryUse;
use hotstub_jvm::{Env, Object, Weak};
use hotstub_report::Profile;
use parking_lot::Mutex;

pub use self::library::Speculation;
use crate::agent::Agent;
use crate::loops::NotHooked;
use crate::runtime::{ProfileRuntime, define_apart};
use crate::values::primitive_text;

#[derive(Default)]
pub struct Profiles {
    runtime: OnceLock<ProfileRuntime>,
    /// Never locked while Java runs.
    calls: Mutex<Vec<Call>>,
}

struct Call {
    /// Its state is empty until the call has run.
    row: Profile,
    value_type: Option<Type>,
    followed: Option<Weak>,
    /// The tag that the followed profile had before: another call's number plus one, or zero.
    earlier_tag: i64,
}

/// A value that has passed a filter.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub bits: i64,
    pub object: Option<&'a Object>,
}

impl Call {
    /// Of an object only the class is named, since a report should not leak a program's data.
    fn text(&self, env: &Env, seen: Seen) -> Option<String> {
        let value_type = self.value_type.as_ref()?;
        if value_type.is_primitive() {
            return Some(primitive_text(value_type, seen.bits));
        }
        let Some(object) = seen.object else { return Some("null".to_owned()) };
        Some(dotted(&env.class_name(&env.class_of(object).ok()?).ok()?))
    }

    fn end_guess(&mut self, why: String) {
        (self.row.state, self.row.broken_by) = ("generic".to_owned(), Some(why));
    }
}

impl Profiles {
    /// Numbers the class's calls of profiles, and returns the first number.
    pub fn add(&self, agent: &Agent, env: &Env, class: &str, found: &LibraryUse) -> Result<i32, NotHooked> {
        let runtime = define_apart(agent, env, &self.runtime, ProfileRuntime::define)?;
        let mut calls = self.calls.lock();
        let first = calls.len();
        if first + found.profile_calls().count() > runtime.capacity {
            return Err(NotHooked::Full(runtime.capacity, "calls of profiles"));
        }
        calls.extend(found.profile_calls().map(|call| {
            let (method, profile) = (call.method.clone(), call.profile.clone());
            let row = Profile { class: dotted(class), method, line: call.line, profile, ..Profile::default() };
            Call { row, value_type: call.value.clone(), followed: None, earlier_tag: 0 }
        }));
        Ok(first as i32)
    }

    fn update<T>(&self, number: i32, change: impl FnOnce(&mut Call) -> T) -> Option<T> {
        self.calls.lock().get_mut(usize::try_from(number).ok()?).map(change)
    }

    /// A call runs for the first time. Returns what it should guess.
    pub fn first_call(&self, env: &Env, number: i32, profile: &Object) -> Option<Speculation> {
        let (wanted, details) = (library::speculation(env, profile), library::describe(env, profile));
        self.update(number, |call| {
            call.row.details = details;
            if call.followed.is_none() {
                call.earlier_tag = env.tag(profile);
                call.followed = env.set_tag(profile, i64::from(number) + 1).and_then(|()| env.downgrade(profile)).ok();
            }
            if call.value_type.is_some() { wanted } else { Speculation::Nothing }
        })
    }

    pub fn guessed(&self, env: &Env, number: i32, wanted: Speculation, guess: Speculation, seen: Seen) {
        self.update(number, |call| {
            call.row.value = call.text(env, seen).filter(|_| guess != Speculation::Nothing);
            match (guess, wanted) {
                _ if call.value_type.is_none() => call.row.state = "reached".to_owned(),
                (Speculation::Value, _) => call.row.state = "constant".to_owned(),
                (Speculation::ExactClass, _) => call.row.state = "exact-class".to_owned(),
                (_, Speculation::Nothing) => call.end_guess("its first profile was uncached or generic".to_owned()),
                _ => call.end_guess("its first value was null, or of a class that can be unloaded".to_owned()),
            }
        });
    }

    pub fn broken(&self, env: &Env, number: i32, seen: Seen) {
        self.update(number, |call| {
            let text = call.text(env, seen).unwrap_or_default();
            call.end_guess(if seen.object.is_some() {
                format!("another object: a {text}")
            } else {
                format!("the value {text}")
            });
        });
    }

    /// A profile has changed its state.
    pub fn changed(&self, env: &Env, profile: &Object, disabled: bool) {
        let mut tag = env.tag(profile);
        let Some(runtime) = self.runtime.get().filter(|_| tag != 0) else { return };
        let details = library::describe(env, profile);
        while tag != 0 {
            let number = tag as i32 - 1;
            let was_dropped = disabled && runtime.drop_guess(env, number);
            let earlier_tag = self.update(number, |call| {
                call.row.details.clone_from(&details);
                if was_dropped {
                    call.end_guess("disable()".to_owned());
                }
                call.earlier_tag
            });
            tag = earlier_tag.unwrap_or(0);
        }
    }

    /// The calls that have run, with the latest counts of the profiles that are still alive.
    pub fn rows(&self, env: &Env) -> Vec<Profile> {
        let snapshot = |call: &Call| (call.row.clone(), call.followed.as_ref().and_then(|weak| env.upgrade(weak)));
        let calls: Vec<_> = self.calls.lock().iter().filter(|call| !call.row.state.is_empty()).map(snapshot).collect();
        let with_latest = |(row, profile): (Profile, Option<Object>)| Profile {
            details: profile.and_then(|profile| library::describe(env, &profile)).or(row.details),
            ..row
        };
        calls.into_iter().map(with_latest).collect()
    }
}
