//! Links a method marked `@hotstub.Intrinsic` to its C function.

use hotstub_adapter::{INTRINSIC_METHOD, KernelShape, Route};
use hotstub_classfile::{MethodType, Type};
use hotstub_effects::Analysis;
use hotstub_jvm::Object;
use hotstub_native::{Arguments, DECLINED, Function};
use hotstub_program::FoundMethod;

use super::builder::StubBuilder;
use crate::calls::Calls;
use crate::error::{Error, Result};
use crate::intrinsics::{Linked, Method};
use crate::live::LiveProgram;
use crate::log;

impl StubBuilder<'_> {
    pub fn link_intrinsic(&self, number: i32) {
        let (agent, env) = (self.agent, self.env);
        let Some(method) = agent.intrinsics.get(number).filter(|method| method.linked.get().is_none()) else { return };
        let Some(signature) = method.signature() else { return };
        let (linked, handle) = match self.link_function(number, &method, signature) {
            Ok((linked, handle)) => (Ok(linked), Some(handle)),
            Err(error) => {
                if matches!(error, Error::Native(_)) && !agent.options().verbose {
                    log::once(format!("an @Intrinsic method runs in Java, because {error}"));
                }
                (Err(error.to_string()), None)
            }
        };
        // First, since the handle can be called at once.
        method.linked.get_or_init(|| linked);
        if let Some(Err(error)) = handle.map(|handle| agent.intrinsics.install(env, number, &handle)) {
            agent.findings.note(format!("{} runs in Java after all, because {error}.", method.name()));
        }
        if agent.options().verbose {
            let row = method.row();
            log::line(format_args!("{} {}: {}", method.name(), row.status, row.reason));
        }
    }

    fn link_function(&self, number: i32, method: &Method, signature: &MethodType) -> Result<(Linked, Object)> {
        let (env, options, declared) = (self.env, self.agent.options(), &method.declared);
        if options.disabled_intrinsics.contains(&declared.symbol) {
            return Err(Error::Disabled);
        }
        self.active.runtime.require_room(env)?;
        let symbol = self.agent.intrinsics.find_symbol(env, method, &self.agent.vm.property("java.library.path")?)?;
        let shape = KernelShape::of_intrinsic(signature);
        let is_direct = declared.critical && !options.check_intrinsics && Calls::fits(&shape);

        let (linked, generated, constants) = if let Some(calls) = is_direct.then(|| self.calls().ok()).flatten() {
            let function = Function::new(symbol, signature, Arguments::AsKernel)?;
            let offsets = calls.array_offsets(env, &shape)?;
            let kernel = calls.permanent_token(function.address(), DECLINED);
            let route = Route::AsKernel { kernel, array_offset: &|elem| offsets.get(&elem).copied() };
            let linked = Linked { function, writable: None, reason: "the function works on the arrays themselves" };
            let handle = calls.handle(env, &self.linker, &shape)?;
            (linked, hotstub_adapter::intrinsic(signature, &route, DECLINED)?, vec![handle])
        } else {
            let reason = match (options.check_intrinsics, declared.critical) {
                (true, _) => "the function is checked against the Java body",
                (_, true) => "the function gets copies, because it cannot be called as a kernel is",
                _ => "the function gets copies of the arrays",
            };
            let function = Function::new(symbol, signature, Arguments::InMemory)?;
            let linked = Linked { function, writable: Some(self.writable_parameters(method, signature)?), reason };
            (linked, hotstub_adapter::intrinsic(signature, &Route::OnCopies(number), DECLINED)?, Vec::new())
        };
        let class = self.define(&generated, &constants)?;
        Ok((linked, self.entry_handle(&class, INTRINSIC_METHOD)?))
    }

    /// A callee that is not loaded yet may write to anything.
    fn writable_parameters(&self, method: &Method, signature: &MethodType) -> Result<Vec<bool>> {
        let program = LiveProgram::new(self.env, self.active);
        let class = method.class.find(self.env).and_then(|class| program.id_of(class)).ok_or(Error::Unloaded)?;
        program.assume(class, (*method.original).clone());
        let found = FoundMethod::declared_in(&program, class, &method.declared.method, &method.declared.descriptor);
        let effects = Analysis::new(&program).of(&found.ok_or(Error::CodeChanged)?);
        let mut slot = 0;
        let is_writable = |parameter: &Type| {
            let is_writable = matches!(parameter, Type::Array(it) if effects.may_write_argument(slot, it.as_element()));
            slot += parameter.kind().slots() as u8;
            is_writable
        };
        Ok(signature.parameters.iter().map(is_writable).collect())
    }
}
