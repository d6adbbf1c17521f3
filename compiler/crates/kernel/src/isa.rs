//! The instruction sets, and what each offers.

use hotstub_lanes::Abilities;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Isa {
    /// With FMA, BMI1, BMI2, LZCNT and POPCNT: Haswell, Zen and later.
    Avx2,
    /// With BW, CD, DQ, VL, VBMI, VBMI2, BITALG and VPOPCNTDQ: Ice Lake, Zen 4 and later.
    /// Earlier AVX-512 processors slow their clocks for it, and are better off with AVX2.
    Avx512,
    /// What every AArch64 processor has.
    Neon,
    /// With `sdot` and `udot`: Neoverse N1, Apple's M1 and later.
    NeonDot,
}

impl Isa {
    pub const ALL: [Isa; 4] = [Isa::Avx2, Isa::Avx512, Isa::Neon, Isa::NeonDot];

    /// The best that this processor runs.
    #[cfg(target_arch = "aarch64")]
    pub fn detect() -> Option<Isa> {
        Some(if std::arch::is_aarch64_feature_detected!("dotprod") { Isa::NeonDot } else { Isa::Neon })
    }

    /// The best that this processor runs.
    #[cfg(target_arch = "x86_64")]
    pub fn detect() -> Option<Isa> {
        macro_rules! has {
            ($($feature:tt)+) => { $(std::arch::is_x86_feature_detected!($feature))&&+ };
        }
        let wide = has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl")
            && has!("avx512vbmi" "avx512vbmi2" "avx512bitalg" "avx512vpopcntdq");
        has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt").then_some(if wide { Isa::Avx512 } else { Isa::Avx2 })
    }

    pub fn name(self) -> &'static str {
        match self {
            Isa::Avx2 => "avx2",
            Isa::Avx512 => "avx512",
            Isa::Neon => "neon",
            Isa::NeonDot => "neon-dot",
        }
    }

    pub fn is_x86(self) -> bool {
        matches!(self, Isa::Avx2 | Isa::Avx512)
    }

    pub fn abilities(self) -> Abilities {
        let is_wide = self == Isa::Avx512;
        let (table_bytes, table_entry_bytes, tested_table_bytes) = if is_wide { (1024, 8, 128) } else { (256, 4, 32) };
        Abilities {
            table_bytes,
            table_entry_bytes,
            tested_table_bytes,
            shuffles_shorts: is_wide,
            counts_wide_bits: is_wide,
        }
    }

    /// The one to use where each lane reads a row. Sixteen rows would not have their addresses in registers, so wider
    /// vectors would transpose no faster.
    pub fn for_rows(self) -> Isa {
        if self == Isa::Avx512 { Isa::Avx2 } else { self }
    }

    /// Whether it has masked stores and gathers.
    pub fn has_masked_memory(self) -> bool {
        self.is_x86()
    }

    /// AVX2's masked stores take some twenty cycles on Zen 1 to 3.
    pub fn prefers_plain_stores(self) -> bool {
        self != Isa::Avx512
    }

    pub fn vector_registers(self) -> u32 {
        match self {
            Isa::Avx2 => 16,
            _ => 32,
        }
    }

    pub fn vector_bytes(self) -> u32 {
        match self {
            Isa::Avx2 => 32,
            Isa::Avx512 => 64,
            Isa::Neon | Isa::NeonDot => 16,
        }
    }
}
