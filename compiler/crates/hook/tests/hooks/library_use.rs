//! Calls of profiles. The forked tests have the JVM verify and run these, and intrinsics too.

use hotstub_classfile::write::ClassBuilder;
use hotstub_classfile::{AccessFlags, Class, Instruction, Kind, instructions};
use hotstub_hook::LibraryUse;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A class whose one method has `padding` bytes, and then passes a `long` through a profile.
fn profiling(padding: usize) -> Vec<u8> {
    let mut class = ClassBuilder::new(AccessFlags::SUPER, "User", "java/lang/Object");
    let mut code = class.code();
    (0..padding).for_each(|_| _ = code.emit(Instruction::Nop));
    code.load(Kind::Reference, 0).long(1).invoke_virtual("hotstub/profiles/LongValueProfile", "profile", "(J)J");
    code.emit(Instruction::Return(Some(Kind::Long)));
    let code = code.finish().unwrap();
    class.method(AccessFlags::STATIC, "use", "(Lhotstub/profiles/LongValueProfile;)J", &[], Some(code)).unwrap();
    class.finish().unwrap()
}

fn spliced(bytes: &[u8]) -> Vec<u8> {
    LibraryUse::of(bytes).unwrap().unwrap().splice(0, 0).unwrap()
}

fn calls(bytes: &[u8]) -> Vec<String> {
    let class = Class::parse(bytes).unwrap();
    let code = &class.methods[0].code.as_ref().unwrap().bytes;
    let called = instructions(code).filter_map(|decoded| match decoded.unwrap().1 {
        Instruction::Invoke { index, .. } => Some(class.pool.member(index).unwrap().name.into_owned()),
        _ => None,
    });
    called.collect()
}

#[test]
fn the_profile_is_still_called_and_its_result_is_filtered_only_once() {
    let once = spliced(&profiling(0));
    assert_eq!(calls(&once), ["profile", "filter"]);
    assert!(LibraryUse::of(&once).unwrap().is_none());
}

#[test]
fn a_filter_does_not_push_a_method_over_the_inlining_limit() {
    assert_eq!(calls(&spliced(&profiling(300))), ["profile", "filter"]);
    assert_eq!(calls(&spliced(&profiling(318))), ["profile"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_class_is_refused_or_stays_readable(place: prop::sample::Index, byte: u8) {
        let mut bytes = profiling(4);
        *place.get_mut(&mut bytes) = byte;
        if let Ok(Some(found)) = LibraryUse::of(&bytes) && let Ok(rewritten) = found.splice(0, 0) {
            prop_assert!(hotstub_classfile::layout::ClassLayout::parse(&rewritten).is_ok());
        }
    }
}
