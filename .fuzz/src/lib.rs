//! What each fuzz target does with its input. A finding is a panic, and the result says how far the input got.

use std::fs;
use std::rc::Rc;

use hotstub_classfile::Class;
use hotstub_compiler::{Isa, Linkage, Rejection, Target, compile, loop_site};
use hotstub_effects::Analysis;
use hotstub_experiments::loops::Survey;
use hotstub_experiments::{Jvm, inlining};
use hotstub_hook::{HookPlan, LibraryUse};
use hotstub_options::Options;
use hotstub_program::{FoundMethod, OfflineProgram};

/// Outside `cargo fuzz`, a target replays the files that its arguments name.
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            $crate::$check(input);
        });

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            std::env::args_os().skip(1).try_for_each(|path| std::fs::read(path).map(|input| _ = $crate::$check(&input)))
        }
    };
}

/// The reader and the splicer. Returns the number of hooks.
pub fn class_files(input: &[u8]) -> Option<usize> {
    let is_readable = Class::parse(input).is_ok();
    let patched = LibraryUse::of(input).ok().flatten().and_then(|found| found.splice(0, 0).ok());
    let hooked = HookPlan::of(patched.as_deref().unwrap_or(input)).ok()?.splice(i16::MAX.into()..).ok()?;
    if is_readable {
        Class::parse(&hooked.bytes).expect("a class that could be read still can be with its hooks");
    }
    Some(hooked.sites().count())
}

/// The effect analysis, and the compiler from bytecode to machine code. Returns the number of stubs.
pub fn front_end(input: &[u8]) -> Option<usize> {
    let (plan, class) = (HookPlan::of(input).ok()?, Rc::new(Class::parse(input).ok()?));
    let program = OfflineProgram::new([(class.name.clone(), input.to_vec())].into());
    let holder = program.id(&class.name);
    let mut analysis = Analysis::new(&program);
    for index in 0..class.methods.len() {
        analysis.of(&FoundMethod { holder, class: class.clone(), index });
    }
    let isa = if input.len().is_multiple_of(2) { Isa::Avx2 } else { Isa::Avx512 };
    let target = Target { isa, linkage: Linkage::Foreign, jdk: 25, eager: true };
    let mut stubs = 0;
    for site in plan.sites() {
        let code = class.methods[site.method_index].code.as_ref()?;
        match compile(&loop_site(holder, &code.bytes, site), &program, None, target) {
            Ok(_) => stubs += 1,
            Err(Rejection::Internal { detail }) => panic!("{detail}"),
            Err(_) => {}
        }
    }
    Some(stubs)
}

/// Returns whether the options were accepted.
pub fn options(input: &[u8]) -> bool {
    let (mut options, text) = (Options::default(), String::from_utf8_lossy(input));
    if let Err(bad) = options.add(&text, &Default::default()) {
        assert_eq!(bad.to_string().lines().count(), 1);
        return false;
    }
    assert!(options.selects("com/example/Outer$Inner") || text.contains("clude="));
    true
}

/// Both readers of HotSpot's compilation log. Returns the numbers of calls and of methods with loops.
pub fn logs(input: &[u8]) -> (usize, usize) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    fs::write(folder.path().join("1.log"), input).expect("a writable folder");
    let everything = "*".parse().expect("a valid pattern");
    let (calls, _) = inlining::read_calls(folder.path(), Some(&everything), &Jvm::default()).expect("any log is read");
    (calls.len(), Survey::of(folder.path(), &everything, &Jvm::default()).expect("any log is read").into_loops().len())
}

#[cfg(test)]
mod tests {
    use hotstub_tests::jvm::Jdk;
    use hotstub_tests::project;

    use super::*;

    fn try_damaged_copies<T>(input: &[u8], count: usize, check: fn(&[u8]) -> T) {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..count {
            let mut damaged = input.to_vec();
            damaged[random.usize(..input.len())] = input[random.usize(..input.len())];
            check(&damaged);
        }
    }

    #[test]
    fn real_input_gets_through_each_target_and_damaged_input_causes_no_panic() {
        let folder = tempfile::tempdir().unwrap();
        let sources = ["tests/programs/PlainLoops.java", "scripts/experiments/Counting.java"];
        Jdk::oldest().compile(&sources.map(|source| project::root().join(source)), folder.path(), &[]);
        let class = fs::read(folder.path().join("PlainLoops.class")).unwrap();
        assert_eq!((class_files(&class), front_end(&class)), (Some(4), Some(4)));
        try_damaged_copies(&class, 2000, class_files);
        try_damaged_copies(&class, 200, front_end);

        let text = b"eager,include=a.*,report=%p.json";
        assert!(options(text));
        try_damaged_copies(text, 200, options);

        let flags = "-Xbatch -XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation -XX:LogFile=log -XX:-DisplayVMOutput \
                     -XX:CompileCommand=compileonly,Counting::* -XX:CompileCommand=print,Counting::*";
        let run = Jdk::oldest().java(&[folder.path()]).flags(flags.split(' ')).run(["Counting"]).assert_success();
        let log = fs::read(run.folder.path().join("log")).unwrap();
        assert!(matches!(logs(&log), (1.., 1..)));
        try_damaged_copies(&log, 5, logs);
    }
}
