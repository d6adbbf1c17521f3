//! A `java` command line, split where the JVM's options end. Flags are added there, since the last of two wins.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Agent, argfile};
use crate::secrets::{MASK, mask_option};

/// The launcher's options whose value is the next word.
const TAKE_A_VALUE: [&str; 14] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--limit-modules",
    "--add-exports",
    "--add-opens",
    "--add-reads",
    "--patch-module",
    "--enable-native-access",
    "--source",
];

/// The options whose value is the program.
const TAKE_THE_PROGRAM: [&str; 3] = ["-jar", "-m", "--module"];

#[derive(Debug)]
pub struct JavaCommand {
    /// As the user gave it, quoted for a shell.
    pub(super) text: String,
    /// The same without the values that could be secrets. It has only the names of argument files.
    pub(super) masked_text: String,
    pub(super) launcher: OsString,
    pub options: Vec<OsString>,
    /// The main class, jar, module or source file, and its arguments.
    program: Vec<OsString>,
    /// Options from a file may be too long for a command line.
    has_argfile: bool,
}

impl JavaCommand {
    pub fn parse(words: &[OsString]) -> Result<Self> {
        let (launcher, rest) = words.split_first().context("no command to run")?;
        let text = shell_words(words.iter().map(|word| word.to_string_lossy()));
        let mut command = Self {
            text,
            masked_text: String::new(),
            launcher: launcher.clone(),
            options: Vec::new(),
            program: Vec::new(),
            has_argfile: false,
        };
        let mut rest: VecDeque<_> = rest.iter().cloned().collect();
        // The launcher does not expand a word that came from a file.
        let (mut from_file, mut program_from_file) = (0, 0);
        let (mut expands, mut expects_value) = (true, false);
        while let Some(word) = rest.pop_front() {
            let bytes = word.as_bytes();
            program_from_file = from_file;
            if from_file > 0 {
                from_file -= 1;
            } else if let Some(path) = bytes.strip_prefix(b"@").filter(|path| expands && !path.starts_with(b"@")) {
                let path = Path::new(OsStr::from_bytes(path));
                let words =
                    argfile::parse(&fs::read(path).with_context(|| format!("cannot read @{}", path.display()))?);
                (from_file, command.has_argfile) = (words.len(), true);
                rest = words.into_iter().chain(rest).collect();
                continue;
            }
            if !expects_value && starts_the_program(bytes) {
                command.program = [word].into_iter().chain(rest).collect();
                break;
            }
            expands &= word != "--disable-@files";
            expects_value = !expects_value && TAKE_A_VALUE.iter().any(|option| word == *option);
            command.options.push(word);
        }
        command.masked_text = command.mask(words, program_from_file);
        Ok(command)
    }

    /// `words` end with the program's, less the first `from_file`, which an argument file gave.
    fn mask(&self, words: &[OsString], from_file: usize) -> String {
        let names_program = self.program.first().is_some_and(|word| TAKE_THE_PROGRAM.iter().any(|it| word == *it));
        let not_shown = from_file.max(1 + usize::from(names_program));
        let first_argument = words.len() - self.program.len().saturating_sub(not_shown);
        let mask = |(position, word): (usize, &OsString)| match position < first_argument {
            true => mask_option(&word.to_string_lossy()),
            false => MASK.to_owned(),
        };
        shell_words(words.iter().enumerate().map(mask))
    }

    /// Removes hotstub's own agent from the options, so that an experiment can leave it out or change it.
    pub fn take_agent(&mut self) -> Option<Agent> {
        let mut agents = self.options.iter().enumerate();
        let (index, agent) = agents.find_map(|(index, option)| Some((index, Agent::from_flag(option.to_str()?)?)))?;
        self.options.remove(index);
        Some(agent)
    }

    /// The JVM with its options and `flags`, but no program.
    pub fn jvm(&self, flags: &[String], scratch: &Path) -> Result<Command> {
        let mut command = Command::new(&self.launcher);
        if self.has_argfile {
            let path = scratch.join("options");
            fs::write(&path, argfile::format(&self.options)).context("cannot write a temporary file")?;
            command.arg(OsString::from_iter([OsStr::new("@"), path.as_os_str()]));
        } else {
            command.args(&self.options);
        }
        command.args(flags);
        Ok(command)
    }

    pub fn program(&self) -> &[OsString] {
        &self.program
    }
}

fn starts_the_program(word: &[u8]) -> bool {
    !word.starts_with(b"-")
        || TAKE_THE_PROGRAM.iter().any(|option| word == option.as_bytes())
        || word.starts_with(b"--module=")
}

/// Joins words so that a shell splits them again.
pub fn shell_words<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = |word: &str| {
        // `shlex` also quotes the `=` and `,` that nearly every JVM flag has.
        let is_plain =
            !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || "_-+=:,./@".contains(it));
        if is_plain { word.to_owned() } else { shlex::try_quote(word).unwrap_or_default().into_owned() }
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> JavaCommand {
        JavaCommand::parse(&shlex::split(line).unwrap().into_iter().map(OsString::from).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn the_options_end_where_the_program_starts() {
        for (line, options, first) in [
            ("java -Xmx1g -cp 'a b' Main -x @y", 3, "Main"),
            ("java -jar app.jar -cp", 0, "-jar"),
            ("java -p mods --add-opens a/b=c -m app/app.Main", 4, "-m"),
            ("java --module-path=mods --module=app", 1, "--module=app"),
            ("java --source 17 script", 2, "script"),
        ] {
            let command = parse(line);
            assert_eq!((command.options.len(), command.program[0].to_str()), (options, Some(first)), "{line}");
        }
    }

    #[test]
    fn an_argfile_may_hold_a_value_or_the_main_class() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("path"), "'a b.jar'").unwrap();
        fs::write(folder.path().join("main"), "-ea Main @kept").unwrap();
        let command = parse(&format!("java -cp '@{0}/path' '@{0}/main' @also-kept", folder.path().display()));
        assert_eq!(command.options, ["-cp", "a b.jar", "-ea"]);
        assert_eq!(command.program, ["Main", "@kept", "@also-kept"]);
        assert!(command.masked_text.ends_with("/main '***'"), "{}", command.masked_text);
    }

    #[test]
    fn the_masked_text_has_the_program_and_none_of_its_arguments() {
        for (line, masked) in [
            ("java -Da=b -cp x Main -Dc d", "java '-Da=***' -cp x Main '***' '***'"),
            ("java -jar app.jar --token=a", "java -jar app.jar '***'"),
            ("java --module=app a", "java --module=app '***'"),
            ("java -jar", "java -jar"),
        ] {
            assert_eq!(parse(line).masked_text, masked);
        }
    }

    #[test]
    fn only_hotstubs_agent_is_taken() {
        let mut command = parse("java -agentpath:/x/libother.so -agentpath:/x/libhotstub.so=eager Main");
        let agent = command.take_agent().unwrap().with_options(&["verbose".into()]);
        assert_eq!(agent.flag(), "-agentpath:/x/libhotstub.so=eager,verbose");
        assert_eq!(command.options, ["-agentpath:/x/libother.so"]);
    }

    #[test]
    fn words_are_quoted_only_where_a_shell_needs_it() {
        assert_eq!(shell_words(["-XX:A=_b,_c", "a b", "$(x)", ""]), "-XX:A=_b,_c 'a b' '$(x)' ''");
    }
}
