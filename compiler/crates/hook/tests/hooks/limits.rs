use hotstub_classfile::write::{Assembler, ClassBuilder, Frame, FrameType};
use hotstub_classfile::{AccessFlags, Class, Condition, Element, Instruction, Kind};
use hotstub_hook::{Choice, HookPlan, Skip};

const HOOK_LENGTH: usize = 36;

/// `do i++; while (data[i] != 0);`
fn search(code: &mut Assembler<'_>) {
    let header = code.label();
    code.bind(header, Frame { locals: vec![FrameType::Object("[B".into()), FrameType::Int], stack: vec![] });
    code.emit(Instruction::Increment { slot: 1, by: 1 }).load(Kind::Reference, 0).load(Kind::Int, 1);
    code.emit(Instruction::ArrayLoad(Element::Byte)).if_zero(Condition::Ne, header);
}

/// A class with one method of `size` bytes, and with `constants` more constants than that needs.
fn class(loops: usize, size: usize, constants: usize) -> Vec<u8> {
    let mut class = ClassBuilder::new(AccessFlags::PUBLIC, "Sized", "java/lang/Object");
    (0..constants).for_each(|n| class.field(AccessFlags::STATIC, &format!("f{n}"), "I", &[]).unwrap());
    let mut code = class.code();
    (0..loops).for_each(|_| search(&mut code));
    while code.position() + 1 < size {
        code.emit(Instruction::Nop);
    }
    code.emit(Instruction::Return(None));
    let code = code.finish().unwrap();
    class.method(AccessFlags::STATIC, "run", "([BI)V", &[], Some(code)).unwrap();
    class.finish().unwrap()
}

fn skips(bytes: &[u8]) -> Vec<Option<Skip>> {
    HookPlan::of(bytes).unwrap().loops().iter().map(|found| found.site().err().cloned()).collect()
}

#[test]
fn a_hook_may_fill_a_method_to_a_limit_but_not_cross_it() {
    for (limit, name) in [(8000, "compile-limit"), (32767, "format-limit")] {
        let fits = class(1, limit - HOOK_LENGTH, 0);
        let hooked = Class::parse(&HookPlan::of(&fits).unwrap().splice(1000..).unwrap().bytes).unwrap();
        assert_eq!(hooked.methods[0].code.as_ref().unwrap().bytes.len(), limit);
        for size in [limit - HOOK_LENGTH + 1, limit] {
            assert_eq!(skips(&class(1, size, 0))[0].as_ref().map(Skip::name), Some(name));
        }
    }
}

#[test]
fn a_method_at_the_limit_for_inlining_or_over_that_for_compiling_gets_its_hook() {
    assert_eq!(skips(&class(1, 325, 0)), [None]);
    assert_eq!(skips(&class(1, 8001, 0)), [None]);
}

#[test]
fn the_hooks_of_one_method_share_its_room() {
    assert_eq!(skips(&class(2, 7950, 0)), [Some(Skip::CompileLimit { size: 7950, limit: 8000 }), None]);
}

#[test]
fn a_full_constant_pool_gets_no_hook() {
    assert_eq!(skips(&class(1, 0, 65_500)), [Some(Skip::FormatLimit)]);
}

#[test]
fn thousands_of_loops_in_one_method_are_refused() {
    assert_eq!(skips(&class(3000, 0, 0)), vec![Some(Skip::MethodTooComplex); 3000]);
}

#[test]
fn no_class_gets_a_second_entry_in_the_constant_pool() {
    let hooked = Class::parse(&HookPlan::of(&class(1, 0, 0)).unwrap().splice(0..).unwrap().bytes).unwrap();
    let entries =
        |name| (1..hooked.pool.count()).filter(|&it| hooked.pool.class_name(it).is_ok_and(|it| it == name)).count();
    assert_eq!(["java/lang/Object", "java/lang/HotstubHook"].map(entries), [1, 1]);
}

#[test]
fn a_hook_at_class_load_takes_no_method_past_a_limit_and_leaves_huge_ones_alone() {
    let is_hooked = |size| {
        let bytes = class(1, size, 0);
        HookPlan::choosing(&bytes, Choice::Harmless { has_c2: true, only_nests: false }).unwrap().sites().count() == 1
    };
    let count = |loops| {
        HookPlan::choosing(&class(loops, 400, 0), Choice::Harmless { has_c2: true, only_nests: false })
            .unwrap()
            .sites()
            .count()
    };
    assert_eq!([6, 7].map(count), [6, 0]);
    let (without_a_nest, only_nests) = (class(2, 400, 0), Choice::Harmless { has_c2: true, only_nests: true });
    assert_eq!(HookPlan::choosing(&without_a_nest, only_nests).unwrap().sites().count(), 0);
    assert_eq!([36, 325 - HOOK_LENGTH, 326].map(is_hooked), [true; 3]);
    assert_eq!([35, 326 - HOOK_LENGTH, 325, 8001].map(is_hooked), [false; 4]);
}
