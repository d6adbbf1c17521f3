//! Whether the agent can work with this processor and this JDK.

use std::ops::RangeInclusive;

use hotstub_compiler::Isa;
use hotstub_jvm::Vm;

/// The runtime uses the JDK's internals, so a release that it has not met is left alone.
const RELEASES: RangeInclusive<u32> = 17..=25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Platform {
    pub isa: Isa,
    pub release: u32,
}

impl Platform {
    /// `allowed` is the widest instruction set that the user permits. The error is a note for the report.
    pub fn of(vm: &Vm, allowed: Option<Isa>) -> Result<Self, String> {
        let (true, Ok(release), Some(avx_level)) = (vm.is_hotspot(), vm.java_release(), vm.avx_level()) else {
            return Err("Nothing was compiled: this JVM is not HotSpot's server VM.".into());
        };
        let platform = Self::choose(release, Isa::detect(), if avx_level > 2 { allowed } else { Some(Isa::Avx2) })?;
        match avx_level {
            2.. => Ok(platform),
            _ => Err(format!("Nothing was compiled: stubs need AVX2, which -XX:UseAVX={avx_level} rules out.")),
        }
    }

    fn choose(release: u32, available: Option<Isa>, allowed: Option<Isa>) -> Result<Self, String> {
        if !RELEASES.contains(&release) {
            let (oldest, newest) = RELEASES.into_inner();
            return Err(format!(
                "Nothing was compiled: this is JDK {release}, and hotstub knows {oldest} to {newest}."
            ));
        }
        let available = available.ok_or("Nothing was compiled: this CPU has no AVX2.")?;
        Ok(Self { isa: if allowed == Some(Isa::Avx2) { Isa::Avx2 } else { available }, release })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_option_narrows_the_instruction_set_and_never_widens_it() {
        let isa = |available, allowed| Platform::choose(21, Some(available), allowed).unwrap().isa;
        assert_eq!(isa(Isa::Avx512, None), Isa::Avx512);
        assert_eq!(isa(Isa::Avx512, Some(Isa::Avx2)), Isa::Avx2);
        assert_eq!(isa(Isa::Avx2, Some(Isa::Avx512)), Isa::Avx2);
    }

    #[test]
    fn the_note_names_what_is_not_supported() {
        assert!(Platform::choose(17, None, None).unwrap_err().contains("no AVX2"));
        assert!(Platform::choose(26, Some(Isa::Avx2), None).unwrap_err().contains("JDK 26"));
        assert!(Platform::choose(11, Some(Isa::Avx2), None).unwrap_err().contains("JDK 11"));
    }
}
