//! The judge on a clock of its own.

use super::*;

struct Program {
    judge: Judge,
    now: Instant,
    is_timing: bool,
    is_optimized: bool,
    runs_stub: bool,
    trips: u64,
}

impl Program {
    fn new(resumption: Resumption) -> Self {
        let now = Instant::now();
        Self {
            judge: Judge::new(resumption, now),
            now,
            is_timing: false,
            is_optimized: true,
            runs_stub: true,
            trips: 0,
        }
    }

    /// `cost` gives a trip's nanoseconds for each way. Returns the time taken over that of Java alone.
    fn run(&mut self, millis: u64, cost: impl Fn(u64) -> [u64; 3]) -> f64 {
        let (start, mut java) = (self.now, 0);
        while self.now < start + Duration::from_millis(millis) && self.judge.standing() != Standing::Lost {
            self.is_timing |= self.judge.starts_burst(self.now);
            let way = if self.is_timing { self.judge.trip_begins(self.now) } else { self.judge.usual() };
            let costs = cost(self.trips);
            self.trips += 1;
            java += costs[Way::Java as usize];
            self.now += Duration::from_nanos(costs[way as usize]);
            if self.is_timing {
                let (nanos, warm) = (costs[way as usize] as f64, self.is_optimized);
                let trip = Trip {
                    nanos,
                    began_optimized: warm,
                    ended_optimized: warm,
                    unoptimized_calls: 0,
                    ran_stub: self.runs_stub,
                };
                self.is_timing = self.judge.trip_ended(Some(trip), self.now);
            }
        }
        (self.now - start).as_nanos() as f64 / java as f64
    }

    fn outcome(&self) -> (Standing, Way) {
        (self.judge.standing(), self.judge.usual())
    }
}

#[test]
fn a_winner_is_found_soon_and_then_watched_for_under_one_percent() {
    for java in [2_000, 200_000, 20_000_000] {
        let mut program = Program::new(Resumption::Never);
        program.run(100 + java / 200_000, |_| [java, java / 10, 0]);
        assert_eq!((program.outcome(), program.judge.speed_up()), ((Standing::Won, Way::Once), Some(10.0)));
        assert!(program.run(java / 500, |_| [java, java / 10, 0]) < 0.101, "{java}");
    }
}

#[test]
fn a_stub_that_is_slower_or_gains_next_to_nothing_loses() {
    for stub in [6000, 1200, 960] {
        let mut program = Program::new(Resumption::Never);
        program.run(200, |_| [1000, stub, 0]);
        assert_eq!((program.judge.standing(), program.judge.speed_up()), (Standing::Lost, Some(1000.0 / stub as f64)));
    }
}

#[test]
fn a_stub_that_never_runs_loses_soon_however_noisy_the_clock() {
    let mut program = Program { runs_stub: false, ..Program::new(Resumption::Never) };
    program.run(80, |trip| [if trip.is_multiple_of(211) { 2000 } else { 12 }; 3]);
    assert_eq!(program.judge.standing(), Standing::Lost);
}

#[test]
fn rare_long_trips_outweigh_many_short_ones() {
    for period in [37, 61, 101, 120, 150] {
        let mut program = Program::new(Resumption::Never);
        program.run(400, |trip| if trip.is_multiple_of(period) { [100_000, 5_000, 0] } else { [100, 102, 0] });
        assert_eq!(program.outcome(), (Standing::Won, Way::Once), "{period}");
    }
}

#[test]
fn the_trips_of_a_triangle_weigh_alike_in_every_way() {
    let mut program = Program::new(Resumption::Never);
    program.run(3000, |trip| [3, 1, 0].map(|factor| factor * (trip % 601).abs_diff(300).pow(2) / 6 + 10));
    let speed_up = program.judge.speed_up().unwrap();
    assert!((2.6..3.4).contains(&speed_up), "{speed_up}");
}

#[test]
fn the_way_follows_the_data_and_a_long_bad_stretch_ends_the_stub() {
    let mut program = Program::new(Resumption::Doubtful);
    program.run(100, |_| [10_000, 9_900, 1_000]);
    assert_eq!(program.outcome(), (Standing::Won, Way::Resuming));
    program.run(300, |_| [10_000, 5_000, 20_000]);
    assert_eq!(program.outcome(), (Standing::Won, Way::Once));
    program.run(600, |_| [10_000, 20_000, 30_000]);
    assert_eq!(program.outcome(), (Standing::Won, Way::Java));
    program.run(300, |_| [10_000, 1_000, 1_000]);
    assert_eq!(program.outcome(), (Standing::Won, Way::Resuming));
    assert!(program.run(3000, |_| [10_000, 20_000, 30_000]) < 1.3);
    assert_eq!(program.judge.standing(), Standing::Lost);
}

#[test]
fn java_is_not_judged_before_c2_has_had_its_time() {
    let mut program = Program { is_optimized: false, ..Program::new(Resumption::Never) };
    program.run(1000, |_| [50_000, 2_000, 0]);
    assert_eq!(program.judge.standing(), Standing::OnTrial);
    program.run(1000, |_| [50_000, 2_000, 0]);
    assert_eq!(program.judge.standing(), Standing::Won);
}

#[test]
fn a_trip_that_never_ends_is_waited_for_ever_longer() {
    let start = Instant::now();
    let mut judge = Judge::new(Resumption::Never, start);
    let mut starts_at = |millis| {
        let now = start + Duration::from_millis(millis);
        judge.starts_burst(now).then(|| judge.trip_begins(now)).is_some()
    };
    assert_eq!(Vec::from_iter((0..400).filter(|&millis| starts_at(millis))), [0, 50, 150, 350]);
}

#[test]
fn a_stub_that_never_runs_does_not_win() {
    let mut program = Program { runs_stub: false, ..Program::new(Resumption::Never) };
    program.run(500, |_| [200, 100, 0]);
    assert_eq!(program.judge.standing(), Standing::Lost);
}
