//! Finds the class files in a jar, a folder or a single file.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::class_files::{ClassFiles, Wanted, is_class_file};
use crate::jar::{self, JarReader};

/// The classes at `path`, as JDK `release` would see them. Those of the jars inside it come after its own.
pub fn read_path(path: &Path, release: u32) -> Result<ClassFiles> {
    read_some(path, release, &|_| true)
}

pub fn read_some(path: &Path, release: u32, wanted: Wanted) -> Result<ClassFiles> {
    let label = || path.display().to_string();
    let mut files = ClassFiles::default();
    if fs::metadata(path).with_context(label)?.is_dir() {
        for jar in add_folder(&mut files, WalkDir::new(path), wanted) {
            let read = JarReader::new(release, wanted, &mut files).read_file(&jar);
            files.failures.extend(read.with_context(|| jar.display().to_string()).err());
        }
    } else if path.extension() == Some(OsStr::new("class")) {
        add_file(&mut files, path);
    } else {
        JarReader::new(release, wanted, &mut files).read_file(path).with_context(label)?;
    }
    Ok(files)
}

/// The classes beside a single class file, which are likely to be its nested classes and helpers.
pub fn read_neighbours(path: &Path) -> ClassFiles {
    let mut files = ClassFiles::default();
    if is_class_file(path, &|_| true)
        && let Some(folder) = Path::new(".").join(path).parent()
    {
        add_folder(&mut files, WalkDir::new(folder).max_depth(1), &|_| true);
    }
    files
}

fn add_file(files: &mut ClassFiles, path: &Path) {
    files.add(&path.display().to_string(), File::open(path).map_err(Into::into));
}

/// Returns the jars that it came across.
fn add_folder(files: &mut ClassFiles, folder: WalkDir, wanted: Wanted) -> Vec<PathBuf> {
    let (entries, mut jars) = (folder.follow_links(true).sort_by_file_name().into_iter(), Vec::new());
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !entry.path().ends_with(jar::VERSIONS)) {
        match entry {
            Ok(entry) if !entry.file_type().is_file() => {}
            Ok(entry) if is_class_file(entry.path(), wanted) => add_file(files, entry.path()),
            Ok(entry) => jars.extend(jar::is_archive(entry.path()).then(|| entry.into_path())),
            Err(error) => files.failures.push(anyhow::anyhow!("{error}")),
        }
    }
    jars
}
