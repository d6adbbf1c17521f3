use hotstub_classfile::Class;
use hotstub_hook::{HookPlan, LoopTree, Skip};

use crate::fixtures::FIXTURES;

#[test]
fn a_running_method_shows_the_loops_and_obstacles_that_its_class_file_did() {
    for fixture in &*FIXTURES {
        let (class, plan) = (Class::parse(&fixture.bytes).unwrap(), HookPlan::of(&fixture.bytes).unwrap());
        for found in plan.loops() {
            let code = class.methods[found.method_index].code.as_ref().unwrap();
            let (tree, skip) = (LoopTree::of(&code.bytes).unwrap(), found.site().err());
            if !code.handlers.is_empty() || matches!(skip, Some(Skip::Uninitialized | Skip::InsideExpression)) {
                continue;
            }
            assert_eq!(tree.site(found.header, &class.pool).as_ref().err(), skip);
            if tree.is_block() && found.header == 0 {
                continue;
            }
            assert_eq!(tree.headers_around(found.header).next(), Some(found.header));
            assert_eq!(tree.headers_around(code.bytes.len() as u32).next(), None);
            assert!(tree.branches(found.header).iter().any(|branch| branch.leaves_if_taken.is_some()));
        }
    }
}
