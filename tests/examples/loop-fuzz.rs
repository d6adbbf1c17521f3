//! Long runs of the loop generator, with any seed.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use hotstub_tests::differential::{Batch, Compiler};
use hotstub_tests::generator::{Generator, generate, generate_everyday, generate_method, generate_nest};
use hotstub_tests::jvm::Jdk;
use hotstub_tests::project::{self, Build};
use hotstub_tests::tally::Tally;

/// Warming up javac and the two JVMs takes as long as a thousand loops, and 3,000 fill the agent's room for kernels.
const LOOPS_PER_JVM: u32 = 2500;

/// A nest has a stub for each of its levels, and for each way in which its arrays are aliased.
const NESTS_PER_JVM: u32 = 1000;

/// Runs generated Java loops with and without the agent, and shows the shortest ones that differ.
#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The number of the first loop; `--first 37 --loops 1` repeats Loop37
    #[arg(long, default_value_t = 0)]
    first: u32,
    #[arg(long, default_value_t = 250, value_parser = clap::value_parser!(u32).range(1..))]
    loops: u32,
    /// Write nests
    #[arg(long)]
    nests: bool,
    /// Write loops over small objects, lambdas, pipelines and images
    #[arg(long, conflicts_with = "nests")]
    everyday: bool,
    /// Write methods that are one block
    #[arg(long, conflicts_with_all = ["nests", "everyday"])]
    methods: bool,
    /// Inputs for each loop
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u16).range(1..))]
    trials: u16,
    #[arg(long, value_enum, default_value_t = Compiler::Javac)]
    compiler: Compiler,
    /// Of the agent
    #[arg(long, value_enum, default_value_t = Build::Release)]
    build: Build,
    /// May be repeated
    #[arg(long, default_values_t = [17, 25])]
    jdk: Vec<u32>,
    /// For the agent, besides `eager`; may be repeated
    #[arg(long, default_values = ["", "isa=avx2"])]
    options: Vec<String>,
    /// May be repeated, as in --jvm-flag=-XX:+UseZGC
    #[arg(long)]
    jvm_flag: Vec<String>,
    /// How many failing loops to show in full
    #[arg(long, default_value_t = 1)]
    show: usize,
    /// Count the loops that should compile and ran no stub, by reason
    #[arg(long)]
    reasons: bool,
    /// Count the loops that ran a stub, by the constructs that they use
    #[arg(long)]
    features: bool,
    /// Print the loops' sources and run nothing
    #[arg(long)]
    print: bool,
    /// Where sources and classes are kept [default: target/loop-fuzz/SEED]
    #[arg(long)]
    folder: Option<PathBuf>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let (seed, end) = (arguments.seed, arguments.first.saturating_add(arguments.loops));
    let (generate, per_jvm): (Generator, _) = match arguments {
        Arguments { nests: true, .. } => (generate_nest, NESTS_PER_JVM),
        Arguments { everyday: true, .. } => (generate_everyday, NESTS_PER_JVM),
        Arguments { methods: true, .. } => (generate_method, NESTS_PER_JVM),
        _ => (generate, LOOPS_PER_JVM),
    };
    if arguments.print {
        (arguments.first..end).for_each(|number| println!("{}", generate(seed, number).source));
        return ExitCode::SUCCESS;
    }

    let folder = arguments.folder.unwrap_or_else(|| project::root().join(format!("target/loop-fuzz/{seed}")));
    let jdks: Vec<Jdk> = arguments.jdk.iter().map(|&version| Jdk::find(version)).collect();
    let (mut tally, mut failed, mut shown) = (Tally::default(), 0, Vec::new());
    for first in (arguments.first..end).step_by(per_jvm as usize) {
        let numbers = first..end.min(first.saturating_add(per_jvm));
        let batch =
            Batch::compile(generate, seed, numbers.clone(), arguments.trials.into(), arguments.compiler, &folder);
        for jdk in &jdks {
            let baseline = batch.baseline(jdk, arguments.build, &arguments.jvm_flag);
            for options in &arguments.options {
                let comparison = baseline.compare(&format!("eager,{options}"));
                tally.add(&comparison.reported);
                failed += comparison.failures.len();
                for failure in &comparison.failures {
                    if shown.len() < arguments.show && !shown.contains(&failure.generated.class) {
                        shown.push(failure.generated.class.clone());
                        println!("{failure}");
                    }
                }
                let classes: Vec<_> = comparison.failures.iter().map(|failure| &failure.generated.class).collect();
                println!("loops {numbers:?}, JDK {}, options {options:?}: failures {classes:?}", jdk.version);
            }
        }
    }

    if arguments.features {
        println!("\n{}", tally.by_feature());
    }
    if arguments.reasons {
        println!("\n{}", tally.by_reason());
    }
    println!("{tally}\n{failed} failures; sources and classes are in {}", folder.display());
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
