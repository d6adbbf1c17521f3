//! A program written by hand: its text, what it computes, and the ways of breaking it.

use hotstub_ir::{BinaryOp, Condition, Elem, Rules, Stamp};
use hotstub_lanes::{
    Addends, Call, Combiner, Invariant, Lane, LaneOp, LaneProgram, LaneStore, Memory, Order, Placement, State, Stream,
    Summand, Table, interpret, verify,
};

const BYTES: Stream = Stream { pointer: 0, displacement: 0, stride: 1, elem: Elem::Byte };

fn add(program: &mut LaneProgram, op: LaneOp, bits: u32) -> Lane {
    program.add(op, bits, Rules::default())
}

fn bytes(program: &mut LaneProgram) -> Lane {
    add(program, LaneOp::Stream(BYTES), 8)
}

/// `if (b[k] == 0) break; sum += b[k] & 255; b[k] += b[k];`
fn program() -> LaneProgram {
    let mut program = LaneProgram::default();
    let (x, zero) = (bytes(&mut program), add(&mut program, LaneOp::Splat(Invariant::Constant(0)), 8));
    program.exit = Some(add(&mut program, LaneOp::Compare(Condition::Equal, Order::Signed, x, zero), 8));
    let doubled = add(&mut program, LaneOp::Binary(BinaryOp::Add, Order::Signed, x, x), 8);
    let terms = add(&mut program, LaneOp::Extend { from: x, is_signed: false }, 32);
    let combiner = Combiner { op: BinaryOp::Add, order: Order::Signed, bits: 32, identity: 0 };
    let shortcuts = vec![Addends { summand: Summand::Plain(x), range: Stamp::unsigned(8) }];
    program.states.push(State::Reduce { combiner, terms, shortcuts, rules: Rules::default() });
    program.stores.push(LaneStore { stream: BYTES, values: vec![doubled], when: None, placement: Placement::InStep });
    program.pointers.push((Some(0), Invariant::Constant(0)));
    program.copies = 1;
    program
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
    let lines = [
        "block",
        "  p0 = array0 + 0",
        "  l0: x8 = stream byte at p0 +0 +1k",
        "  l2: m8 = signed equal l0, 0",
        "  l3: x8 = signed add l0, l0",
        "  l4: x32 = zero extend l0",
        "  exit l2",
        "  store byte at p0 +0 +1k = l3",
        "  state0 = reduce add l0, or l4",
    ];
    assert_eq!(Vec::from_iter(program().to_string().lines()), lines);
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
    let breakages: [(&str, Breakage); 9] = [
        ("another width", |it, x| _ = add(it, LaneOp::Binary(BinaryOp::Add, Order::Signed, x, x), 16)),
        ("a product of bytes", |it, x| _ = add(it, LaneOp::Binary(BinaryOp::Mul, Order::Signed, x, x), 8)),
        ("a number as a mask", |it, x| _ = add(it, LaneOp::Keep(x, x), 8)),
        ("a sum's running value", |it, _| _ = add(it, LaneOp::Before(0), 32)),
        ("no pointer", |it, _| it.pointers.clear()),
        ("a number as the exit", |it, x| it.exit = Some(x)),
        ("a store past its stride", |it, x| it.stores[0].values.push(x)),
        ("packing without a mask", |it, _| it.stores[0].placement = Placement::Packed),
        ("entries among iterations", |it, x| {
            let entries = add(it, LaneOp::Entries(Table { pointer: 0, entries: 4, elem: Elem::Byte }), 8);
            add(it, LaneOp::Binary(BinaryOp::Add, Order::Signed, x, entries), 8);
        }),
    ];
    for (name, breakage) in breakages {
        let mut program = program();
        let x = bytes(&mut program);
        breakage(&mut program, x);
        assert!(verify(&program).is_err(), "{name}");
    }
}
