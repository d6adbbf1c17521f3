//! What one run's log says about the loops of the methods that match a pattern.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use hotstub_report::experiment::{CompiledLoops, Fate, MethodLoops};

use super::fate::Attribution;
use super::graph::find_loops;
use super::source::{Parsed, Source};
use crate::bytecode::Bytecode;
use crate::log::{self, COMPILATION_LOG, Code, Compiler, Installed, Method, Record};
use crate::{Jvm, MethodPattern};

/// It bounds the memory and the length of a command line.
pub const MAX_METHODS: usize = 500;

/// C2's last code for a method that has loops of interest, its own or inlined ones.
struct Host {
    id: u32,
    is_osr: bool,
    guests: BTreeMap<Rc<Method>, Parsed>,
}

#[derive(Default)]
pub struct Survey {
    /// The methods that match and whose loops ran.
    subjects: BTreeMap<Method, Vec<CompiledLoops>>,
    /// The hosts whose code was not printed.
    pub unprinted: BTreeSet<Method>,
    /// The subjects that are inlined in those.
    unread: BTreeSet<Rc<Method>>,
    pub any_matches: bool,
    pub is_truncated: bool,
    pub found_disassembler: bool,
}

impl Survey {
    /// A log has the code first and says last what is inlined in it, so this reads it twice.
    pub fn of(logs: &Path, pattern: &MethodPattern, jvm: &Jvm) -> Result<Self> {
        let mut survey = Self::default();
        for log in log::files(logs, COMPILATION_LOG)? {
            let (mut hosts, looping) = survey.find_hosts(&log, pattern)?;
            let classes = survey.subjects.keys().map(|method| method.class.as_str()).collect();
            let bytecode = Bytecode::of(logs, &classes, jvm)?;
            log::read_file(&log, |record| {
                if let Record::Code(code) = record
                    && let Some((method, host)) = hosts.remove(&code.id)
                {
                    survey.inspect(&method, &host, &code, &looping, &bytecode);
                }
            })?;
            for (method, host) in hosts.into_values() {
                survey.unread.extend(host.guests.into_keys());
                survey.unprinted.insert(method);
            }
        }
        Ok(survey)
    }

    /// Returns the hosts by the id of their compilation, and the names of all methods whose loops ran.
    fn find_hosts(&mut self, log: &Path, pattern: &MethodPattern) -> Result<(HostsById, HashSet<String>)> {
        let (mut hosts, mut looping) = (HashMap::<Method, Host>::new(), HashSet::new());
        log::read_file(log, |record| match record {
            Record::Installed(Installed { id, method, compiler, is_osr, has_looped, .. }) => {
                let matches = pattern.matches(&method);
                self.any_matches |= matches;
                if has_looped {
                    looping.insert(method.to_string());
                }
                if has_looped && matches {
                    self.add_subject(&method);
                }
                // An ordinary compilation covers the whole method, and so says more.
                if compiler == Compiler::C2 && !(is_osr && hosts.get(&method).is_some_and(|host| !host.is_osr)) {
                    hosts.insert(method, Host { id, is_osr, guests: BTreeMap::new() });
                }
            }
            Record::Task(task) => {
                if let Some(host) = hosts.get_mut(&task.root).filter(|host| host.id == task.id) {
                    let methods = task.inlined.into_iter().chain([Rc::new(task.root)]);
                    for method in methods.filter(|method| self.subjects.contains_key(&**method)) {
                        let own = |all: &[(Rc<Method>, u32)]| {
                            all.iter().filter(|(of, _)| *of == method).map(|&(_, bci)| bci).collect()
                        };
                        let parsed = Parsed { branches: own(&task.branches), pruned: own(&task.pruned) };
                        host.guests.insert(method, parsed);
                    }
                }
            }
            Record::Start | Record::Code(_) => {}
        })?;
        let hosts = hosts.into_iter().filter(|(_, host)| !host.guests.is_empty());
        Ok((hosts.map(|(method, host)| (host.id, (method, host))).collect(), looping))
    }

    fn add_subject(&mut self, method: &Method) {
        if self.subjects.len() < MAX_METHODS {
            self.subjects.entry(method.clone()).or_default();
        } else {
            self.is_truncated |= !self.subjects.contains_key(method);
        }
    }

    fn inspect(&mut self, root: &Method, host: &Host, code: &Code, looping: &HashSet<String>, bytecode: &Bytecode) {
        if code.bytes.is_empty() {
            self.found_disassembler = true;
            return;
        }
        let loops = find_loops(code);
        let attribution = Attribution { code, root: &root.to_string(), looping };
        for (guest, parsed) in &host.guests {
            let source =
                bytecode.code(&guest.class, &guest.name, &guest.descriptor).and_then(|it| Source::of(it, parsed));
            self.subjects.entry(Method::clone(guest)).or_default().push(CompiledLoops {
                inlined_in: (**guest != *root).then(|| root.to_string()),
                osr: host.is_osr,
                ..attribution.fate(&guest.to_string(), source.as_ref(), &loops)
            });
        }
    }

    pub fn has_loops(&self) -> bool {
        !self.subjects.is_empty()
    }

    /// Takes from a later run whatever it found.
    pub fn update(&mut self, later: Self) {
        let found = later.subjects.into_iter().filter(|(_, compilations)| !compilations.is_empty());
        self.subjects.extend(found);
        self.unprinted = later.unprinted;
    }

    pub fn into_loops(self) -> Vec<MethodLoops> {
        let summarise = |(method, mut compilations): (Method, Vec<CompiledLoops>)| {
            compilations.sort_by(|a, b| a.inlined_in.cmp(&b.inlined_in));
            let own = compilations.first().filter(|first| first.inlined_in.is_none()).map(|own| own.fate);
            let unseen = if self.unread.contains(&method) { Fate::CannotTell } else { Fate::NotCompiled };
            let fate = own.or(compilations.iter().map(|copy| copy.fate).max()).unwrap_or(unseen);
            let name = method.to_string();
            MethodLoops {
                method: name,
                descriptor: method.descriptor,
                removed: fate == Fate::Removed,
                fate,
                compilations,
            }
        };
        self.subjects.into_iter().map(summarise).collect()
    }
}

type HostsById = HashMap<u32, (Method, Host)>;
