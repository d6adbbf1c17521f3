//! Whether the agent can work with this processor and this JDK.

use hotstub_compiler::Isa;
use hotstub_jvm::{Env, Vm};

use crate::{log, runtime};

const OLDEST_RELEASE: u32 = 17;
const NEWEST_TESTED_RELEASE: u32 = 27;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Platform {
    pub isa: Isa,
    pub release: u32,
    pub has_compilers: bool,
    pub has_c2: bool,
    /// Whether it is known which of the marked methods of `Math` its compilers replace.
    pub has_known_math: bool,
}

impl Platform {
    /// The error is a note for the report.
    pub fn of(vm: &Vm) -> Result<Self, String> {
        let (true, Ok(release), Some(avx_level)) = (vm.is_hotspot(), vm.java_release(), vm.avx_level()) else {
            return Err("Nothing was compiled: this JVM is not HotSpot's server VM.".into());
        };
        let platform = Self::choose(release, Isa::detect(), avx_level <= 2)?;
        match avx_level {
            2.. => Ok(Self {
                has_compilers: vm.has_compilers(),
                has_c2: vm.has_c2(),
                has_known_math: platform.has_known_math && vm.runs_math_alike(),
                ..platform
            }),
            _ => Err(format!("Nothing was compiled: stubs need AVX2, which -XX:UseAVX={avx_level} rules out.")),
        }
    }

    /// The runtime uses the JDK's internals, so a release that it has not met must show that it still has them.
    pub fn probe_if_untested(self, env: &Env) -> Result<(), String> {
        // Tests of a debug build have a tested release probed, and for one more class.
        let also = std::env::var("HOTSTUB_PROBE_FOR").ok().filter(|_| cfg!(debug_assertions));
        if self.release <= NEWEST_TESTED_RELEASE && also.is_none() {
            return Ok(());
        }
        runtime::probe(env, also.as_deref()).map_err(|change| {
            let why = format!("JDK {} is newer than hotstub knows, and {change}", self.release);
            log::fault(format_args!("the program runs as without the agent: {why}"));
            format!("Nothing was compiled: {why}.")
        })
    }

    fn choose(release: u32, available: Option<Isa>, avoids_avx512: bool) -> Result<Self, String> {
        if release < OLDEST_RELEASE {
            return Err(format!("Nothing was compiled: this is JDK {release}, and hotstub needs {OLDEST_RELEASE}."));
        }
        let available = available.ok_or("Nothing was compiled: this CPU has no AVX2.")?;
        Ok(Self {
            isa: if avoids_avx512 { Isa::Avx2 } else { available },
            release,
            has_compilers: true,
            has_c2: true,
            has_known_math: release <= NEWEST_TESTED_RELEASE,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_jvms_flag_narrows_the_instruction_set_and_never_widens_it() {
        let isa = |available, avoids_avx512| Platform::choose(21, Some(available), avoids_avx512).unwrap().isa;
        assert_eq!(isa(Isa::Avx512, false), Isa::Avx512);
        assert_eq!(isa(Isa::Avx512, true), Isa::Avx2);
        assert_eq!(isa(Isa::Avx2, false), Isa::Avx2);
    }

    #[test]
    fn the_note_names_what_is_not_supported() {
        assert!(Platform::choose(17, None, false).unwrap_err().contains("no AVX2"));
        assert!(Platform::choose(11, Some(Isa::Avx2), false).unwrap_err().contains("JDK 11"));
    }
}
