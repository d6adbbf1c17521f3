//! Compiles a loop from the running program, and links the result into the JVM.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use hotstub_adapter::{
    Constant, ENTER_METHOD, Generated, IDLE_METHOD, KernelShape, Layout, REHEARSE_METHOD, SAMPLE_METHOD,
};
use hotstub_classfile::dotted;
use hotstub_compiler::{Linkage, LoopSite, Program, Rejection, Resumption, Samples, Stub, Target};
use hotstub_hook::code_hash;
use hotstub_ir::{ClassId, Elem, FieldRef};
use hotstub_jvm::{Class, Env, Object, Weak};

use crate::agent::{Active, Agent};
use crate::calls::{Calls, Kernels};
use crate::error::{Error, Result};
use crate::judge::processor_time;
use crate::live::{LiveHeap, LiveProgram, Sample};
use crate::log;
use crate::loops::HookedLoop;
use crate::runtime::{Linker, Sites};
use crate::support::Platform;
use crate::time_shares::SampledLoop;

/// A stub that leaves Java a greater share of the iterations hardly ever wins.
const RARE_SHARE: f64 = 1.0 / 16.0;

/// The Java objects behind a hot loop's hook.
pub struct Hook {
    site: Object,
    pub sampler: Object,
}

/// A stub that is ready to be installed.
pub struct Variant {
    pub enter: Object,
    pub inlined: Vec<Weak>,
    pub break_even: u32,
    pub resumption: Resumption,
    pub has_alternative: bool,
    pub summary: String,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub samples: &'a [Sample],
    /// Whether values that never varied may become guarded constants.
    pub speculate: bool,
    /// Whether the compiler's first choice has lost.
    pub alternative: bool,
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
        self.agent.options.eager
    }

    pub fn rejection_without_samples(&self, hooked: &HookedLoop) -> Result<Option<Rejection>> {
        let program = LiveProgram::new(self.env, &self.active.runtime);
        let (site, target) = (self.loop_site(&program, hooked)?, self.target()?);
        Ok(hotstub_compiler::compile(&site, &program, None, target).err())
    }

    pub fn fails_on_usual_paths(&self, hooked: &HookedLoop, sampled: &SampledLoop) -> Result<bool> {
        let (program, shares) = (LiveProgram::new(self.env, &self.active.runtime), sampled.jump_shares(self.env));
        let is_rare = |bci, taken| shares.get(&bci).map(|&share| if taken { share } else { 1.0 - share } < RARE_SHARE);
        Ok(hotstub_compiler::fails_on_usual_paths(&self.loop_site(&program, hooked)?, &program, &is_rare))
    }

    pub fn open_hook(&self, hooked: &HookedLoop) -> Result<Hook> {
        hotstub_compiler::warm_up();
        let class = self.define(&hotstub_adapter::sampler(&hooked.site, hooked.number)?, &[])?;
        let sampler = self.linker.handle(self.env, &class, SAMPLE_METHOD)?;
        Ok(Hook { site: self.sites.open(self.env, hooked.number)?, sampler })
    }

    /// Compiles for these samples. Other shapes of arguments will go to `previous`. Adds the details to `row`.
    pub fn build(
        &mut self,
        hooked: &Arc<HookedLoop>,
        hook: &Hook,
        previous: Option<&Variant>,
        request: Request,
        row: &mut hotstub_report::Loop,
    ) -> Result<Variant> {
        let started = processor_time();
        let program = LiveProgram::new(self.env, &self.active.runtime);
        let stub = self.compile(&program, hooked, request)?;
        let compile_time = processor_time() - started;
        let enter =
            self.link(&program, hooked, &stub, hook, previous.map_or(&hook.sampler, |variant| &variant.enter))?;
        let inlined = stub.inlined.iter().map(|&class| self.env.downgrade(&program.get(class).class));
        let inlined = inlined.collect::<hotstub_jvm::Result<_>>()?;
        row.compile_micros = Some(compile_time.as_micros() as u64);
        row.isa = Some(stub.isa.name().to_owned());
        row.assembly = (self.agent.is_observed() && !stub.has_sampled_values()).then(|| stub.assembly());
        let Stub { break_even, resumption, has_alternative, summary, .. } = stub;
        Ok(Variant { enter, inlined, break_even, resumption, has_alternative, summary })
    }

    fn target(&self) -> Result<Target> {
        let Platform { isa, release } = self.active.platform;
        let linkage = if self.calls.get().is_some() { self.calls()?.linkage } else { Linkage::usual(release) };
        Ok(Target { isa, linkage, jdk: release, eager: self.is_eager() })
    }

    /// The loop's class, and the bytecode of its method.
    fn hooked_code(&self, program: &LiveProgram, hooked: &HookedLoop) -> Result<(ClassId, Vec<u8>)> {
        let site = &hooked.site;
        let class = hooked.class.find(self.env).and_then(|class| program.id_of(class)).ok_or(Error::Unloaded)?;
        let model = program.class(class).ok_or(Error::Unloaded)?;
        let code = model.method(&site.method, &site.descriptor).and_then(|method| method.code.as_ref());
        let code = code.filter(|code| code_hash(&code.bytes, &model.pool).is_ok_and(|hash| hash == site.code_hash));
        Ok((class, code.ok_or(Error::CodeChanged)?.bytes.clone()))
    }

    fn loop_site(&self, program: &LiveProgram, hooked: &HookedLoop) -> Result<LoopSite> {
        let (class, bytecode) = self.hooked_code(program, hooked)?;
        Ok(hotstub_compiler::loop_site(class, &bytecode, &hooked.site))
    }

    fn compile(&self, program: &LiveProgram, hooked: &HookedLoop, request: Request) -> Result<Stub> {
        let Request { samples, speculate, alternative } = request;
        log::panic_if_asked("compiler");
        let changing = self.agent.redefinitions.unfinished(self.env);
        let (site, target) = (self.loop_site(program, hooked)?, self.target()?);
        let heap = LiveHeap::new(self.env, program, &self.linker, self.agent.vm);
        let mut inputs: Vec<_> =
            samples.iter().filter_map(|sample| heap.arguments(sample, &hooked.site.inputs)).collect();
        let choice = if alternative { hotstub_compiler::compile_alternative } else { hotstub_compiler::compile };
        let compile = |inputs: &[_]| choice(&site, program, Some(Samples { heap: &heap, inputs, speculate }), target);
        // The first sample decides what to specialise on, and it may be an odd one.
        let stub = compile(&inputs).or_else(|rejection| {
            inputs.reverse();
            let depends_on_objects = rejection.may_pass_later() || matches!(rejection, Rejection::Call { .. });
            if depends_on_objects && inputs.len() > 1 { compile(&inputs) } else { Err(rejection) }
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
        hooked: &Arc<HookedLoop>,
        stub: &Stub,
        hook: &Hook,
        fallback: &Object,
    ) -> Result<Object> {
        let (env, shape) = (self.env, KernelShape::of(&stub.entry));
        let calls = self.calls()?;
        let kernel = self.kernels.map(stub, calls.linkage, self.agent.vm)?;
        let kernel_handle = calls.handle(env, &self.linker, &shape)?;
        let array_offsets = calls.array_offsets(env, &shape)?;
        let layout = LiveLayout { program, linker: &self.linker, array_offsets };
        let adapter = hotstub_adapter::adapter(&hooked.site, &stub.entry, kernel.token(), stub.break_even, &layout)?;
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
        if let Some(perf_map) = &self.agent.perf_map {
            perf_map.add(kernel.addresses(), &format!("hotstub {}", hooked.row().place()));
        }
        self.agent.time_shares.add_kernel(kernel.addresses(), hooked.clone());
        self.kernels.keep_while_alive(kernel, env.downgrade(&class)?);
        Ok(self.linker.handle(env, &class, ENTER_METHOD)?)
    }

    pub fn define(&self, generated: &Generated, constants: &[Object]) -> Result<Class> {
        let class = self.linker.define_hidden(self.env, &generated.bytes, constants)?;
        let idle = self.linker.handle(self.env, &class, IDLE_METHOD)?;
        self.env.call_static::<()>(&class, REHEARSE_METHOD, &[(&idle).into()])?;
        Ok(class)
    }
}

struct LiveLayout<'a> {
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

    fn array_offset(&self, elem: Elem) -> Option<i64> {
        self.array_offsets.get(&elem).copied()
    }
}
