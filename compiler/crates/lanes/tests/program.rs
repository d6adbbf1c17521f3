//! The program of one small loop: its text, what it computes, and the ways of breaking it.

use hotstub_ir::{
    BinaryOp, Condition, Elem, ElementAccess, Graph, Home, Loop, Op, Phi, Rules, Stamp, Statement, Statements, Ty,
};
use hotstub_lanes::{
    Abilities, Call, Lane, LaneOp, LaneProgram, Memory, Operand, Order, Placement, State, Step, Stream, Table,
    interpret, lower, verify,
};
use hotstub_vectorize::{Choices, vectorize};

const ABILITIES: Abilities = Abilities {
    table_bytes: 64,
    table_entry_bytes: 4,
    tested_table_bytes: 64,
    shuffles_shorts: false,
    counts_wide_bits: false,
};

fn add(program: &mut LaneProgram, op: LaneOp, bits: u32) -> Lane {
    program.add(op, bits, Rules::default())
}

/// `if (b[k] == 0) break; sum += b[k] & 255; b[k] += b[k];`
fn program() -> LaneProgram {
    let mut graph = Graph::default();
    let (array, zero, when) = (graph.make(Ty::Ref, Op::Input(0)), graph.int(0), graph.boolean(true));
    let [k, sum] = [(); 2].map(|()| graph.new_variable(Ty::I32));
    let address = graph.element_address(array, k, Elem::Byte);
    let x = graph.load(address);
    let (term, doubled) = (graph.binary_with(BinaryOp::And, x, 255), graph.binary(BinaryOp::Add, x, x));
    let phis = [(k, graph.binary_with(BinaryOp::Add, k, 1)), (sum, graph.binary(BinaryOp::Add, sum, term))];
    let phis = phis.map(|(node, next)| Phi { node, first: zero, next, home: Home::Local, name: String::new() }).into();
    let access = |stored| Statement::Access(ElementAccess { address, when, stored });
    let exit = Statement::exit_if(graph.compare(Condition::Equal, x, zero));
    let statements = Statements(vec![access(None), exit, access(Some(doubled))]);
    let body = Loop { graph, inputs: vec![Ty::Ref], phis, outputs: vec![k, sum], statements, ..Loop::default() };
    lower(&vectorize(body, None, Choices::default()).unwrap(), ABILITIES)
}

fn stream(program: &LaneProgram) -> Stream {
    program.stores[0].stream
}

struct Bytes([u8; 5]);

impl Memory for Bytes {
    fn read(&self, address: i64, _: u32) -> i64 {
        self.0[address as usize].into()
    }

    fn write(&mut self, address: i64, _: u32, value: i64) {
        self.0[address as usize] = value as u8;
    }
}

const CALL: Call = Call { arrays: &[0], scalars: &[], count: 5 };

#[test]
fn the_text_shows_each_width() {
    insta::assert_snapshot!(program(), @r"
    block
      phi4 = array0 +0
      l0: x8 = stream byte at phi4 + phi2 * 1 +0 +1 a lane
      l2: m8 = signed equal l0, 0
      l3: x32 = zero extend l0
      l4: x8 = signed add l0, l0
      exit l2
      store byte at phi4 + phi2 * 1 +0 +1 a lane = l4
      state0 = reduce add l0, or l3
    ");
}

#[test]
fn lanes_wrap_at_their_width_and_stop_at_the_exit() {
    let mut memory = Bytes([1, 200, 255, 0, 9]);
    let outcome = interpret(&program(), &CALL, &mut memory).unwrap();
    assert_eq!((outcome.progress, outcome.results, memory.0), (3, vec![456], [2, 144, 254, 0, 9]));
}

#[test]
fn a_shortcut_that_adds_up_to_something_else_is_noticed() {
    let mut program = program();
    let State::Reduce { shortcuts, .. } = &mut program.states[0] else { panic!("it is a sum") };
    shortcuts[0].range = Stamp::signed(8);
    assert!(interpret(&program, &CALL, &mut Bytes([1, 200, 255, 0, 9])).is_err());
}

#[test]
fn the_verifier_refuses_each_way_of_breaking_a_program() {
    assert_eq!(verify(&program()), Ok(()));
    type Breakage = fn(&mut LaneProgram, Lane);
    let breakages: [(&str, Breakage); 12] = [
        ("another width", |it, x| _ = add(it, LaneOp::Binary(BinaryOp::Add, Order::Signed, x, x), 16)),
        ("a product of bytes", |it, x| _ = add(it, LaneOp::Binary(BinaryOp::Mul, Order::Signed, x, x), 8)),
        ("a number as a mask", |it, x| _ = add(it, LaneOp::Keep(x, x), 8)),
        ("a sum's running value", |it, _| _ = add(it, LaneOp::Before(0), 32)),
        ("no pointer", |it, _| it.frame.arguments.clear()),
        ("a row without a head", |it, _| _ = add(it, LaneOp::Rows { export: 0, stream: stream(it) }, 32)),
        ("lanes in scalar code", |it, _| it.regions.prologue.extend(it.exit.map(Operand::Lanes).map(Step::Stop))),
        ("a store before the tail", |it, _| {
            it.regions.lanes.push(Step::Write { to: stream(it), value: it.graph.int(0), when: it.graph.boolean(true) });
        }),
        ("a number as the exit", |it, x| it.exit = Some(x)),
        ("a store past its stride", |it, x| it.stores[0].values.push(x)),
        ("packing without a mask", |it, _| it.stores[0].placement = Placement::Packed),
        ("entries among iterations", |it, x| {
            let entries = add(it, LaneOp::Entries(Table { pointer: stream(it).base, entries: 4, elem: Elem::Byte }), 8);
            add(it, LaneOp::Binary(BinaryOp::Add, Order::Signed, x, entries), 8);
        }),
    ];
    for (name, breakage) in breakages {
        let mut program = program();
        let x = program.find(LaneOp::Stream(stream(&program)), 8).unwrap();
        breakage(&mut program, x);
        assert!(verify(&program).is_err(), "{name}");
    }
}
