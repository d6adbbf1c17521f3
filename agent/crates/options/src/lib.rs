//! The option string of `-agentpath:libhotstub.so=name=value,name`.

use std::path::PathBuf;

use hotstub_report::{Origin, printable};
use wildmatch::WildMatch;

const VALID: &str = "report=FILE, verbose, include=PATTERN, exclude=PATTERN, eager, isa=avx2|avx512, perf-map, \
                     check-intrinsics, disable-intrinsic=SYMBOL, off, dump=FILE";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub is_off: bool,
    /// Where to write the report at once.
    pub dumps: Vec<PathBuf>,
    pub reports: Vec<PathBuf>,
    pub verbose: bool,
    pub eager: bool,
    pub avoids_avx512: bool,
    pub perf_map: bool,
    pub check_intrinsics: bool,
    pub disabled_intrinsics: Vec<String>,
    include: Vec<WildMatch>,
    exclude: Vec<WildMatch>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("option `{}` {problem}; the options are {VALID}", printable(option))]
pub struct BadOption {
    option: String,
    problem: &'static str,
}

impl Options {
    /// Adds the options of one `-agentpath` flag. `origin` fills in a report's path.
    pub fn add(&mut self, text: &str, origin: &Origin) -> Result<(), BadOption> {
        text.split(',').filter(|option| !option.is_empty()).try_for_each(|option| {
            self.apply(option, origin).map_err(|problem| BadOption { option: option.to_owned(), problem })
        })
    }

    fn apply(&mut self, option: &str, origin: &Origin) -> Result<(), &'static str> {
        let (name, value) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
        match (name, value) {
            ("verbose", None) => self.verbose = true,
            ("off", None) => self.is_off = true,
            ("eager", None) => self.eager = true,
            ("check-intrinsics", None) => self.check_intrinsics = true,
            ("perf-map", None) => self.perf_map = true,
            ("verbose" | "off" | "eager" | "perf-map" | "check-intrinsics", Some(_)) => return Err("takes no value"),
            ("report" | "dump" | "include" | "exclude" | "isa" | "disable-intrinsic", None | Some("")) => {
                return Err("needs a value");
            }
            ("report", Some(path)) if self.reports.contains(&origin.fill_in(path)) => {}
            ("report", Some(path)) => self.reports.push(origin.fill_in(path)),
            ("dump", Some(path)) => self.dumps.push(origin.fill_in(path)),
            ("include", Some(pattern)) => self.include.push(class_pattern(pattern)),
            ("exclude", Some(pattern)) => self.exclude.push(class_pattern(pattern)),
            ("disable-intrinsic", Some(symbol)) => self.disabled_intrinsics.push(symbol.to_owned()),
            ("isa", Some("avx2")) => self.avoids_avx512 = true,
            ("isa", Some("avx512")) => self.avoids_avx512 = false,
            ("isa", Some(_)) => return Err("names an unknown instruction set"),
            _ => return Err("is unknown"),
        }
        Ok(())
    }

    /// Whether the user has named the classes that matter.
    pub fn names_classes(&self) -> bool {
        !self.include.is_empty()
    }

    /// Whether the loops of a class, named as in a class file, may be hooked.
    pub fn selects(&self, class: &str) -> bool {
        let matches = |patterns: &[WildMatch]| patterns.iter().any(|pattern| pattern.matches(class));
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}

fn class_pattern(dotted: &str) -> WildMatch {
    WildMatch::new(&dotted.replace('.', "/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Options {
        let mut options = Options::default();
        options.add(text, &Origin { process: 42, ..Origin::default() }).unwrap();
        options
    }

    #[test]
    fn no_options_select_every_class_and_ask_for_nothing() {
        assert_eq!(parse(""), Options::default());
        assert!(parse("").selects("any/Class"));
    }

    #[test]
    fn the_report_path_keeps_its_text_and_gets_the_process_id() {
        let options = parse("verbose,report=my café/a=b-%p.json,isa=avx2");
        assert_eq!(options.reports, [PathBuf::from("my café/a=b-42.json")]);
        assert_eq!((options.verbose, options.eager, options.avoids_avx512), (true, false, true));
    }

    #[test]
    fn exclude_wins_over_include() {
        let options = parse("include=com.shop.*,include=Main,exclude=*.Legacy*");
        let selected = ["com/shop/io/Parser", "Main", "com/shop/LegacyParser", "org/Other", "Main$1"]
            .map(|class| options.selects(class));
        assert_eq!(selected, [true, true, false, false, false]);
    }

    #[test]
    fn an_error_is_one_line_with_the_option_and_the_valid_ones() {
        for (text, start) in [
            ("verbose,fast", "option `fast` is unknown"),
            ("report", "option `report` needs a value"),
            ("include=", "option `include=` needs a value"),
            ("disable-intrinsic", "option `disable-intrinsic` needs a value"),
            ("eager=yes", "option `eager=yes` takes no value"),
            ("isa=neon", "option `isa=neon` names an unknown instruction set"),
            ("a\nb", "option `a\\nb` is unknown"),
        ] {
            let error = Options::default().add(text, &Origin::default()).unwrap_err();
            assert_eq!(error.to_string(), format!("{start}; the options are {VALID}"));
        }
    }
}
