//! Something that can be turned off, and the flags that do it.

use std::collections::BTreeSet;

use super::families::family_of;
use crate::Agent;
use crate::runner::{Jvm, UNLOCK};

#[derive(Debug, Clone)]
pub struct Feature {
    /// HotSpot's id, or the symbol of the program's own function.
    pub id: String,
    pub method: String,
    pub is_users: bool,
    /// Whether the program was seen to use it.
    pub is_seen: bool,
}

impl Feature {
    /// `method` is the callee as a log names it.
    pub fn of_hotspot(id: &str, method: Option<&str>) -> Self {
        let name = family_of(id).map(|family| family.names[0]).or(method).unwrap_or_default();
        Self { id: id.into(), method: name.into(), is_users: false, is_seen: method.is_some() }
    }

    /// HotSpot's ids for it, in any JDK.
    pub fn ids(&self) -> Vec<&str> {
        match family_of(&self.id) {
            _ if self.is_users => Vec::new(),
            Some(family) => family.ids.to_vec(),
            None => vec![&self.id],
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.is_users == other.is_users && (self.id == other.id || self.ids().contains(&other.id.as_str()))
    }

    /// Whether it replaces a whole loop, and so is far likelier to matter than one that saves a few instructions.
    pub fn is_bulky(&self) -> bool {
        self.is_users || family_of(&self.id).is_some()
    }
}

pub struct Switchboard<'a> {
    pub jvm: &'a Jvm,
    /// The ids that this JVM has.
    pub ids: Vec<String>,
    pub agent: Option<&'a Agent>,
}

impl Switchboard<'_> {
    pub fn has(&self, id: &str) -> bool {
        self.ids.iter().any(|known| known == id)
    }

    /// All the flags for a run with these features off.
    pub fn flags(&self, off: &[Feature], agent_options: &[String]) -> Vec<String> {
        let (users, hotspots): (Vec<_>, Vec<_>) = off.iter().partition(|feature| feature.is_users);
        let families = || hotspots.iter().filter_map(|feature| family_of(&feature.id));
        let fallbacks = families().flat_map(|family| family.fallbacks).copied();
        let ids = hotspots.iter().flat_map(|feature| feature.ids()).chain(fallbacks);
        let ids = Vec::from_iter(ids.filter(|id| self.has(id)).collect::<BTreeSet<_>>());
        let switches = families().flat_map(|family| family.switches).filter(|switch| self.jvm.has_flag(switch));

        let mut flags = Vec::new();
        if !ids.is_empty() {
            flags.extend([UNLOCK.into(), format!("-XX:DisableIntrinsic={}", ids.join(","))]);
            flags.extend(switches.map(|switch| format!("-XX:-{switch}")));
        }
        let disabled: Vec<_> = users.iter().map(|feature| format!("disable-intrinsic={}", feature.id)).collect();
        flags.extend(self.agent.map(|agent| agent.clone().with_options(&disabled).with_options(agent_options).flag()));
        flags
    }
}
