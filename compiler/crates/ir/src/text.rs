//! The textual form. Constants, inputs and fields are spelled out where they are used; other nodes get a line each.

use std::fmt::{self, Display, Formatter};

use crate::{Address, Check, Entry, Graph, Node, Op, Stamp, Storage, Ty, UnaryOp, semantics};

pub(crate) fn lower(name: impl fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

impl Graph {
    /// How a line refers to a node.
    pub fn name(&self, node: Node) -> String {
        match (self.op(node), self.ty(node)) {
            (Op::Const(bits), Ty::Bool) => (bits == 1).to_string(),
            (Op::Const(_), Ty::Ref) => "null".to_owned(),
            (Op::Const(bits), ty) if ty.is_float() => format!("{:?}", semantics::to_f64(ty, bits)),
            (Op::Const(bits), _) => bits.to_string(),
            (Op::Input(position), _) => format!("in{position}"),
            (Op::Phi(position), _) => format!("phi{position}"),
            (Op::Result(position), _) => format!("result{position}"),
            (Op::Iteration, _) => "k".to_owned(),
            (Op::Field(object, field), _) => {
                format!("{}.{}", object.map_or("static".to_owned(), |object| self.name(object)), self.field(field).name)
            }
            (Op::Length(array, _), _) => format!("{}.length", self.name(array)),
            _ => format!("v{}", node.index()),
        }
    }

    /// How a message to a Java programmer refers to an invariant.
    pub fn source_name(&self, node: Node) -> String {
        match self.op(node) {
            Op::Input(position) => {
                self.input_names.get(usize::from(position)).cloned().unwrap_or_else(|| self.name(node))
            }
            Op::Field(_, field) => format!("the field `{}`", self.field(field).name),
            Op::Element(array, ..) => format!("an element of {}", self.source_name(array)),
            Op::Checked(object, _) => self.source_name(object),
            _ => "a value".to_owned(),
        }
    }

    /// The same for the array or buffer behind an address.
    pub fn memory_name(&self, address: Address) -> String {
        let region = address.region;
        if let Storage::Field(field, _) = region.storage {
            return format!("the field `{}`", self.field(field).name);
        }
        match self.op(region.base) {
            // A direct buffer's address, or a heap buffer's array.
            Op::Field(Some(buffer), field) if region.elem().is_none() || self.field(field).name == "hb" => {
                self.source_name(buffer)
            }
            _ if region.elem().is_none() => "memory off the heap".to_owned(),
            _ => self.source_name(region.base),
        }
    }

    pub fn address_text(&self, address: Address) -> String {
        let region = address.region;
        if let Storage::Field(field, _) = region.storage {
            return format!("{}.{}", self.name(region.base), self.field(field).name);
        }
        let view =
            if region.elem() == Some(address.elem) { String::new() } else { format!(" as {}", address.elem.name()) };
        let scale = if address.scale == region.unit() { String::new() } else { format!(" * {}", address.scale) };
        format!("{}[{}{scale}]{view}", self.name(region.base), self.name(address.index))
    }

    fn definition(&self, node: Node) -> Option<String> {
        let op = self.op(node);
        let operands = op.operands().map(|operand| self.name(operand)).collect::<Vec<_>>().join(", ");
        Some(match op {
            Op::Unary(UnaryOp::Convert, _) => format!("convert {operands}"),
            Op::Unary(op, _) => format!("{} {operands}", lower(op)),
            Op::Binary(op, ..) => format!("{} {operands}", lower(op)),
            Op::Compare(condition, ..) => format!("{} {operands}", lower(condition)),
            Op::Select(..) => format!("select {operands}"),
            Op::Call(method, _) => format!("call {}({operands})", self.method(method).name),
            Op::Fma(..) => format!("fma {operands}"),
            Op::Math(function, ..) => format!("{} {operands}", function.name()),
            Op::Tabulated(table, _) => format!("table{} at {operands}", table.0),
            Op::Element(..) => format!("element {operands}"),
            Op::Checked(_, class) => format!("checked {operands}, class {}", class.0),
            Op::IsExactly(_, class) => format!("isexactly {operands}, class {}", class.0),
            Op::IsInstance(_, class) => format!("isinstance {operands}, class {}", class.0),
            Op::IsPlainDirect(_) => format!("isplaindirect {operands}"),
            Op::IsCurrentThread(_) => format!("iscurrentthread {operands}"),
            Op::Load(address) => format!("load {}", self.address_text(address)),
            _ => return None,
        })
    }

    /// A line with the node's type and any range narrower than the type's, unless its name says it all.
    pub fn node_line(&self, node: Node) -> Option<String> {
        let (ty, stamp) = (self.ty(node), self.stamp(node));
        let range =
            if stamp == Stamp::full(ty) { String::new() } else { format!("  ; {}..={}", stamp.low, stamp.high) };
        Some(format!("{}: {} = {}{range}", self.name(node), lower(ty), self.definition(node)?))
    }

    pub fn write_node(&self, out: &mut Formatter<'_>, node: Node) -> fmt::Result {
        self.node_line(node).map_or(Ok(()), |line| writeln!(out, "  {line}"))
    }

    fn write_nodes(&self, out: &mut Formatter<'_>, roots: Vec<Node>) -> fmt::Result {
        self.reachable(roots).into_iter().try_for_each(|node| self.write_node(out, node))
    }
}

pub(crate) fn parameters(inputs: &[Ty]) -> String {
    inputs
        .iter()
        .enumerate()
        .map(|(position, ty)| format!("in{position}: {}", lower(ty)))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Display for Entry {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let graph = &self.graph;
        let names = |nodes: &[Node]| nodes.iter().map(|&node| graph.name(node)).collect::<Vec<_>>().join(", ");
        writeln!(out, "entry({})", parameters(&self.inputs))?;
        graph.write_nodes(out, [self.roots_before(), self.roots_after()].concat())?;
        for check in &self.checks {
            match *check {
                Check::Guard(node, kind) => writeln!(out, "  guard {} ({})", graph.name(node), lower(kind))?,
                Check::Bound(node) => writeln!(out, "  bound {}", graph.name(node))?,
            }
        }
        let arrays: Vec<Node> =
            self.arrays.iter().map(|&(array, _)| array).chain(self.objects.iter().copied()).collect();
        writeln!(out, "  kernel({}; at most {}; {})", names(&arrays), self.max_iterations, names(&self.scalars))?;
        for write in &self.writes {
            writeln!(out, "  write {} = {}", graph.name(write.old), graph.name(write.new))?;
        }
        writeln!(out, "  return {}", names(&self.outputs))
    }
}
