use std::fs;
use std::mem::discriminant;
use std::path::Path;

use hotstub_classfile::layout::ClassLayout;
use hotstub_classfile::{Class, Code, Instruction, Reader, decode, instructions};
use hotstub_hook::{HookPlan, Hooked, Site, code_hash};
use hotstub_tests::jvm::{Finished, Jdk};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::fixtures::{FIXTURES, Fixture, newest_jdk, source};

/// The sites' numbers straddle the largest that `sipush` takes.
const FIRST_NUMBER: i32 = 32_762;

const ENDED_BY_EXCEPTIONS: [&str; 1] = ["liveOnlyInHandler"];

fn hooked(fixture: &Fixture) -> Hooked {
    HookPlan::of(&fixture.bytes).unwrap().splice(FIRST_NUMBER..).unwrap()
}

fn code_of(bytes: &[u8], site: &Site) -> Code {
    Class::parse(bytes).unwrap().methods.swap_remove(site.method_index).code.unwrap()
}

/// Runs a class with the mock runtime, which turns on the hooks of `sites`.
fn run(name: &str, bytes: &[u8], mock: &Path, sites: &[Site], resumes: bool) -> Finished {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name).with_extension("class"), bytes).unwrap();
    let properties = (FIRST_NUMBER..).zip(sites).map(|(number, site)| {
        let positions = site.outputs.iter().map(|output| site.inputs.iter().position(|input| input == output).unwrap());
        let positions: String = positions.map(|position| format!(" {position}")).collect();
        format!("-Dsite.{number}={}{positions}", site.handle_descriptor())
    });
    let flags =
        ["-Xverify:all".into(), format!("--patch-module=java.base={}", mock.display()), format!("-Dresumes={resumes}")];
    newest_jdk().java(&[folder.path()]).flags(flags).flags(properties).run([name]).assert_success()
}

#[test]
fn hooked_code_verifies_and_gives_the_same_results_with_hooks_off_and_on() {
    let mock = TempDir::new().unwrap();
    let patch = format!("--patch-module=java.base={}", source("mock").with_extension("").display());
    Jdk::oldest().compile(&[source("mock/java/lang/HotstubHook")], mock.path(), &[&patch]);
    for fixture in &*FIXTURES {
        let hooked = hooked(fixture);
        let (bytes, sites) = (hooked.bytes.clone(), Vec::from_iter(hooked.sites().cloned()));
        let expected = run(fixture.name, &fixture.bytes, mock.path(), &[], false).stdout;
        assert_eq!(run(fixture.name, &bytes, mock.path(), &[], false).stdout, expected);
        let [once, resuming] = [false, true].map(|resumes| run(fixture.name, &bytes, mock.path(), &sites, resumes));
        assert_eq!([&once.stdout, &resuming.stdout], [&expected; 2]);

        for (number, site) in (FIRST_NUMBER..).zip(&sites) {
            let count =
                |run: &Finished, call| run.stderr.lines().filter(|it| *it == format!("{call} {number}")).count();
            let entries = match site.method.as_str() {
                "rows" if !site.has_inner_loop => 2,
                "<init>" if fixture.name == "Shapes" => 3,
                _ => 1,
            };
            let place = format!("{} by {}", site.method, fixture.compiler);
            assert_eq!(count(&once, "at"), entries, "{place}");
            assert!(count(&resuming, "at") > entries, "{place}");
            assert_eq!(count(&once, "left"), count(&resuming, "left"), "{place}");
            assert!(count(&once, "left") >= entries || ENDED_BY_EXCEPTIONS.contains(&site.method.as_str()), "{place}");
        }
    }
}

#[test]
fn a_hooked_site_covers_the_same_instructions_lines_and_variables() {
    for fixture in &*FIXTURES {
        let (plan, hooked) = (HookPlan::of(&fixture.bytes).unwrap(), hooked(fixture));
        for (before, after) in plan.sites().zip(hooked.sites()) {
            let pool = ClassLayout::parse(&hooked.bytes).unwrap().pool;
            let hash = code_hash(&code_of(&hooked.bytes, after).bytes, &pool).unwrap();
            assert!(hooked.methods.iter().any(|method| method.code_hash == hash));
            let body = |bytes: &[u8], site: &Site| {
                let code = code_of(bytes, site);
                let all = instructions(&code.bytes).map(Result::unwrap);
                let mut inside: Vec<_> = all.filter(|(bci, _)| site.contains(*bci)).collect();
                let pool = ClassLayout::parse(bytes).unwrap().pool;
                let asks = |it: &Instruction| matches!(*it, Instruction::Invoke { index, .. } if pool.member(index).unwrap().name == "resumes");
                while let Some(call) = inside.iter().position(|(_, it)| asks(it)) {
                    inside.drain(call - 1..=call + 1);
                }
                let names =
                    |bci| site.inputs.iter().map(|it| code.local_name(it.slot, bci).map(String::from)).collect();
                inside.into_iter().map(|(bci, it)| (discriminant(&it), code.line_at(bci), names(bci))).collect::<Vec<(
                    _,
                    _,
                    Vec<_>,
                )>>(
                )
            };
            let (spliced, original) = (body(&hooked.bytes, after), body(&fixture.bytes, before));
            if before.has_inner_loop {
                let mut with_inner_hooks = spliced.iter();
                assert!(original.iter().all(|it| with_inner_hooks.any(|other| other == it)), "{}", before.method);
            } else {
                assert_eq!(spliced, original, "{}", before.method);
            }
            assert!(after.hook < after.header && !after.contains(after.hook));
        }
    }
}

fn code_attribute(bytes: &[u8], site: &Site, name: &str) -> Vec<u8> {
    let class = ClassLayout::parse(bytes).unwrap();
    let code = class.code(&class.methods[site.method_index]).unwrap().unwrap();
    class.attribute(&code.attributes, name).unwrap().data.to_vec()
}

#[test]
fn unknown_attributes_survive() {
    let (original, hooked) = (&FIXTURES[0].bytes, hooked(&FIXTURES[0]));
    let [before, after] =
        [original, &hooked.bytes].map(|it| code_attribute(it, hooked.sites().next().unwrap(), "CharacterRangeTable"));
    assert_eq!(before, after);
}

#[test]
fn type_annotations_move_with_their_instructions() {
    let (original, hooked) = (&FIXTURES[3].bytes, hooked(&FIXTURES[3]));
    let site = hooked.sites().find(|site| site.method == "annotated").unwrap();
    let [before, after] = [original, &hooked.bytes].map(|it| code_attribute(it, site, "RuntimeVisibleTypeAnnotations"));
    assert_eq!(before.len(), after.len());
    let first_offset = Reader::at(&after, 3).u16().unwrap();
    let annotated = decode(&code_of(&hooked.bytes, site).bytes, first_offset.into()).unwrap().0;
    assert!(matches!(annotated, Instruction::InstanceOf(_)), "{annotated:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(3000) })]

    #[test]
    fn damaged_classes_never_panic(
        fixture in 0..FIXTURES.len(),
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        let mut bytes = FIXTURES[fixture].bytes.clone();
        for (index, value) in damage {
            *index.get_mut(&mut bytes) = value;
        }
        if let Ok(hooked) = HookPlan::of(&bytes).and_then(|plan| plan.splice(0..)) {
            prop_assert!(ClassLayout::parse(&hooked.bytes).is_ok());
        }
    }
}
