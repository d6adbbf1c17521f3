//! The summary of a method, and its name in LLVM's vocabulary.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use hotstub_classfile::Element;

use crate::origin::Origin;
use crate::{Location, Mode, Target, Witness};

/// Starts as "nothing", the optimistic assumption, and only grows. It displays as `argmemonly readonly` and the like.
#[derive(Debug, Clone, Default)]
pub struct Effects {
    pub(crate) accesses: BTreeMap<(Location, Mode, Target), Rc<Witness>>,
    /// Where a returned reference points.
    pub(crate) result: Origin,
    /// Whether a path that throws does something that `accesses` leaves out.
    pub(crate) acts_before_throwing: bool,
}

impl Effects {
    pub(crate) fn unknown(access: Witness) -> Self {
        let accesses = BTreeMap::from([((Location::Unknown, Mode::Write, Target::Any), Rc::new(access))]);
        Self { accesses, result: Origin::FIELD, acts_before_throwing: true }
    }

    pub(crate) fn add(
        &mut self,
        location: Location,
        mode: Mode,
        target: &Target,
        access: impl FnOnce() -> Rc<Witness>,
    ) {
        let target = if mode == Mode::Write { target.clone() } else { Target::Any };
        self.accesses.entry((location, mode, target)).or_insert_with(access);
    }

    /// Adds `other`, and says whether that changed anything.
    pub(crate) fn absorb(&mut self, other: Self) -> bool {
        let before = (self.accesses.len(), self.acts_before_throwing);
        for (key, access) in other.accesses {
            self.accesses.entry(key).or_insert(access);
        }
        self.acts_before_throwing |= other.acts_before_throwing;
        self.result.absorb(other.result) | (before != (self.accesses.len(), self.acts_before_throwing))
    }

    /// The least harmless observable access that `wanted` accepts.
    fn worst(&self, wanted: impl Fn(Location, Mode) -> bool) -> Option<&Witness> {
        let mut accesses = self.accesses.iter().rev();
        accesses.find(|((location, mode, _), _)| location.is_observable() && wanted(*location, *mode)).map(|it| &**it.1)
    }

    /// Why nothing can be said of the method, if so.
    pub fn unknown_access(&self) -> Option<&Witness> {
        self.worst(|location, _| location == Location::Unknown)
    }

    /// Why the method is not `readonly`, if so.
    pub fn write(&self) -> Option<&Witness> {
        self.worst(|_, mode| mode == Mode::Write)
    }

    /// Whether calling it once more or less cannot be noticed, also when it throws.
    pub fn is_repeatable(&self) -> bool {
        self.write().is_none() && !self.acts_before_throwing
    }

    pub fn reads_changeable_memory(&self) -> bool {
        self.worst(|_, mode| mode == Mode::Read).is_some()
    }

    /// Everything that the method may change in objects that existed before the call.
    pub fn written(&self) -> impl Iterator<Item = &Target> {
        let writes = self.accesses.keys().filter(|key| key.0 > Location::Inaccessible && key.1 == Mode::Write);
        writes.map(|key| &key.2)
    }

    /// Whether the array that is passed in `slot` may be written, also by way of a field that holds it too.
    pub fn may_write_argument(&self, slot: u8, element: Element) -> bool {
        self.accesses.keys().any(|(location, mode, target)| {
            let reaches_it = *location == Location::Argument(slot) || *location >= Location::Field;
            let fits =
                matches!(target, Target::Any | Target::ElementsOfAnyType) || *target == Target::Elements(element);
            *mode == Mode::Write && reaches_it && fits
        })
    }

    fn outside_arguments(&self) -> Option<&Witness> {
        self.worst(|location, _| !matches!(location, Location::Argument(_)))
    }

    /// Each next better answer, with an access that prevents it.
    pub fn obstacles(&self) -> Vec<(&'static str, &Witness)> {
        if let Some(access) = self.unknown_access() {
            return vec![("known", access)];
        }
        let steps = [("readonly", self.write()), ("argmemonly", self.outside_arguments())];
        let steps: Vec<_> = steps.into_iter().filter_map(|(answer, access)| Some((answer, access?))).collect();
        if steps.is_empty() {
            self.worst(|_, _| true).map(|access| ("readnone", access)).into_iter().collect()
        } else {
            steps
        }
    }
}

impl fmt::Display for Effects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let any = |wanted: fn(Location, Mode) -> bool| self.worst(wanted).is_some();
        if self.unknown_access().is_some() {
            return f.write_str("unknown");
        }
        let mode = match (any(|_, mode| mode == Mode::Read), any(|_, mode| mode == Mode::Write)) {
            (false, false) => return f.write_str("readnone"),
            (true, false) => "readonly",
            (false, true) => "writeonly",
            (true, true) => "readwrite",
        };
        let scope = if any(|location, _| location >= Location::Field) {
            ""
        } else if self.outside_arguments().is_none() {
            "argmemonly "
        } else if any(|location, _| location != Location::Inaccessible) {
            "inaccessiblemem_or_argmemonly "
        } else {
            "inaccessiblememonly "
        };
        write!(f, "{scope}{mode}")
    }
}
