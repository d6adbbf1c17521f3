//! A loop is hopeless only if neither a rare branch nor a sampled constant could change that.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use hotstub_compiler::{Isa, Linkage, Outlook, Target, loop_site, outlook};
use hotstub_hook::HookPlan;
use hotstub_program::{OfflineProgram, Program};
use hotstub_tests::jvm::Jdk;

const TARGET: Target = Target { isa: Isa::Avx2, linkage: Linkage::Foreign, jdk: 25, eager: false };

const SOURCE: &str = "class Outlook {
    static int squares(int[] a, int r) { for (int x : a) r = r * r + x; return r; }
    static void counts(int[] a, int[] bins) { for (int x : a) bins[x]++; }
    static int escapes(int[] a, int r) { for (int x : a) { if (x < 0) r = r * r + x; else r += x; } return r; }
    static int hashes(int[] a, int r, int factor) { for (int x : a) r = r * factor + x; return r; }
    static void cycles(int[] a, int j, int n) { for (int i = 0; i < a.length; i++) { a[i] = j; j = (j + 1) % n; } }
    static int sums(int[] a, int r) { for (int x : a) r += x; return r; }
}";

const NESTS: &str = "class Outlook {
    static void interleaves(byte[] streams, byte[] out, int count, int width) {
        int next = 0;
        for (int i = 0; i < count; i++) for (int k = 0; k < width; k++) out[next++] = streams[k * count + i];
    }
    static void sparse(float[] a, int[] columns, float[] out, int taps) {
        for (int i = 0; i < out.length; i++) {
            float sum = 0;
            for (int k = 0; k < taps; k++) sum += a[columns[i + k]];
            out[i] = sum;
        }
    }
    static void copies(float[] a, int[] columns, float[] out, int rows, int taps) {
        for (int i = 0; i < rows; i++) for (int k = 0; k < taps; k++) out[i * taps + k] = a[columns[i + k]];
    }
}";

/// The methods of the outermost loops that are hopeless, for each way of counting branches.
fn hopeless_in(name: &str, source: &str) -> impl Fn(&dyn Fn(u32, bool) -> Option<bool>) -> Vec<String> + use<> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Outlook.java"), source).unwrap();
    Jdk::oldest().compile(&[folder.join("Outlook.java")], &folder, &[]);
    let file = fs::read(folder.join("Outlook.class")).unwrap();
    let program = OfflineProgram::new(BTreeMap::from([("Outlook".into(), file.clone())]));
    move |is_rare| {
        let (id, plan) = (program.id("Outlook"), HookPlan::of(&file).unwrap());
        let class = program.class(id).unwrap();
        let mut sites = Vec::from_iter(plan.sites().map(|site| {
            let code = class.method(&site.method, &site.descriptor).unwrap().code.as_ref().unwrap();
            loop_site(id, &code.bytes, site)
        }));
        sites.dedup_by_key(|site| site.method.clone());
        sites.retain(|site| outlook(site, true, &program, TARGET, is_rare).0 <= Outlook::Unlikely);
        Vec::from_iter(sites.into_iter().map(|site| site.method))
    }
}

#[test]
fn samples_may_settle_the_strides_of_a_nest_but_not_its_indices_from_memory() {
    assert_eq!(hopeless_in("nest-outlook", NESTS)(&|_, _| None), ["copies"]);
}

#[test]
fn only_loops_that_no_sample_could_help_are_hopeless() {
    let hopeless = hopeless_in("outlook", SOURCE);
    assert_eq!(hopeless(&|_, _| Some(false)), ["squares", "counts", "escapes"]);
    // The branch jumps over the square.
    assert_eq!(hopeless(&|_, taken| Some(!taken)), ["squares", "counts"]);
    assert_eq!(hopeless(&|_, taken| Some(taken)), ["squares", "counts", "escapes"]);
    assert_eq!(hopeless(&|_, _| None), ["squares", "counts"]);
}
