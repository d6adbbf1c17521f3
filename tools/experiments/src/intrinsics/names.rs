//! The words of `--only`: ids, Java names and the program's own symbols.

use anyhow::{Result, bail};

use super::families::{FAMILIES, family_of};
use super::feature::{Feature, Switchboard};

const MAX_SUGGESTIONS: usize = 3;
const MIN_SIMILARITY: f64 = 0.8;

/// `used` are the features that the program was seen to use.
pub fn resolve(word: &str, used: &[Feature], switchboard: &Switchboard) -> Result<Vec<Feature>> {
    let name = word.replace("::", ".").replace('#', ".");
    let is_named = |known: &str| !known.is_empty() && (name == known || name.ends_with(&format!(".{known}")));
    // `CRC32` for `CRC32.update`, but not `String` for all of its methods.
    let is_family_named = |known: &&str| is_named(known) || known.strip_suffix(".update") == Some(&name);
    let as_used = |id: &str| {
        let feature = Feature::of_hotspot(id, None);
        used.iter().find(|known| known.is_same(&feature)).cloned().unwrap_or(feature)
    };

    if switchboard.has(word) {
        return Ok(vec![Feature { id: word.into(), ..as_used(word) }]);
    }
    if let Some(family) = FAMILIES.iter().find(|family| family.names.iter().any(is_family_named)) {
        match family.ids.iter().find(|id| switchboard.has(id)) {
            Some(id) => return Ok(vec![as_used(id)]),
            None => bail!("{} has no intrinsic for {word}", switchboard.jvm.name),
        }
    }
    let found: Vec<_> =
        used.iter().filter(|feature| feature.id == word || is_named(&feature.method)).cloned().collect();
    if found.is_empty() {
        let problem =
            if word.starts_with('_') { "is no intrinsic of" } else { "is no intrinsic that the program used on" };
        bail!("{word} {problem} {}{}", switchboard.jvm.name, suggest(&name, used, switchboard));
    }
    Ok(found)
}

fn suggest(word: &str, used: &[Feature], switchboard: &Switchboard) -> String {
    let method_as_id = format!("_{}", word.rsplit('.').next().unwrap_or(word).trim_start_matches('_'));
    let similarity = |a: &str, b: &str| strsim::jaro_winkler(&a.to_lowercase(), &b.to_lowercase());
    let score = |feature: &Feature| {
        let names = family_of(&feature.id).map_or(&[][..], |family| family.names).iter().copied();
        let by_name = names.chain([feature.method.as_str()]).map(|name| similarity(word, name));
        by_name.fold(similarity(&method_as_id, &feature.id), f64::max)
    };
    // Among equals the best-known comes first, since the sort is stable.
    let in_families = FAMILIES.iter().flat_map(|family| family.ids).copied().filter(|id| switchboard.has(id));
    let of_jvm = |id| Feature::of_hotspot(id, None);
    let all = in_families.map(of_jvm).chain(used.iter().cloned()).chain(switchboard.ids.iter().map(|id| of_jvm(id)));
    let mut scored: Vec<_> =
        all.map(|feature| (score(&feature), feature)).filter(|it| it.0 >= MIN_SIMILARITY).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));

    let best = super::usage::distinct(scored.into_iter().map(|(_, feature)| feature)).into_iter().take(MAX_SUGGESTIONS);
    let describe = |it: Feature| if it.method.is_empty() { it.id } else { format!("{} ({})", it.id, it.method) };
    let best: Vec<_> = best.map(describe).collect();
    if best.is_empty() { String::new() } else { format!("; did you mean {}?", best.join(" or ")) }
}
