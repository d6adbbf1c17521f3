//! Stand-ins for the JVM's routines. Those of the C library are called for each lane. That for `exp` is no such function at
//! all, but machine code of the kind that HotSpot has, with branches and a table, so on x86-64 its paths go into lanes.

use std::ops::Range;
use std::sync::LazyLock;

use hotstub_compiler::{BatchedRoutine, Isa, derive_routine};
use hotstub_exec::BatchedCode;
use hotstub_ir::{MathFunction, Routine, ScalarRoutine};

use super::ISAS;

const OWN_BYTES: usize = 1024;

#[cfg(target_arch = "x86_64")]
std::arch::global_asm!(
    ".balign 16",
    ".globl hotstub_own_routine",
    "hotstub_own_routine:",
    "    push rbp",
    "    mov rbp, rsp",
    "    sub rsp, 16",
    "    vmovsd [rsp], xmm0",
    "    movzx eax, word ptr [rsp + 6]",
    "    and eax, 0x7ff0",
    "    sub eax, 0x3f00",
    "    cmp eax, 0x180",
    "    jae 2f",
    "    vmovddup xmm1, xmm0",
    "    vmulpd xmm1, xmm1, [rip + 4f]",
    "    vcvttsd2si edx, xmm1",
    "    vcvtsi2sd xmm2, xmm2, edx",
    "    and edx, 3",
    "    shl edx, 4",
    "    lea rcx, [rip + 4f]",
    "    vaddpd xmm1, xmm1, [rcx + rdx]",
    "    vpshufd xmm3, xmm1, 0x4e",
    "    vsubsd xmm1, xmm1, xmm2",
    "    vpsrlq xmm0, xmm0, 29",
    "    vrcpps xmm0, xmm0",
    "    vpextrw ecx, xmm0, 0",
    "    vpinsrw xmm1, xmm1, ecx, 0",
    "    vmulsd xmm0, xmm1, xmm3",
    "    leave",
    "    ret",
    "2:  jg 3f",
    "    vaddsd xmm0, xmm0, [rip + 4f]",
    "    leave",
    "    ret",
    // No path has this instruction.
    "3:  vminsd xmm0, xmm0, [rip + 4f]",
    "    leave",
    "    ret",
    ".balign 16",
    "4:  .double 5.3, -0.37, 1.1, 2.9, -7.7, 0.01, 13.0, -3.0",
    ".skip 1024",
);

#[cfg(target_arch = "aarch64")]
extern "C" fn hotstub_own_routine(x: f64, _: f64) -> f64 {
    x.exp()
}

#[cfg(target_arch = "x86_64")]
unsafe extern "C" {
    /// It touches only its own stack and constants.
    safe fn hotstub_own_routine(x: f64, y: f64) -> f64;
}

extern "C" fn log(x: f64, _: f64) -> f64 {
    x.ln()
}

extern "C" fn sin(x: f64, _: f64) -> f64 {
    x.sin()
}

/// With the special cases of HotSpot's, and whichever NaN it is given.
extern "C" fn pow(x: f64, y: f64) -> f64 {
    match y {
        _ if x.is_nan() || y.is_nan() => f64::NAN,
        2.0 => x * x,
        0.5 if x > 0.0 => x.sqrt(),
        _ => x.powf(y),
    }
}

pub fn scalar_routine(function: MathFunction) -> Option<ScalarRoutine> {
    match function {
        MathFunction::Exp => Some(hotstub_own_routine),
        MathFunction::Log => Some(log),
        MathFunction::Sin => Some(sin),
        MathFunction::Pow => Some(pow),
        _ => None,
    }
}

fn derive(function: MathFunction, isa: Isa) -> Option<BatchedRoutine> {
    let own = hotstub_own_routine as ScalarRoutine as usize as u64;
    let memory = |range: Range<u64>| {
        (own <= range.start && range.end <= own + OWN_BYTES as u64).then(|| {
            let start = std::ptr::with_exposed_provenance(range.start as usize);
            // SAFETY: the range lies in the routine and the padding behind it.
            unsafe { std::slice::from_raw_parts(start, (range.end - range.start) as usize) }.to_vec()
        })
    };
    let length = if function == MathFunction::Exp { OWN_BYTES } else { 0 };
    Some(derive_routine(function, (scalar_routine(function)?, length), &memory, isa).expect("code for a batch"))
}

/// The sine is always in the plainer instruction set, so that both sizes of step are met.
pub fn routine(function: MathFunction) -> Option<Routine> {
    static ROUTINES: LazyLock<[Option<Routine>; MathFunction::ALL.len()]> = LazyLock::new(|| {
        MathFunction::ALL.map(|function| {
            let isa = Isa::detect().filter(|_| function != MathFunction::Sin).unwrap_or(ISAS[0]);
            let BatchedRoutine { code, batch_step, scalar_cycles, batched_cycles, .. } = derive(function, isa)?;
            let (scalar, batched) = (scalar_routine(function)?, BatchedCode::new(&code).expect("memory").leak());
            Some(Routine { function, scalar, batched, batch_step, scalar_cycles, batched_cycles })
        })
    });
    ROUTINES[function as usize]
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use hotstub_ir::Batch;

    use super::*;

    #[test]
    fn the_known_paths_go_into_lanes_and_the_rest_is_called() {
        let random = &mut fastrand::Rng::with_seed(1);
        for isa in [Isa::Avx2].into_iter().chain(Isa::detect()) {
            let derived = derive(MathFunction::Exp, isa).unwrap();
            assert_eq!(derived.paths, 2);
            let code = BatchedCode::new(&derived.code).unwrap();
            for spread in (0..400).map(|round| round % 40) {
                let xs = std::array::from_fn(|_| (random.f64() - 0.5) * 2f64.powi(random.i32(-spread..=spread)));
                let mut batch = Batch { arguments: [xs; 2], results: [0.0; Batch::LANES as usize] };
                code.run(&mut batch);
                assert_eq!(batch.results.map(f64::to_bits), xs.map(|x| hotstub_own_routine(x, x).to_bits()));
            }
        }
    }
}
