//! Runs of the in-process differential test, of any length and with any seed.

use std::num::NonZero;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use hotstub_in_process::Campaign;

/// The compiler spends much of its time allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the stubs of generated and mutated loops without a JVM, and shows those that differ from the oracle.
#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many different loops must compile and make progress
    #[arg(long, default_value_t = 40_000)]
    loops: u64,
    /// Fail unless each rule has a part in this many of them
    #[arg(long, default_value_t = 1)]
    firings: u64,
    /// One loop in so many also gets a call of the greatest length
    #[arg(long, default_value = "400")]
    longest_call_every: NonZero<u32>,
    /// Stop after this many failures
    #[arg(long, default_value = "1")]
    failures: NonZero<usize>,
    /// [default: one for each processor]
    #[arg(long)]
    threads: Option<NonZero<usize>>,
    /// Show and run only this family of loops
    #[arg(long)]
    family: Option<u64>,
    /// Write only nests. They do not reach every rule, so give --firings 0
    #[arg(long)]
    nests: bool,
    /// Count the loops by rule and by rejection
    #[arg(long)]
    details: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let campaign = Campaign {
        seed: arguments.seed,
        longest_call_every: arguments.longest_call_every.get(),
        only_nests: arguments.nests,
    };
    let threads = arguments.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let start = Instant::now();
    let tally = match arguments.family {
        Some(family) => campaign.replay(family),
        None => campaign.run(arguments.loops, arguments.failures.get(), threads),
    };
    tally.failures.iter().for_each(|failure| println!("{failure}"));

    let firings = tally.firings();
    if arguments.details {
        firings.iter().for_each(|(count, rule)| println!("{count:9} {}", rule.name()));
        tally.rejections().iter().for_each(|(reason, count)| println!("{count:9} rejected: {reason}"));
    }
    let (fewest, rarest) = firings[0];
    println!("{tally}\nthe rarest of {} rules is {}, in {fewest} loops", firings.len(), rarest.name());
    let mut is_complete = true;
    if arguments.family.is_none() && tally.failures.is_empty() {
        let missing = Vec::from_iter(firings.iter().filter(|&&(count, _)| count < arguments.firings));
        is_complete = missing.is_empty() && tally.loops() >= arguments.loops;
        if !is_complete {
            println!("too few loops ran, or too few with these rules: {missing:?}");
        }
    }
    println!("{} failures in {:.0} s", tally.failures.len(), start.elapsed().as_secs_f64());
    if tally.failures.is_empty() && is_complete { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
