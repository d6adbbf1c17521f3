//! From a hook's view of a loop to the front end's.

use hotstub_classfile::instructions;
use hotstub_frontend::{LoopSite, ty_of};
use hotstub_hook::Site;
use hotstub_ir::ClassId;

/// `bytecode` is the code that `site` came with.
pub fn loop_site(class: ClassId, bytecode: &[u8], site: &Site) -> LoopSite {
    let offsets = instructions(bytecode).map_while(Result::ok).map(|(offset, _)| offset);
    LoopSite {
        class,
        method: site.method.clone(),
        descriptor: site.descriptor.clone(),
        header: site.header,
        hook: site.hook,
        body: offsets.filter(|&offset| site.contains(offset)).collect(),
        inputs: site.inputs.iter().map(|input| (input.slot, ty_of(input.kind))).collect(),
        names: site.names.clone(),
        outputs: site.outputs.iter().map(|output| output.slot).collect(),
        reenters: site.reenters,
        has_inner_loop: site.has_inner_loop,
        calls_back: site.calls_back,
        few_iterations: site.few_iterations,
        is_method: site.is_method,
    }
}
