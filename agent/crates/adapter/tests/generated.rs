//! What can be checked without a JVM. The forked tests run the generated classes.

use hotstub_adapter::{Constant, Error, Generated, KernelShape, Layout, adapter, native_class};
use hotstub_classfile::{Class, Instruction, Kind, instructions};
use hotstub_hook::{Site, Variable};
use hotstub_ir::{BinaryOp, Check, ClassId, Elem, Entry, FieldRef, Graph, Op, Ty};

const HOLDER: ClassId = ClassId(7);

struct Jvm {
    permanent: bool,
}

impl Layout for Jvm {
    fn field_offset(&self, field: &FieldRef, _is_static: bool) -> Option<i64> {
        (field.name == "data").then_some(12)
    }

    fn is_permanent(&self, _class: ClassId) -> bool {
        self.permanent
    }

    fn element_offset(&self, _elem: Elem) -> Option<i64> {
        Some(16)
    }

    fn array_offset(&self, _elem: Elem) -> Option<i64> {
        None
    }
}

/// The hook passes an object and `i`, and takes `i` back.
fn site() -> Site {
    let variable = |slot, kind| Variable { slot, kind };
    Site {
        has_inner_loop: false,
        has_inner_nest: false,
        calls_back: false,
        method_index: 0,
        method: "scan".into(),
        descriptor: "()V".into(),
        line: None,
        header: 0,
        hook: 0,
        body: Vec::new(),
        inputs: vec![variable(0, Kind::Reference), variable(1, Kind::Int)],
        names: Vec::new(),
        outputs: vec![variable(1, Kind::Int)],
        reenters: false,
        hides_stores: false,
        looks_numeric: true,
        has_private_cells: false,
        ..Site::default()
    }
}

/// Steps `i` through the `byte[]` in a field of the object.
fn entry(field: &str) -> Entry {
    let mut graph = Graph::default();
    let (object, start) = (graph.make(Ty::Ref, Op::Input(0)), graph.make(Ty::I32, Op::Input(1)));
    let field = graph.field_id(FieldRef { holder: HOLDER, name: field.into(), descriptor: "[B".into() });
    let data = graph.make(Ty::Ref, Op::Field(Some(object), field));
    let length = graph.make(Ty::I32, Op::Length(data, Some(Elem::Byte)));
    let (remaining, progress) = (graph.binary(BinaryOp::Sub, length, start), graph.iteration());
    Entry {
        pauses: false,
        has_loose_bound: false,
        may_fault: false,
        java_iterations: None,
        objects: Vec::new(),
        classes: Vec::new(),
        inputs: vec![Ty::Ref, Ty::I32],
        checks: vec![Check::Bound(graph.convert(Ty::I64, remaining))],
        max_iterations: 1 << 16,
        arrays: vec![(data, Elem::Byte)],
        scalars: vec![start],
        before: Vec::new(),
        results: Vec::new(),
        writes: Vec::new(),
        outputs: vec![graph.binary(BinaryOp::Add, start, progress)],
        keep_alive: Vec::new(),
        graph,
    }
}

fn generate(entry: &Entry, permanent: bool) -> Result<Generated, Error> {
    adapter(&site(), entry, 0x1000, 32, &Jvm { permanent })
}

/// The names of the methods that `method` calls.
fn calls(generated: &Generated, method: &str) -> Vec<String> {
    let class = Class::parse(&generated.bytes).unwrap();
    let code = class.method(method, &site().handle_descriptor()).unwrap().code.as_ref().unwrap();
    let called = instructions(&code.bytes).filter_map(|decoded| match decoded.unwrap().1 {
        Instruction::Invoke { index, .. } => Some(class.pool.member(index).unwrap().name.into_owned()),
        _ => None,
    });
    called.collect()
}

#[test]
fn a_class_that_can_be_unloaded_is_held_weakly() {
    let classes = |permanent| {
        let mut constants = generate(&entry("data"), permanent).unwrap().constants;
        constants.retain(|constant| matches!(constant, Constant::Class(_) | Constant::WeakClass(_)));
        constants
    };
    assert_eq!(classes(true), [Constant::Class(HOLDER)]);
    assert_eq!(classes(false), [Constant::WeakClass(HOLDER)]);
}

#[test]
fn a_field_is_read_only_after_its_object_has_been_checked() {
    let generated = generate(&entry("data"), true).unwrap();
    for method in ["enter", "run"] {
        let mut calls = calls(&generated, method);
        calls.retain(|name| name != "skipsStub");
        assert_eq!(calls[..3], ["isInstance", "cast", "getReference"]);
    }
}

#[test]
fn an_output_that_could_fail_after_the_kernel_is_refused() {
    let mut entry = entry("data");
    let progress = entry.graph.iteration();
    entry.outputs = vec![entry.graph.binary(BinaryOp::Div, progress, entry.scalars[0])];
    assert!(matches!(generate(&entry, true), Err(Error::Unsupported(_))));
}

#[test]
fn a_field_without_an_offset_is_refused() {
    assert!(matches!(generate(&entry("other"), true), Err(Error::UnknownField(name)) if name == "other"));
}

#[test]
fn results_wider_than_the_return_value_add_an_array_to_the_call() {
    let entry = Entry { results: vec![Ty::I64], ..entry("data") };
    let class = Class::parse(&native_class(&KernelShape::of(&entry)).unwrap()).unwrap();
    assert_eq!(class.methods[0].descriptor, "(J[B[JJJ)J");
}
