//! A callee with a loop runs once before the kernel, and only where Java's first iteration would call it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use hotstub_compiler::{Isa, Linkage, Rejection, Stub, Target, compile, loop_site};
use hotstub_hook::HookPlan;
use hotstub_ir::{Check, Condition, Op};
use hotstub_program::{OfflineProgram, Program};
use hotstub_tests::jvm::Jdk;

const SOURCE: &str = "class Hoisted {
    static int calls;
    static int digits(int n) { int count = 0; for (; n != 0; n >>= 4) count++; return count; }
    static int counted(int n) { calls++; return digits(n); }
    static int total(int[] array) { int sum = 0; for (int x : array) sum += x; return sum; }

    static void pure(int[] a, int n) { for (int i = 0; i < a.length; i++) a[i] += digits(n); }
    static int reader(int[] a) { int r = 0; for (int x : a) r += x ^ total(a); return r; }
    static void guarded(int[] a, int n, int d) {
        for (int i = 0; i < a.length; i++) {
            if (Math.abs((long) d) <= 1) break;
            a[i] = a[i] / d + digits(n);
        }
    }

    static void varying(int[] a) { for (int i = 0; i < a.length; i++) a[i] = digits(a[i]); }
    static void acting(int[] a, int n) { for (int i = 0; i < a.length; i++) a[i] += counted(n) + total(a); }
    static void stale(int[] a) { for (int i = 0; i < a.length; i++) a[i] += total(a); }
    static void late(int[] a, int n) { for (int i = 0; i < a.length && a[i] != 0; i++) a[i] = digits(n); }
}";

fn compile_all() -> BTreeMap<String, Result<Stub, Rejection>> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hoisting");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Hoisted.java"), SOURCE).unwrap();
    Jdk::oldest().compile(&[folder.join("Hoisted.java")], &folder, &[]);
    let file = fs::read(folder.join("Hoisted.class")).unwrap();
    let program = OfflineProgram::new(BTreeMap::from([("Hoisted".into(), file.clone())]));
    let (id, plan) = (program.id("Hoisted"), HookPlan::of(&file).unwrap());
    let class = program.class(id).unwrap();
    let target = Target { isa: Isa::Avx2, linkage: Linkage::Foreign, jdk: 25, eager: true };
    let stubs = plan.loops().iter().filter_map(|found| found.site().ok()).map(|site| {
        let code = class.methods[site.method_index].code.as_ref().unwrap();
        (site.method.clone(), compile(&loop_site(id, &code.bytes, site), &program, None, target))
    });
    stubs.collect()
}

/// The position of the first check that needs such a node.
fn first_check(stub: &Stub, is_wanted: impl Fn(Op) -> bool) -> usize {
    let graph = &stub.entry.graph;
    let needs = |check: &Check| graph.reachable([check.node()]).into_iter().any(|node| is_wanted(graph.op(node)));
    stub.entry.checks.iter().position(needs).unwrap()
}

#[test]
fn a_call_is_hoisted_behind_its_guards_or_not_at_all() {
    let stubs = compile_all();
    let call = |method: &str| first_check(stubs[method].as_ref().unwrap(), |op| matches!(op, Op::Call(..)));
    assert!(call("pure") > 0 && call("reader") > 0);

    // The division needs the same guard, which must keep its place.
    let guarded = stubs["guarded"].as_ref().unwrap();
    let graph = &guarded.entry.graph;
    let divisor = first_check(
        guarded,
        |op| matches!(op, Op::Compare(Condition::Less, one, _) if graph.as_constant(one) == Some(1)),
    );
    assert!(divisor < call("guarded"));

    // A stub may still run the iterations in which the callee's loop does not.
    for method in ["varying", "acting", "stale", "late"] {
        match &stubs[method] {
            Ok(stub) => assert!(!stub.entry.to_string().contains("= call "), "{method}: {}", stub.entry),
            Err(rejection) => assert_eq!(rejection.name(), "call", "{method}"),
        }
    }
}
