use std::fs;

use hotstub_classfile::{Class, Code};
use hotstub_hook::{HookPlan, Site, Skip, Variable};

use crate::fixtures::{FIXTURES, source};

fn describe(site: &Site, code: &Code) -> String {
    let name = |variable: &Variable| code.local_name(variable.slot, site.header).unwrap().to_owned();
    let inputs = site.inputs.iter().map(name);
    let words: Vec<_> = inputs.chain(["->".into()]).chain(site.outputs.iter().map(name)).collect();
    words.join(" ") + if site.reenters { ", re-entering" } else { "" }
}

#[test]
fn each_loop_gets_the_verdict_in_its_comment() {
    for fixture in &*FIXTURES {
        let text = fs::read_to_string(source(fixture.name)).unwrap();
        let commented =
            (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once("//= ")?.1.into())));
        let class = Class::parse(&fixture.bytes).unwrap();
        let plan = HookPlan::of(&fixture.bytes).unwrap();
        let verdicts = plan.loops().iter().map(|found| {
            let code = class.methods[found.method_index].code.as_ref().unwrap();
            let line = code.line_at(found.header);
            assert!(found.site().iter().all(|site| site.line == line));
            (line.unwrap(), found.site().map_or_else(|skip| skip.name().into(), |site| describe(site, code)))
        });
        let mut verdicts: Vec<(u32, String)> = verdicts.collect();
        verdicts.sort();
        assert_eq!(verdicts, commented.collect::<Vec<_>>(), "{} by {}", fixture.name, fixture.compiler);
    }
}

#[test]
fn a_class_is_not_hooked_twice() {
    for fixture in &*FIXTURES {
        let hooked = HookPlan::of(&fixture.bytes).unwrap().splice(0..).unwrap();
        let again = HookPlan::of(&hooked.bytes).unwrap();
        assert_eq!(again.sites().count(), 0);
        assert!(again.loops().iter().any(|found| found.site() == Err(&Skip::AlreadyHooked)));
    }
}
