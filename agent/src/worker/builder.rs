//! Compiles a loop from the running program, and links the result into the JVM.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use hotstub_adapter::{
    Constant, ENTER_METHOD, Generated, IDLE_METHOD, KernelShape, Layout, REHEARSE_METHOD, SAMPLE_METHOD,
};
use hotstub_classfile::dotted;
use hotstub_compiler::{
    Approach, Linkage, LoopSite, Program, Rank, Rejection, Resumption, Samples, Stub, Target, compile_ranked,
};
use hotstub_hook::{Site, code_hash};
use hotstub_ir::{ClassId, Elem, FieldRef};
use hotstub_jvm::{Class, Env, Object, Weak};

use crate::agent::{Active, Agent};
use crate::calls::{Calls, Kernels};
use crate::error::{Error, Result};
use crate::live::{LiveHeap, LiveProgram, Sample};
use crate::log;
use crate::loops::{HookedLoop, LoopId};
use crate::runtime::{Linker, Sites};
use crate::stalls::processor_time;

/// The Java objects behind a hot loop's hook.
pub struct Hook {
    site: Object,
    pub sampler: Object,
}

/// A stub that is ready to be installed.
#[derive(Clone)]
pub struct Variant {
    pub enter: Rc<Object>,
    fingerprint: u64,
    pub break_even: u32,
    pub resumption: Resumption,
    pub approach: Approach,
    pub has_runner_up: bool,
    pub summary: String,
}

/// The classes whose code is in a stub, and how many redefinitions had begun when it was read.
pub struct Sources {
    pub classes: Vec<Weak>,
    pub redefinitions: u64,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub samples: &'a [Sample],
    /// Whether values that never varied may become guarded constants.
    pub speculate: bool,
    pub rank: Rank<'a>,
}

pub struct StubBuilder<'env> {
    pub agent: &'static Agent,
    pub env: &'env Env,
    pub sites: Arc<Sites>,
    pub kernels: Kernels,
    pub active: &'static Active,
    pub linker: Linker,
    /// Prepared for the first stub.
    calls: OnceCell<std::result::Result<Calls, &'static str>>,
}

impl<'env> StubBuilder<'env> {
    pub fn open(agent: &'static Agent, env: &'env Env) -> hotstub_jvm::Result<Self> {
        let active = agent.active().ok_or(hotstub_jvm::Error::Missing("hooks"))?;
        active.runtime.require_room(env)?;
        // From here on there may be stubs, which must hear of every redefinition.
        agent.vm.watch_class_files(true)?;
        let (sites, linker) = (Arc::new(Sites::define(env)?), Linker::define(env)?);
        agent.findings.count_with(sites.clone());
        Ok(Self { agent, env, sites, kernels: Kernels::default(), active, linker, calls: OnceCell::new() })
    }

    pub fn calls(&self) -> Result<&Calls> {
        let prepare = || {
            let findings = &self.agent.findings;
            Calls::prepare(self.env, self.agent.vm, &self.linker, self.active.platform.release)
                .inspect(|calls| findings.set_call_mechanism(calls.name()))
                .inspect_err(|why| findings.note(format!("Nothing was compiled: {why}.")))
        };
        self.calls.get_or_init(prepare).as_ref().map_err(|why| Error::NoCalls(why))
    }

    pub fn is_eager(&self) -> bool {
        self.agent.options().eager
    }

    pub fn open_hook(&self, hooked: &HookedLoop) -> Result<Hook> {
        self.active.runtime.require_room(self.env)?;
        hotstub_compiler::warm_up();
        let class = self.define(&hotstub_adapter::sampler(&hooked.site().0, hooked.number)?, &[])?;
        let (sampler, site) = (self.entry_handle(&class, SAMPLE_METHOD)?, self.sites.open(self.env, hooked.number)?);
        self.sites.share(self.env, hooked.number, hooked.site().0.calls_back && !self.is_eager())?;
        self.sites.expect_linking(self.env, hooked.number)?;
        Ok(Hook { site, sampler })
    }

    /// A handle for the program's threads to call.
    pub fn entry_handle(&self, class: &Class, method: &str) -> Result<Object> {
        Ok(self.linker.customize(self.env, self.linker.handle(self.env, class, method)?)?)
    }

    /// Compiles for these samples. Other shapes of arguments will go to the last of `earlier`. Adds the details to `row`.
    pub fn build(
        &mut self,
        (id, hooked): (LoopId, &HookedLoop),
        hook: &Hook,
        earlier: &[Variant],
        request: Request,
        row: &mut hotstub_report::Loop,
    ) -> Result<(Variant, Sources)> {
        self.active.runtime.require_room(self.env)?;
        let (started, (changing, redefinitions)) = (processor_time(), self.agent.redefinitions.unfinished(self.env));
        let program = LiveProgram::new(self.env, self.active);
        let stub = self.compile(&program, hooked, earlier, request, &changing)?;
        let compile_time = processor_time() - started;
        let fallback = earlier.last().map_or(&hook.sampler, |variant| &*variant.enter);
        let enter = self.link(&program, (id, hooked), &stub, hook, fallback)?;
        let inlined = stub.inlined.iter().map(|&class| self.env.downgrade(&program.get(class).class));
        let classes = inlined.collect::<hotstub_jvm::Result<_>>()?;
        row.compile_micros = Some(compile_time.as_micros() as u64);
        row.isa = Some(stub.isa.name().to_owned());
        row.assembly = (self.agent.is_observed() && !stub.has_sampled_values()).then(|| stub.assembly());
        let fingerprint = stub.fingerprint(&program);
        let Stub { break_even, resumption, approach, has_runner_up, summary, .. } = stub;
        Ok((
            Variant { enter: Rc::new(enter), fingerprint, break_even, resumption, approach, has_runner_up, summary },
            Sources { classes, redefinitions },
        ))
    }

    fn compile(
        &self,
        program: &LiveProgram,
        hooked: &HookedLoop,
        earlier: &[Variant],
        request: Request,
        changing: &[Object],
    ) -> Result<Stub> {
        let (Request { samples, speculate, rank }, (own, hash)) = (request, hooked.site());
        log::panic_if_asked("compiler");
        let class = hooked.class.find(self.env).and_then(|class| program.id_of(class)).ok_or(Error::Unloaded)?;
        let (site, target) = (loop_site(program, class, &own, hash)?, target(self.agent, self.active));
        let heap = LiveHeap::new(self.env, program, &self.linker, self.agent.vm);
        let mut inputs: Vec<_> = samples.iter().filter_map(|sample| heap.arguments(sample, &own.inputs)).collect();
        let compile = |inputs: &[_]| {
            let stub = compile_ranked(
                &site,
                program,
                Some(Samples { heap: &heap, inputs, speculate }),
                target,
                rank,
                &mut |_, _| {},
            )?;
            // A sample's objects may have changed since it missed, so that it now fits a stub that there is.
            let fingerprint = stub.fingerprint(program);
            if earlier.iter().any(|it| it.fingerprint == fingerprint) { Err(Error::SameStub) } else { Ok(stub) }
        };
        // The first sample decides what to specialise on, and it may be an odd one.
        let stub = compile(&inputs).or_else(|error| {
            inputs.reverse();
            let depends_on_objects = error.may_pass_later()
                || matches!(error, Error::Rejected(Rejection::Call { .. } | Rejection::UnknownCallee { .. }));
            if depends_on_objects && inputs.len() > 1 && !site.calls_back { compile(&inputs) } else { Err(error) }
        })?;
        let is_changing =
            |&&class: &&ClassId| changing.iter().any(|other| self.env.is_same(&program.get(class).class, other));
        match stub.inlined.iter().find(is_changing) {
            Some(&class) => Err(Rejection::ClassNotReady { class: dotted(&program.name(class)) }.into()),
            None => Ok(stub),
        }
    }

    /// Returns a handle to the stub's adapter.
    fn link(
        &mut self,
        program: &LiveProgram,
        (id, hooked): (LoopId, &HookedLoop),
        stub: &Stub,
        hook: &Hook,
        fallback: &Object,
    ) -> Result<Object> {
        let (env, shape) = (self.env, KernelShape::of(&stub.entry));
        let calls = self.calls()?;
        let kernel = self.kernels.map(stub, calls.linkage, self.agent.vm)?;
        let kernel_handle = calls.handle(env, &self.linker, &shape)?;
        let array_offsets = calls.array_offsets(env, &shape)?;
        let layout = LiveLayout { env, program, linker: &self.linker, array_offsets };
        let adapter =
            hotstub_adapter::adapter(&hooked.site().0, &stub.entry, kernel.token(), stub.break_even, &layout)?;
        let constants = adapter.constants.iter().map(|&constant| match constant {
            Constant::Site => env.retain(&hook.site),
            Constant::Kernel => env.retain(&kernel_handle),
            Constant::Sampler => env.retain(&hook.sampler),
            Constant::Fallback => env.retain(fallback),
            Constant::Method(method) => {
                let method = stub.entry.graph.method(method);
                self.linker.hoisted(env, &program.get(method.holder).class, method)
            }
            Constant::Class(class) | Constant::WeakClass(class) => env.retain(&program.get(class).class),
        });
        let class = self.define(&adapter, &constants.collect::<hotstub_jvm::Result<Vec<_>>>()?)?;
        if self.agent.options().perf_map {
            self.agent.perf_map.add(kernel.addresses(), &format!("hotstub {}", hooked.row().place()));
        }
        self.agent.time_shares.tally().add_kernel(kernel.addresses(), id);
        self.kernels.keep_while_alive(kernel, env.downgrade(&class)?);
        self.entry_handle(&class, ENTER_METHOD)
    }

    pub fn define(&self, generated: &Generated, constants: &[Object]) -> Result<Class> {
        let class = self.linker.define_hidden(self.env, &generated.bytes, constants)?;
        let idle = self.linker.handle(self.env, &class, IDLE_METHOD)?;
        self.env.call_static::<()>(&class, REHEARSE_METHOD, &[(&idle).into()])?;
        Ok(class)
    }
}

pub fn target(agent: &Agent, active: &Active) -> Target {
    let (isa, jdk) = (agent.isa().unwrap_or(active.platform.isa), active.platform.release);
    Target { isa, linkage: Linkage::usual(jdk), jdk, eager: agent.options().eager }
}

/// Fails unless the site's method has the code with this hash.
pub fn loop_site(program: &LiveProgram, class: ClassId, site: &Site, hash: u64) -> Result<LoopSite> {
    let model = program.class(class).ok_or(Error::Unloaded)?;
    let code = model.method(&site.method, &site.descriptor).and_then(|method| method.code.as_ref());
    let code = code.filter(|code| code_hash(&code.bytes, &model.pool) == Ok(hash)).ok_or(Error::CodeChanged)?;
    Ok(hotstub_compiler::loop_site(class, &code.bytes, site))
}

struct LiveLayout<'a> {
    env: &'a Env,
    program: &'a LiveProgram<'a>,
    linker: &'a Linker,
    array_offsets: HashMap<Elem, i64>,
}

impl Layout for LiveLayout<'_> {
    fn field_offset(&self, field: &FieldRef, is_static: bool) -> Option<i64> {
        self.program.field_offset(self.linker, field, is_static)
    }

    fn is_permanent(&self, class: ClassId) -> bool {
        self.program.is_permanent(class)
    }

    fn element_offset(&self, elem: Elem) -> Option<i64> {
        crate::calls::array_offset(self.env, Some(elem)).ok()
    }

    fn array_offset(&self, elem: Elem) -> Option<i64> {
        self.array_offsets.get(&elem).copied()
    }
}
