//! Masks the values in a `java` command. Any of them may be a password, and people attach results to tickets.

use hotstub_report::experiment::{Comparison, Findings};

pub const MASK: &str = "***";

/// What follows the first `=` in one of these is for the program or an agent, and not for the JVM.
const WITH_FREE_TEXT: [&str; 4] = ["-D", "-agentlib:", "-agentpath:", "-javaagent:"];

/// One of the JVM's options, without any value but a number or a path of the launcher's.
pub fn mask_option(option: &str) -> String {
    let is_number = |value: &str| value.trim_end_matches(['k', 'K', 'm', 'M', 'g', 'G']).parse::<f64>().is_ok();
    let separator = if option.starts_with("-Xrun") { ':' } else { '=' };
    let Some((name, value)) = option.split_once(separator) else { return option.to_owned() };
    // Such as the shell command of -XX:OnError.
    let is_jvm_text = name.starts_with("-XX:") && !is_number(value);
    if is_jvm_text || separator == ':' || WITH_FREE_TEXT.iter().any(|prefix| name.starts_with(prefix)) {
        format!("{name}{separator}{MASK}")
    } else {
        option.to_owned()
    }
}

/// Flags that are on both sides of a comparison are not what it compares.
pub fn mask_shared_flags(findings: &mut Findings) {
    let Findings::Compare { comparison: Comparison { baseline_flags, candidate_flags, .. }, .. } = findings else {
        return;
    };
    let shared: Vec<_> = baseline_flags.iter().filter(|flag| candidate_flags.contains(flag)).cloned().collect();
    for flag in baseline_flags.iter_mut().chain(candidate_flags).filter(|flag| shared.contains(flag)) {
        *flag = mask_option(flag);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_masked_and_the_jvms_settings_are_kept() {
        for (option, masked) in [
            ("-Ddb.password=a=b", "-Ddb.password=***"),
            ("-Dpin=1234", "-Dpin=***"),
            ("-javaagent:a.jar=token", "-javaagent:a.jar=***"),
            ("-agentlib:x=key=1", "-agentlib:x=***"),
            ("-Xrunx:key=1", "-Xrunx:***"),
            ("-XX:OnError=notify token", "-XX:OnError=***"),
        ] {
            assert_eq!(mask_option(option), masked);
        }
        for kept in ["-Xmx1g", "-Dflag", "-XX:+UseZGC", "-XX:MaxInlineSize=70", "-XX:NewSize=1g", "--add-opens=a/b=c"] {
            assert_eq!(mask_option(kept), kept);
        }
    }
}
