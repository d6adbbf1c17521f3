//! Questions to `hotstub.profiles.Agent`, the class through which the Java library talks to the agent.

use hotstub_jvm::{Class, Env, Object};

/// Numbered as in the library and in `HotstubProfiles`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Speculation {
    Nothing = 0,
    Value = 1,
    ExactClass = 2,
}

impl From<i32> for Speculation {
    fn from(number: i32) -> Self {
        [Self::Value, Self::ExactClass].into_iter().find(|&kind| kind as i32 == number).unwrap_or(Self::Nothing)
    }
}

/// Each loader may have a copy of the library. One that has not loaded this class has only uncached profiles.
fn contact(env: &Env, profile: &Object) -> Option<Class> {
    let loader = env.class_loader(&env.class_of(profile).ok()?).ok()?;
    env.loaded_class(loader.as_ref(), "hotstub/profiles/Agent")
}

pub fn speculation(env: &Env, profile: &Object) -> Speculation {
    let answer =
        contact(env, profile).and_then(|class| env.call_static::<i32>(&class, "speculation", &[profile.into()]).ok());
    answer.map_or(Speculation::Nothing, Speculation::from)
}

/// The profile's own state and counts.
pub fn describe(env: &Env, profile: &Object) -> Option<String> {
    let text = env.call_static::<Option<Object>>(&contact(env, profile)?, "describe", &[profile.into()]).ok()??;
    env.text(&text).filter(|text| !text.is_empty())
}
