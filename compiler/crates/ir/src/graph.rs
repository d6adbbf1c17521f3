//! An arena of nodes in which equal computations are one node.

use rustc_hash::FxHashMap as HashMap;

use crate::{
    Address, BinaryOp, Bits, Condition, Elem, FieldId, FieldRef, MathFunction, MethodId, MethodRef, Node, Op, Region,
    Routine, Rule, Rules, Stamp, Storage, Tabulation, TabulationId, Ty, UnaryOp,
};

#[derive(Clone, Debug)]
struct NodeData {
    op: Op,
    ty: Ty,
    stamp: Stamp,
    varies: bool,
    needs_load: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<NodeData>,
    numbering: HashMap<(Ty, Op), Node>,
    fields: Vec<FieldRef>,
    volatile_fields: Vec<FieldId>,
    methods: Vec<MethodRef>,
    /// Above the number of every [`Op::Phi`].
    variable_count: u16,
    tabulations: Vec<Tabulation>,
    routines: Vec<Routine>,
    rules: Rules,
    /// How messages refer to each of the hook's arguments.
    pub input_names: Vec<String>,
}

impl Graph {
    /// No kernel runs more iterations in one call, so this is also the range of [`Op::Iteration`].
    pub const MAX_ITERATIONS: u32 = 1 << 20;

    /// The rules that have been applied to this graph, also to nodes that were not used in the end.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    pub fn record(&mut self, rule: Rule) {
        self.rules.insert(rule);
    }

    /// Forgets the rules of an attempt that is given up.
    pub fn restore_rules(&mut self, rules: Rules) {
        self.rules = rules;
    }

    /// Records the rule, and passes on what it gave.
    pub fn by<T>(&mut self, rule: Rule, result: T) -> T {
        self.record(rule);
        result
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Operands first.
    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        (0..self.nodes.len() as u32).map(Node)
    }

    pub fn op(&self, node: Node) -> Op {
        self.nodes[node.index()].op
    }

    pub fn ty(&self, node: Node) -> Ty {
        self.nodes[node.index()].ty
    }

    pub fn stamp(&self, node: Node) -> Stamp {
        self.nodes[node.index()].stamp
    }

    /// Whether the value can differ from one iteration to the next.
    pub fn varies(&self, node: Node) -> bool {
        self.nodes[node.index()].varies
    }

    pub fn as_constant(&self, node: Node) -> Option<Bits> {
        if let Op::Const(bits) = self.op(node) { Some(bits) } else { None }
    }

    pub fn field(&self, field: FieldId) -> &FieldRef {
        &self.fields[field.0 as usize]
    }

    pub fn field_id(&mut self, field: FieldRef) -> FieldId {
        FieldId(position_or_push(&mut self.fields, field) as u32)
    }

    pub fn mark_volatile(&mut self, field: FieldId) {
        position_or_push(&mut self.volatile_fields, field);
    }

    pub fn is_volatile(&self, field: FieldId) -> bool {
        self.volatile_fields.contains(&field)
    }

    pub fn method(&self, method: MethodId) -> &MethodRef {
        &self.methods[method.0 as usize]
    }

    pub fn method_id(&mut self, method: MethodRef) -> MethodId {
        MethodId(position_or_push(&mut self.methods, method) as u32)
    }

    /// An element of an array.
    pub fn element_address(&mut self, array: Node, index: Node, elem: Elem) -> Address {
        let storage = if self.varies(array) { Storage::Row(elem) } else { Storage::Array(elem) };
        let region = Region { base: array, length: self.make(Ty::I32, Op::Length(array, Some(elem))), storage };
        Address { region, index, scale: elem.size(), elem }
    }

    pub fn load(&mut self, address: Address) -> Node {
        self.make(address.elem.ty(), Op::Load(address))
    }

    pub fn new_variable(&mut self, ty: Ty) -> Node {
        self.make(ty, Op::Phi(self.variable_count))
    }

    pub fn tabulation(&self, table: TabulationId) -> &Tabulation {
        &self.tabulations[table.0 as usize]
    }

    pub fn tabulated(&mut self, table: Tabulation, index: Node) -> Node {
        let table = TabulationId(position_or_push(&mut self.tabulations, table) as u32);
        self.make(Ty::I32, Op::Tabulated(table, index))
    }

    pub fn routine(&self, function: MathFunction) -> Routine {
        *self.routines.iter().find(|it| it.function == function).expect("it came with the function's first node")
    }

    /// Of a node that calls one.
    pub fn routine_of(&self, node: Node) -> Option<Routine> {
        if let Op::Math(function, ..) = self.op(node) { Some(self.routine(function)) } else { None }
    }

    pub fn call_routine(&mut self, routine: Routine, x: Node, y: Option<Node>) -> Node {
        self.routines.retain(|known| known.function != routine.function);
        self.routines.push(routine);
        self.make(Ty::F64, Op::Math(routine.function, x, y))
    }

    /// The canonical node for `op`, which may be a simpler one.
    pub fn make(&mut self, ty: Ty, op: Op) -> Node {
        if let Some(&known) = self.numbering.get(&(ty, op)) {
            return known;
        }
        if let Op::Phi(number) = op {
            self.variable_count = self.variable_count.max(number + 1);
        }
        let stamp = self.stamp_of(ty, op);
        let node = match (op, stamp.constant()) {
            (Op::Const(_), _) => None,
            (_, Some(only)) => {
                let is_plain = op.operands().all(|operand| self.as_constant(operand).is_some());
                self.record(if is_plain { Rule::FoldConstants } else { Rule::FoldByStamp });
                Some(self.constant(ty, only))
            }
            _ => self.simplify(ty, op),
        };
        let node = node.unwrap_or_else(|| {
            let varies = matches!(op, Op::Phi(_) | Op::Iteration | Op::Result(_) | Op::Load(_) | Op::Checked(..))
                || op.operands().any(|operand| self.varies(operand));
            let needs_load = matches!(op, Op::Load(_)) || op.operands().any(|operand| self.needs_load(operand));
            self.nodes.push(NodeData { op, ty, stamp, varies, needs_load });
            Node(self.nodes.len() as u32 - 1)
        });
        self.numbering.insert((ty, op), node);
        node
    }

    fn stamp_of(&self, ty: Ty, op: Op) -> Stamp {
        match op {
            _ if !ty.is_integer() => Stamp::full(ty),
            Op::Const(value) => Stamp::new(value, value),
            Op::Iteration => Stamp::new(0, Graph::MAX_ITERATIONS.into()),
            Op::Unary(op, x) => Stamp::unary(op, self.ty(x), ty, self.stamp(x)),
            Op::Binary(op, x, y) => Stamp::binary(op, ty, self.stamp(x), self.stamp(y)),
            Op::Select(_, x, y) => self.stamp(x).union(self.stamp(y)),
            Op::Tabulated(table, _) => self.tabulation(table).range,
            Op::Length(..) => Stamp::unsigned(31),
            Op::Field(_, field) => self.field(field).elem().map_or(Stamp::full(ty), Stamp::of_elem),
            Op::Element(_, _, Some(elem)) => Stamp::of_elem(elem),
            Op::Load(address) => Stamp::of_elem(address.elem),
            _ => Stamp::full(ty),
        }
    }

    pub fn constant(&mut self, ty: Ty, bits: i64) -> Node {
        self.make(ty, Op::Const(ty.wrap(bits)))
    }

    pub fn int(&mut self, value: i32) -> Node {
        self.constant(Ty::I32, value.into())
    }

    pub fn long(&mut self, value: i64) -> Node {
        self.constant(Ty::I64, value)
    }

    pub fn boolean(&mut self, value: bool) -> Node {
        self.constant(Ty::Bool, value.into())
    }

    pub fn iteration(&mut self) -> Node {
        self.make(Ty::I32, Op::Iteration)
    }

    pub fn unary(&mut self, op: UnaryOp, x: Node) -> Node {
        self.make(self.ty(x), Op::Unary(op, x))
    }

    pub fn convert(&mut self, to: Ty, x: Node) -> Node {
        self.make(to, Op::Unary(UnaryOp::Convert, x))
    }

    pub fn reinterpret(&mut self, to: Ty, x: Node) -> Node {
        self.make(to, Op::Unary(UnaryOp::Reinterpret, x))
    }

    pub fn binary(&mut self, op: BinaryOp, x: Node, y: Node) -> Node {
        self.make(self.ty(x), Op::Binary(op, x, y))
    }

    /// `x op constant`.
    pub fn binary_with(&mut self, op: BinaryOp, x: Node, constant: i64) -> Node {
        let y = self.constant(if op.is_shift() { Ty::I32 } else { self.ty(x) }, constant);
        self.binary(op, x, y)
    }

    /// `-x`, of an integer.
    pub fn negate(&mut self, x: Node) -> Node {
        let zero = self.constant(self.ty(x), 0);
        self.binary(BinaryOp::Sub, zero, x)
    }

    pub fn compare(&mut self, condition: Condition, x: Node, y: Node) -> Node {
        self.make(Ty::Bool, Op::Compare(condition, x, y))
    }

    /// `x condition constant`.
    pub fn compare_with(&mut self, condition: Condition, x: Node, constant: i64) -> Node {
        let y = self.constant(self.ty(x), constant);
        self.compare(condition, x, y)
    }

    pub fn select(&mut self, condition: Node, if_true: Node, if_false: Node) -> Node {
        self.make(self.ty(if_true), Op::Select(condition, if_true, if_false))
    }

    pub fn not(&mut self, condition: Node) -> Node {
        self.unary(UnaryOp::Not, condition)
    }

    pub fn and(&mut self, x: Node, y: Node) -> Node {
        self.binary(BinaryOp::And, x, y)
    }

    pub fn or(&mut self, x: Node, y: Node) -> Node {
        self.binary(BinaryOp::Or, x, y)
    }

    /// What a load would give after `x` was stored as `elem`.
    pub fn narrow(&mut self, elem: Elem, x: Node) -> Node {
        match elem {
            Elem::Boolean => self.binary_with(BinaryOp::And, x, 1),
            Elem::Byte => self.unary(UnaryOp::SignExtend8, x),
            Elem::Char => self.binary_with(BinaryOp::And, x, 0xffff),
            Elem::Short => self.unary(UnaryOp::SignExtend16, x),
            _ => x,
        }
    }

    /// The roots and all that they are computed from, operands first.
    pub fn reachable(&self, roots: impl IntoIterator<Item = Node>) -> Vec<Node> {
        let mut marked = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|root| marked[root.index()] = true);
        for index in (0..marked.len()).rev() {
            if marked[index] {
                self.nodes[index].op.operands().for_each(|operand| marked[operand.index()] = true);
            }
        }
        (0..marked.len()).filter(|&index| marked[index]).map(|index| Node(index as u32)).collect()
    }

    /// Whether the node is computed from memory that the loop reads.
    pub fn needs_load(&self, node: Node) -> bool {
        self.nodes[node.index()].needs_load
    }

    pub fn depends_on(&self, node: Node, source: Node) -> bool {
        node >= source && self.reachable([node]).contains(&source)
    }
}

pub fn position_or_push<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

/// Rebuilds expressions bottom-up, each node once.
#[derive(Clone, Default)]
pub struct Rewriter {
    replacements: HashMap<Node, Node>,
    enters_invariants: bool,
}

impl Rewriter {
    pub fn replacing(pairs: impl IntoIterator<Item = (Node, Node)>) -> Rewriter {
        Rewriter { replacements: pairs.into_iter().collect(), enters_invariants: false }
    }

    /// One that also finds the nodes inside invariants.
    pub fn replacing_everywhere(pairs: impl IntoIterator<Item = (Node, Node)>) -> Rewriter {
        Rewriter { enters_invariants: true, ..Rewriter::replacing(pairs) }
    }

    /// For a node that it has not met yet.
    pub fn replace(&mut self, node: Node, by: Node) {
        self.replacements.insert(node, by);
    }

    pub fn substitute(&mut self, graph: &mut Graph, root: Node) -> Node {
        self.apply(graph, root, &mut |_, node| node)
    }

    /// Also passes each varying node through `rule`, after its operands.
    pub fn apply(&mut self, graph: &mut Graph, root: Node, rule: &mut dyn FnMut(&mut Graph, Node) -> Node) -> Node {
        if let Some(&done) = self.replacements.get(&root) {
            return done;
        }
        if !graph.varies(root) && !self.enters_invariants {
            return root;
        }
        let op = graph.op(root).map_operands(|operand| self.apply(graph, operand, rule));
        let rebuilt = graph.make(graph.ty(root), op);
        let result = if graph.varies(rebuilt) { rule(graph, rebuilt) } else { rebuilt };
        self.replacements.insert(root, result);
        result
    }
}
