//! Finds the loops in compiled code. A backward jump alone is no loop: C2's slow paths lie at the end and jump back.

use std::collections::HashSet;

use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction};
use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::log::Code;

pub struct MachineLoop {
    /// By address, without those of the loops inside it.
    pub instructions: Vec<Instruction>,
    pub is_innermost: bool,
}

type MachineCodeGraph = DiGraph<Instruction, ()>;

pub fn find_loops(code: &Code) -> Vec<MachineLoop> {
    let graph = control_flow(code);
    let mut loops = Vec::new();
    let mut pending = cycles(&graph, &graph.node_indices().collect::<Vec<_>>(), None);
    while let Some(members) = pending.pop() {
        let inside: HashSet<_> = members.iter().copied().collect();
        let is_entry =
            |&node: &NodeIndex| graph.neighbors_directed(node, Direction::Incoming).any(|it| !inside.contains(&it));
        let header = members.iter().copied().find(is_entry).unwrap_or(members[0]);
        let inner = cycles(&graph, &members, Some(header));
        let nested: HashSet<_> = inner.iter().flatten().collect();
        let own = members.iter().copied().filter(|node| !nested.contains(node));
        loops.push(MachineLoop { instructions: own.map(|node| graph[node]).collect(), is_innermost: inner.is_empty() });
        pending.extend(inner);
    }
    loops.sort_by_key(|found| found.instructions.first().map(Instruction::ip));
    loops
}

/// The strongly connected parts of `members`, which is sorted, once the edges into `header` are cut.
fn cycles(graph: &MachineCodeGraph, members: &[NodeIndex], header: Option<NodeIndex>) -> Vec<Vec<NodeIndex>> {
    let mut part = DiGraph::<NodeIndex, ()>::new();
    members.iter().for_each(|&member| _ = part.add_node(member));
    for (from, &member) in members.iter().enumerate() {
        let successors = graph.neighbors(member).filter(|&next| Some(next) != header);
        for to in successors.filter_map(|next| members.binary_search(&next).ok()) {
            part.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }
    let is_cycle = |nodes: &Vec<NodeIndex>| nodes.len() > 1 || part.contains_edge(nodes[0], nodes[0]);
    let in_graph = |mut nodes: Vec<NodeIndex>| {
        nodes.sort();
        nodes.into_iter().map(|node| part[node]).collect()
    };
    kosaraju_scc(&part).into_iter().filter(is_cycle).map(in_graph).collect()
}

fn control_flow(code: &Code) -> MachineCodeGraph {
    let instructions: Vec<_> =
        Decoder::with_ip(64, &code.bytes, code.start, DecoderOptions::NONE).into_iter().collect();
    let at = |address| instructions.binary_search_by_key(&address, Instruction::ip).ok().map(NodeIndex::new);
    let mut graph = MachineCodeGraph::new();
    instructions.iter().for_each(|&instruction| _ = graph.add_node(instruction));
    for (index, instruction) in instructions.iter().enumerate() {
        let (next, target) = (at(instruction.next_ip()), at(instruction.near_branch_target()));
        let successors = match instruction.flow_control() {
            FlowControl::ConditionalBranch => [next, target],
            FlowControl::UnconditionalBranch => [None, target],
            FlowControl::Return | FlowControl::IndirectBranch | FlowControl::Exception => [None, None],
            FlowControl::Call | FlowControl::IndirectCall if code.is_trap(instruction.ip()) => [None, None],
            _ if instruction.mnemonic() == iced_x86::Mnemonic::Hlt => [None, None],
            _ => [next, None],
        };
        successors.into_iter().flatten().for_each(|to| _ = graph.add_edge(NodeIndex::new(index), to, ()));
    }
    connect_switches(&mut graph);
    graph
}

/// A jump table is not in the dump, so a switch may go to any later code that nothing else reaches.
fn connect_switches(graph: &mut MachineCodeGraph) {
    let is_unreached = |&node: &NodeIndex| graph.neighbors_directed(node, Direction::Incoming).next().is_none();
    let unreached: Vec<_> = graph.node_indices().skip(1).filter(is_unreached).collect();
    let is_switch = |&node: &NodeIndex| graph[node].flow_control() == FlowControl::IndirectBranch;
    for switch in graph.node_indices().filter(is_switch).collect::<Vec<_>>() {
        unreached.iter().for_each(|&case| _ = graph.add_edge(switch, case, ()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shapes(bytes: &[u8]) -> Vec<(usize, bool)> {
        let mut code = Code::default();
        (code.start, code.bytes) = (0x1000, bytes.to_vec());
        find_loops(&code).iter().map(|found| (found.instructions.len(), found.is_innermost)).collect()
    }

    #[test]
    fn a_slow_path_that_jumps_back_is_no_loop() {
        // jne slow; back: ret; slow: nop; jmp back
        assert_eq!(shapes(&[0x75, 1, 0xc3, 0x90, 0xeb, 0xfc]), []);
    }

    #[test]
    fn nested_loops_are_told_apart() {
        // outer: nop; inner: dec eax; jne inner; dec ecx; jne outer; ret
        assert_eq!(shapes(&[0x90, 0xff, 0xc8, 0x75, 0xfc, 0xff, 0xc9, 0x75, 0xf7, 0xc3]), [(3, false), (2, true)]);
    }

    #[test]
    fn a_loop_through_a_jump_table_is_found() {
        // nop; top: jmp rax; case: nop; jmp top
        assert_eq!(shapes(&[0x90, 0xff, 0xe0, 0x90, 0xeb, 0xfb]), [(3, true)]);
    }
}
