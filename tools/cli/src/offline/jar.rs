//! Jars, including multi-release ones.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use zip::ZipArchive;

use super::sources::{ClassFiles, is_class_file};

pub(super) const VERSIONS: &str = "META-INF/versions/";
const MAX_MANIFEST_BYTES: u64 = 1 << 20;

type Archive = ZipArchive<BufReader<File>>;

pub(super) fn read(path: &Path, release: u32, files: &mut ClassFiles) -> Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path)?)).context("not a jar, folder or class file")?;
    let newest = if is_multi_release(&mut archive) { release } else { 0 };
    let mut entries = Vec::new();
    for (index, name) in archive.file_names().enumerate() {
        let name = name?.to_string();
        if let Some(version) = version_of(&name).filter(|&it| it <= newest && is_class_file(Path::new(&name))) {
            entries.push((Reverse(version), index, name));
        }
    }
    entries.sort_unstable();
    for (_, index, name) in entries {
        files.add(&format!("{}: {name}", path.display()), archive.by_index(index).map_err(Into::into));
    }
    Ok(())
}

/// The first release that uses the entry; zero for all of them.
fn version_of(entry: &str) -> Option<u32> {
    entry.strip_prefix(VERSIONS).map_or(Some(0), |rest| rest.split('/').next()?.parse().ok())
}

fn is_multi_release(archive: &mut Archive) -> bool {
    let Ok(manifest) = archive.by_name("META-INF/MANIFEST.MF") else { return false };
    let lines = BufReader::new(manifest.take(MAX_MANIFEST_BYTES)).lines().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).any(|line| line.eq_ignore_ascii_case("Multi-Release: true"))
}
