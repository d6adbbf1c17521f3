//! Jars, including multi-release ones and those with further jars inside.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use crate::class_files::{ClassFiles, Wanted, is_class_file};

pub const VERSIONS: &str = "META-INF/versions/";
const MAX_MANIFEST_BYTES: u64 = 1 << 20;

/// A jar in a war in an ear in a zip file.
const MAX_DEPTH: usize = 3;

/// For all the jars inside one file together.
const MAX_NESTED_GIGABYTES: u64 = 2;

type Archive = ZipArchive<BufReader<File>>;

pub fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["jar", "war", "ear"].iter().any(|it| extension.eq_ignore_ascii_case(it)))
}

pub struct JarReader<'a> {
    release: u32,
    wanted: Wanted<'a>,
    files: &'a mut ClassFiles,
    nested_bytes_left: u64,
}

impl<'a> JarReader<'a> {
    pub fn new(release: u32, wanted: Wanted<'a>, files: &'a mut ClassFiles) -> Self {
        Self { release, wanted, files, nested_bytes_left: MAX_NESTED_GIGABYTES << 30 }
    }

    pub fn read_file(&mut self, path: &Path) -> Result<()> {
        self.read(File::open(path)?, &path.display().to_string(), 0)
    }

    fn read(&mut self, file: File, label: &str, depth: usize) -> Result<()> {
        let mut archive = ZipArchive::new(BufReader::new(file)).context("not a jar, folder or class file")?;
        let newest = if is_multi_release(&mut archive) { self.release } else { 0 };
        let (mut entries, mut nested) = (Vec::new(), Vec::new());
        for (index, name) in archive.file_names().enumerate() {
            let name = name?.to_string();
            let Some(version) = version_of(&name).filter(|&it| it <= newest && !name.ends_with('/')) else { continue };
            if is_class_file(Path::new(&name), self.wanted) {
                entries.push((Reverse(version), index, name));
            } else if is_archive(Path::new(&name)) {
                nested.push((index, format!("{label}: {name}")));
            }
        }
        entries.sort_unstable();
        for (_, index, name) in entries {
            self.files.add(&format!("{label}: {name}"), archive.by_index(index).map_err(Into::into));
        }
        for (index, label) in nested {
            let read = self.unpack(&mut archive, index, depth).and_then(|file| self.read(file, &label, depth + 1));
            self.files.failures.extend(read.context(label).err());
        }
        Ok(())
    }

    fn unpack(&mut self, archive: &mut Archive, index: usize, depth: usize) -> Result<File> {
        ensure!(depth < MAX_DEPTH, "jars are nested more than {MAX_DEPTH} deep");
        let (entry, mut file) = (archive.by_index(index)?, tempfile::tempfile()?);
        let size = entry.size();
        let left = self.nested_bytes_left.checked_sub(size);
        self.nested_bytes_left = left.with_context(|| format!("the jars inside are over {MAX_NESTED_GIGABYTES} GB"))?;
        io::copy(&mut entry.take(size), &mut file)?;
        Ok(file)
    }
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
