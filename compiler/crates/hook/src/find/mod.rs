//! From a method's bytecode to the sites of its loops.

mod block;
mod bound;
mod calls;
mod cells;
mod declared;
mod filter;
mod liveness;
mod loops;
mod nests;
mod paths;
mod tree;
mod values;

use std::ops::Range;

use hotstub_classfile::layout::{ClassLayout, CodeLayout};
use hotstub_classfile::opcode::*;
use hotstub_classfile::{Element, Instruction, InvokeKind, Kind, MethodType, Pool, Reader, instruction_length};

use self::block::Ending;
pub(crate) use self::block::may_be_block;
use self::declared::Declarations;
use self::filter::Body;
use self::loops::NaturalLoop;
pub use self::tree::{Branch, LoopTree};
use crate::{HOOK_CLASS, Site, Skip, Variable};
use hotstub_classfile::{BlockId, ControlFlow};

type ClassPool<'a> = Pool<&'a [u8]>;

const MAX_INPUTS: usize = 32;

#[derive(Debug, Clone)]
pub struct Loop {
    pub method_index: usize,
    pub header: u32,
    pub(crate) verdict: std::result::Result<Candidate, Skip>,
    /// Whether it gets its hook.
    pub(crate) is_chosen: bool,
}

impl Loop {
    pub fn site(&self) -> std::result::Result<&Site, &Skip> {
        self.verdict.as_ref().map(|candidate| &candidate.site)
    }

    pub(crate) fn chosen(&self) -> Option<&Candidate> {
        self.verdict.as_ref().ok().filter(|_| self.is_chosen)
    }
}

impl Variable {
    fn read_by(instruction: &Instruction) -> Option<Self> {
        match *instruction {
            Instruction::Load { kind, slot } => Some(Self { slot, kind }),
            Instruction::Increment { slot, .. } => Some(Self { slot, kind: Kind::Int }),
            _ => None,
        }
    }

    fn written_by(instruction: &Instruction) -> Option<Self> {
        match *instruction {
            Instruction::Store { kind, slot } => Some(Self { slot, kind }),
            Instruction::Increment { slot, .. } => Some(Self { slot, kind: Kind::Int }),
            _ => None,
        }
    }
}

/// A site, with what the splicer needs to route the edges into its header.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub site: Site,
    /// The last instruction of each block with a back edge.
    pub latches: Vec<(u32, Latch)>,
    /// Whether code from outside the loop falls into the header.
    pub is_fallen_into: bool,
    /// Where the loop goes on when it ends, other than by throwing.
    pub exits: Vec<u32>,
}

/// How a back edge asks whether to go to the hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Latch {
    /// In front of its `goto`. With the hook off, C2 is left with the very loop that it would have had.
    Tests,
    /// At a landing in front of the header.
    Lands,
    /// It does not. Another back edge of the loop does.
    Passes,
}

/// Whether `code` may branch backwards. Most methods do not, and this is all that they cost.
pub(crate) fn may_loop(code: &[u8]) -> hotstub_classfile::Result<bool> {
    let mut bci = 0;
    while let Some(&opcode) = code.get(bci as usize) {
        let backwards = match opcode {
            IFEQ..=GOTO | IFNULL | IFNONNULL | GOTO_W => Reader::at(code, bci as usize + 1).u8()? >= 0x80,
            TABLESWITCH | LOOKUPSWITCH => hotstub_classfile::decode(code, bci)?.0.targets().any(|target| target <= bci),
            _ => false,
        };
        if backwards {
            return Ok(true);
        }
        bci += instruction_length(code, bci)?;
    }
    Ok(false)
}

/// None of them is chosen. With `only_if_numeric`, it gives none unless some loop looks numeric, and never the method itself.
pub(crate) fn method_loops(
    class: &ClassLayout<'_>,
    method_index: usize,
    code: &CodeLayout<'_>,
    only_if_numeric: bool,
) -> hotstub_classfile::Result<Vec<Loop>> {
    let graph = ControlFlow::new(code.bytes, &code.handlers)?;
    let nest = loops::Nest::new(&graph);
    let mut method = Method { class, index: method_index, code, graph: &graph, declarations: None };
    let refusal = refusal(&graph, nest.headers().count());
    let natural = |header| refusal.clone().and_then(|()| nest.natural_loop(header));
    let is_numeric = |header| natural(header).is_ok_and(|it| Body::numeric(&graph, &class.pool, &it).is_some());
    if only_if_numeric && !nest.headers().any(is_numeric) {
        return Ok(Vec::new());
    }
    let ending = if only_if_numeric { None } else { block::ending(code.bytes, &graph, &nest) };
    let whole = ending.map(|ending| (0, refusal.clone().and_then(|()| method.whole(&nest, ending))));
    let loops = nest.headers().map(|it| (graph.start(it), natural(it).and_then(|natural| method.candidate(&natural))));
    let found = |(header, verdict)| Loop { method_index, header, verdict, is_chosen: false };
    Ok(whole.into_iter().chain(loops).map(found).collect())
}

/// What rules out every loop of a method.
fn refusal(graph: &ControlFlow, loop_count: usize) -> Result<(), Skip> {
    if graph.has_subroutine() {
        Err(Skip::Subroutine)
    } else if graph.is_too_complex_for(loop_count) {
        Err(Skip::MethodTooComplex)
    } else {
        Ok(())
    }
}

/// All that the loop's own bytecode says. It lacks its method, its line and its variables' names.
fn bare_site(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop) -> Result<Site, Skip> {
    let body = Body::of(graph, pool, natural)?;
    if body.inputs.len() > MAX_INPUTS {
        return Err(Skip::TooManyVariables);
    }
    let calls_function = |instruction: &Instruction| match *instruction {
        Instruction::Invoke { kind: InvokeKind::Interface, index } => {
            pool.member(index).is_ok_and(|it| calls::is_function(&it))
        }
        _ => false,
    };
    Ok(Site {
        header: graph.start(natural.header),
        hook: graph.start(natural.header),
        body: ranges(graph, &body.blocks),
        reenters: natural.children.is_empty() && paths::rejoins(graph, pool, natural, &body.blocks),
        has_inner_loop: !natural.children.is_empty(),
        has_inner_nest: natural.children.iter().any(|child| !child.children.is_empty()),
        looks_numeric: body.looks_numeric,
        few_iterations: body.few_iterations,
        calls_back: natural.children.is_empty()
            && body.blocks.iter().flat_map(|&it| graph.instructions(it)).any(calls_function),
        has_private_cells: body.inputs.iter().any(|&input| cells::is_private(graph, input)),
        inputs: body.inputs,
        outputs: body.outputs,
        ..Site::default()
    })
}

fn has_hooks(graph: &ControlFlow, pool: &ClassPool<'_>) -> bool {
    graph.all_instructions().any(|instruction| match *instruction {
        Instruction::Invoke { kind: InvokeKind::Static, index } => {
            pool.raw_member(index).is_ok_and(|[class, ..]| class == HOOK_CLASS.as_bytes())
        }
        _ => false,
    })
}

struct Method<'m, 'a> {
    class: &'m ClassLayout<'a>,
    index: usize,
    code: &'m CodeLayout<'a>,
    graph: &'m ControlFlow,
    /// Read when the first loop passes the filter.
    declarations: Option<Declarations<'m, 'a>>,
}

impl Method<'_, '_> {
    /// Whether a message about a null element of an array could give one of `locals` as its index, by position.
    fn could_name_as_parameter(&self, locals: &[Variable]) -> hotstub_classfile::Result<bool> {
        let (class, method) = (self.class, &self.class.methods[self.index]);
        if class.attribute(&self.code.attributes, "LocalVariableTable").is_some()
            || !self.graph.all_instructions().any(|it| *it == Instruction::ArrayLoad(Element::Reference))
        {
            return Ok(false);
        }
        let signature = MethodType::parse(&class.pool.utf8(method.descriptor)?)?;
        let slots = signature.parameter_slots() + usize::from(!method.access.is_static());
        Ok(locals.iter().any(|local| local.kind == Kind::Int && usize::from(local.slot) < slots))
    }

    fn named(&self, bare: Site) -> Result<Site, Skip> {
        let (class, method) = (self.class, &self.class.methods[self.index]);
        Ok(Site {
            method_index: self.index,
            method: class.pool.utf8(method.name)?.into(),
            descriptor: class.pool.utf8(method.descriptor)?.into(),
            line: class.line_at(self.code, bare.header),
            names: bare.inputs.iter().map(|input| class.local_name(self.code, input.slot, bare.header)).collect(),
            ..bare
        })
    }

    fn whole(&self, nest: &loops::Nest<'_>, ending: Ending) -> Result<Candidate, Skip> {
        let site = self.named(block::site(self.graph, nest, &self.class.pool, ending)?)?;
        if has_hooks(self.graph, &self.class.pool) {
            Err(Skip::AlreadyHooked)
        } else if site.method.starts_with('<') {
            Err(Skip::Uninitialized)
        } else {
            Ok(Candidate { site, latches: Vec::new(), is_fallen_into: true, exits: vec![ending.bci] })
        }
    }

    fn candidate(&mut self, natural: &NaturalLoop) -> Result<Candidate, Skip> {
        let (graph, class) = (self.graph, self.class);
        let bare = bare_site(graph, &class.pool, natural)?;
        let declarations = match self.declarations {
            Some(ref declarations) => declarations,
            None if has_hooks(graph, &class.pool) => return Err(Skip::AlreadyHooked),
            None => self.declarations.insert(Declarations::read(class, self.index, self.code, graph)?),
        };
        let at_header = declarations.at_header(natural.header)?;
        bare.inputs.iter().try_for_each(|&input| at_header.check(input))?;

        let site = Site { hides_stores: self.could_name_as_parameter(&bare.outputs)?, ..self.named(bare)? };
        let before = natural.header.checked_sub(1);
        Ok(Candidate {
            site,
            latches: latches(graph, natural),
            is_fallen_into: before.is_none_or(|it| graph.last(it).1.falls_through() && !natural.blocks.contains(&it)),
            exits: exits(graph, natural),
        })
    }
}

fn latches(graph: &ControlFlow, natural: &NaturalLoop) -> Vec<(u32, Latch)> {
    let latches = natural.blocks.iter().copied().filter(|&block| graph.successors(block).contains(&natural.header));
    let is_goto = |block| matches!(graph.last(block).1, Instruction::Goto(_));
    let falls_in = |block| block + 1 == natural.header && graph.last(block).1.falls_through();
    // An inner loop that ends here is told so at the landing.
    let ends_inner_loop = |block| natural.children.iter().any(|child| child.blocks.contains(&block));
    let lands = latches.clone().any(|block| falls_in(block) || ends_inner_loop(block)) || !latches.clone().any(is_goto);
    let others = if lands { Latch::Lands } else { Latch::Passes };
    latches.map(|block| (graph.last(block).0, if is_goto(block) { Latch::Tests } else { others })).collect()
}

fn exits(graph: &ControlFlow, natural: &NaturalLoop) -> Vec<u32> {
    let successors = natural.blocks.iter().flat_map(|&block| graph.successors(block));
    let outside =
        successors.filter(|&&next| !natural.blocks.contains(&next) && graph.last(next).1 != Instruction::Throw);
    let mut exits: Vec<_> = outside.map(|&next| graph.start(next)).collect();
    exits.sort_unstable();
    exits.dedup();
    exits
}

/// The bytecode that `blocks` cover, with neighbours joined.
fn ranges(graph: &ControlFlow, blocks: &[BlockId]) -> Vec<Range<u32>> {
    let mut sorted = blocks.to_vec();
    sorted.sort_unstable();
    let runs = sorted.chunk_by(|block, next| block + 1 == *next);
    runs.map(|run| graph.start(run[0])..graph.start(run[run.len() - 1] + 1)).collect()
}
