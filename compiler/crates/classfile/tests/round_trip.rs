//! What the writer builds, the reader reads; and no bytes make the reader panic.

use hotstub_classfile::layout::ClassLayout;
use hotstub_classfile::stack_map::{self, FrameLocals, VerificationType};
use hotstub_classfile::write::{Assembler, ClassBuilder, Frame, FrameType, PoolBuilder};
use hotstub_classfile::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TEXT: &str = "nul \0, é and 😀";

fn sample() -> Vec<u8> {
    let mut class = ClassBuilder::new(AccessFlags::PUBLIC, "café/Sample", "java/lang/Object");
    class.field(AccessFlags::STATIC, "total", "J", &["LStable;"]).unwrap();
    let mut code = class.code();
    let (start, end, handler) = (code.label(), code.label(), code.label());
    code.bind(start, Frame { locals: vec![FrameType::Int], stack: vec![] });
    code.long(1 << 40).put_static("café/Sample", "total", "J").load(Kind::Int, 0).if_zero(Condition::Ne, start);
    code.string(TEXT).emit(Instruction::Return(Some(Kind::Reference))).mark(end);
    code.bind(handler, Frame { locals: vec![], stack: vec![FrameType::Object("java/lang/Error".into())] });
    code.emit(Instruction::Throw).handler(start, end, handler, Some("java/lang/Error"));
    let code = code.finish().unwrap();
    class.method(AccessFlags::STATIC, "run", "(I)Ljava/lang/String;", &[], Some(code)).unwrap();
    class.finish().unwrap()
}

#[test]
fn a_built_class_reads_back() {
    let class = Class::parse(&sample()).unwrap();
    assert_eq!((class.name.as_str(), class.super_name.as_deref()), ("café/Sample", Some("java/lang/Object")));
    assert!(class.field("total", "J").unwrap().access.is_static());
    let code = class.method("run", "(I)Ljava/lang/String;").unwrap().code.as_ref().unwrap();
    let decoded: Vec<_> = instructions(&code.bytes).map(|entry| entry.unwrap().1).collect();
    use Instruction::*;
    let [Ldc(long), PutStatic(field), Load { slot: 0, .. }, If { target: 0, .. }, Ldc(text), Return(_), Throw] =
        decoded[..]
    else {
        panic!("{decoded:?}")
    };
    assert_eq!(class.pool.literal(long), Ok(Literal::Long(1 << 40)));
    assert_eq!(class.pool.literal(long + 1), Err(Error::BadConstant(long + 1)));
    assert_eq!(class.pool.member(field).unwrap().name, "total");
    assert_eq!(class.pool.literal(text), Ok(Literal::String(TEXT.into())));
    assert_eq!(class.pool.string_units(text).unwrap(), TEXT.encode_utf16().collect::<Vec<_>>());
    assert_eq!(class.pool.class_name(code.handlers[0].catch_type).unwrap(), "java/lang/Error");
}

#[test]
fn frames_and_sizes_read_back() {
    let bytes = sample();
    let class = ClassLayout::parse(&bytes).unwrap();
    let code = class.code(&class.methods[0]).unwrap().unwrap();
    assert_eq!((code.max_stack, code.max_locals), (2, 1));
    let frames = stack_map::read(&class, &code).unwrap().unwrap();
    assert_eq!(frames[0].locals, FrameLocals::Full(vec![VerificationType::Int]));
    assert_eq!(frames[1].bci, code.handlers[0].target);
}

#[test]
fn every_instruction_that_can_be_emitted_decodes_to_itself() {
    let mut emitted = 0;
    for first in 0..=u8::MAX {
        let bytes = [first, 7, 9, 0, 0, 0];
        let Ok((instruction, length)) = decode(&bytes, 0) else { continue };
        assert_eq!(instruction_length(&bytes, 0), Ok(length));
        let mut pool = PoolBuilder::default();
        let mut code = Assembler::new(&mut pool);
        code.long(0).long(0).emit(instruction.clone());
        let Ok(code) = code.finish() else { continue };
        let again = decode(&code.bytes, 2).unwrap().0;
        if !matches!(instruction, Instruction::Const(Constant::Float(_) | Constant::Double(_))) {
            assert_eq!(again, instruction);
            emitted += 1;
        }
    }
    assert_eq!(emitted, 156);
}

#[test]
fn switches_and_wide_instructions_decode() {
    let words = |words: &[i32]| words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>();
    let table = [&[opcode::NOP, opcode::TABLESWITCH, 0, 0][..], &words(&[-1, 5, 6, 0, 1])].concat();
    let expected = Switch { default: 0, cases: vec![(5, 1), (6, 2)] };
    assert_eq!(decode(&table, 1), Ok((Instruction::Switch(Box::new(expected)), 24)));
    let endless = [&[opcode::LOOKUPSWITCH, 0, 0, 0][..], &words(&[0, i32::MAX])].concat();
    assert_eq!(decode(&endless, 0), Err(Error::BadInstruction(0)));
    let wide = [opcode::WIDE, opcode::IINC, 1, 0, 0xff, 0];
    assert_eq!(decode(&wide, 0), Ok((Instruction::Increment { slot: 256, by: -256 }, 6)));
}

#[test]
fn descriptors_parse_and_print() {
    let method = MethodType::parse("(J[[Ljava/util/Map$Entry;Z)V").unwrap();
    let printed: Vec<_> = method.parameters.iter().map(Type::to_string).collect();
    assert_eq!(printed, ["long", "java.util.Map$Entry[][]", "boolean"]);
    assert_eq!((method.parameter_slots(), method.descriptor().as_str()), (4, "(J[[Ljava/util/Map$Entry;Z)V"));
    for invalid in ["", "(", "()", "(V)V", "(Lx)V", "()II", "(é)V"] {
        assert_eq!(MethodType::parse(invalid), Err(Error::BadDescriptor(invalid.into())));
    }
}

#[test]
fn broken_files_are_named() {
    let mut bytes = sample();
    for length in 0..bytes.len() {
        assert_eq!(Class::parse(&bytes[..length]).unwrap_err(), Error::Truncated, "at {length}");
    }
    bytes[7] = 72;
    assert_eq!(Class::parse(&bytes).unwrap_err(), Error::TooNew(72));
    assert_eq!(Class::parse(b"plain text").unwrap_err(), Error::NotAClassFile);
}

#[test]
fn a_full_pool_is_an_error() {
    let mut pool = PoolBuilder::after(u16::MAX - 1);
    pool.int(1);
    assert_eq!(pool.write(&mut Vec::new()), Ok(()));
    pool.int(2);
    assert_eq!(pool.write(&mut Vec::new()), Err(Error::TooLarge("the constant pool")));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn damaged_files_never_panic(damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut bytes = sample();
        for (index, value) in damage {
            *index.get_mut(&mut bytes) = value;
        }
        let Ok(class) = Class::parse(&bytes) else { return Ok(()) };
        for code in class.methods.iter().filter_map(|method| method.code.as_ref()) {
            for (_, instruction) in instructions(&code.bytes).flatten() {
                prop_assert!(instruction.targets().all(|target| (target as usize) < code.bytes.len()));
                let _ = instruction.stack_effect(&class.pool);
            }
        }
    }
}
