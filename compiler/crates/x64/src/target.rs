//! What the machine and the caller offer.

use hotstub_lanes::Abilities;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Isa {
    /// With FMA, BMI1, BMI2, LZCNT and POPCNT: Haswell, Zen and later.
    Avx2,
    /// With BW, CD, DQ, VL, VBMI, VBMI2, BITALG and VPOPCNTDQ: Ice Lake, Zen 4 and later.
    /// Earlier AVX-512 processors slow their clocks for it, and are better off with AVX2.
    Avx512,
}

impl Isa {
    /// The best that this processor runs.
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
        }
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
        Isa::Avx2
    }

    /// AVX2's masked stores take some twenty cycles on Zen 1 to 3.
    pub fn prefers_plain_stores(self) -> bool {
        self == Isa::Avx2
    }

    pub fn vector_registers(self) -> u32 {
        match self {
            Isa::Avx2 => 16,
            Isa::Avx512 => 32,
        }
    }

    pub fn vector_bytes(self) -> u32 {
        match self {
            Isa::Avx2 => 32,
            Isa::Avx512 => 64,
        }
    }
}

/// How Java reaches a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    /// An FFM `critical` downcall.
    Foreign,
    /// JDK 17's `CriticalJNINatives`.
    CriticalJni,
}

impl Linkage {
    /// The cheapest that a JDK release has.
    pub fn usual(release: u32) -> Self {
        match release {
            ..=17 => Self::CriticalJni,
            18.. => Self::Foreign,
        }
    }
}
