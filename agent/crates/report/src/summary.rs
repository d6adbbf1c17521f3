//! What a report's shares add up to.

use crate::{Loop, Report};

impl Report {
    /// The part of the Java threads' time that was in loops while they had a stub.
    pub fn stub_share(&self) -> f64 {
        self.loops.iter().fold(0.0, |sum, listed| sum + listed.stub_share.unwrap_or(0.0))
    }

    /// The Java threads' time without stubs over their time with them, if each stub's trips were like those timed.
    pub fn estimated_gain(&self) -> f64 {
        self.gain_by(|listed| listed.stub_share)
    }

    /// The same for the last minute.
    pub fn recent_gain(&self) -> f64 {
        self.gain_by(|listed| listed.recent_stub_share)
    }

    fn gain_by(&self, stub_share: fn(&Loop) -> Option<f64>) -> f64 {
        let saved = |listed: &Loop| Some(stub_share(listed)? * (listed.speed_up? - 1.0));
        1.0 + self.loops.iter().filter_map(saved).sum::<f64>()
    }

    /// Whether the last minute is less than all that it tells of.
    pub fn has_earlier_minutes(&self) -> bool {
        self.recent_cpu_millis.zip(self.java_cpu_millis).is_some_and(|(recent, all)| recent < all)
    }

    /// `None` for a report without time shares.
    pub fn summary(&self) -> Option<String> {
        let (millis, loops) = (self.java_cpu_millis?, self.loop_share?);
        let is_untimed = |listed: &Loop| listed.stub_share > Some(0.0) && listed.speed_up.is_none();
        let gain = match self.loops.iter().filter(|listed| is_untimed(listed)).count() {
            0 => String::new(),
            1 => ", apart from 1 stub that was not timed".to_owned(),
            count => format!(", apart from {count} stubs that were not timed"),
        };
        let lately = format!("; in the last minute {:.2}x", self.recent_gain());
        let gain = gain + if self.has_earlier_minutes() { &lately } else { "" };
        Some(format!(
            "{:.0}% of {:.1} s in Java was in loops, and {:.0}% in loops with stubs; estimated gain {:.2}x{gain}",
            100.0 * loops,
            millis as f64 / 1000.0,
            100.0 * self.stub_share(),
            self.estimated_gain()
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gain_follows_from_each_stubs_share_and_speed() {
        let stub = |share, speed_up| Loop { stub_share: Some(share), speed_up, ..Loop::default() };
        let loops = vec![stub(0.25, Some(5.0)), stub(0.1, Some(0.5)), stub(0.05, None), Loop::default()];
        let report = Report { java_cpu_millis: Some(2500), loop_share: Some(0.8), loops, ..Report::default() };
        let expected = "80% of 2.5 s in Java was in loops, and 40% in loops with stubs; estimated gain 1.95x, \
            apart from 1 stub that was not timed";
        assert_eq!(report.summary().unwrap(), expected);
        assert_eq!(Report::default().summary(), None);
    }
}
