//! Finds the class files in a jar, a folder or a single file.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hotstub_classfile::layout::ClassLayout;
use walkdir::WalkDir;

use super::jar;

const MAX_CLASS_MEGABYTES: u64 = 64;

#[derive(Default)]
pub struct ClassFiles {
    /// By the name that each class gives itself, wherever its file lies. The first of a name wins.
    pub classes: BTreeMap<String, Vec<u8>>,
    /// The files that could not be read.
    pub failures: Vec<anyhow::Error>,
}

impl ClassFiles {
    pub(super) fn add(&mut self, label: &str, file: Result<impl Read>) {
        match file.and_then(read_class) {
            Ok((name, bytes)) => {
                self.classes.entry(name).or_insert(bytes);
            }
            Err(error) => self.failures.push(error.context(label.to_owned())),
        }
    }

    fn add_file(&mut self, path: &Path) {
        self.add(&path.display().to_string(), File::open(path).map_err(Into::into));
    }

    fn add_folder(&mut self, folder: WalkDir) {
        let is_versioned = |path: &Path| path.ends_with(jar::VERSIONS);
        let entries = folder.follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_versioned(entry.path())) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_class_file(entry.path()) => self.add_file(entry.path()),
                Ok(_) => {}
                Err(error) => self.failures.push(anyhow::anyhow!("{error}")),
            }
        }
    }
}

fn read_class(file: impl Read) -> Result<(String, Vec<u8>)> {
    let limit = MAX_CLASS_MEGABYTES << 20;
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "the class file is larger than {MAX_CLASS_MEGABYTES} MB");
    let layout = ClassLayout::parse(&bytes)?;
    let name = layout.pool.class_name(layout.this_class)?.into_owned();
    Ok((name, bytes))
}

pub(super) fn is_class_file(path: &Path) -> bool {
    path.extension() == Some(OsStr::new("class")) && path.file_stem() != Some(OsStr::new("module-info"))
}

/// The classes at `path`, as JDK `release` would see them.
pub fn read_path(path: &Path, release: u32) -> Result<ClassFiles> {
    let label = || path.display().to_string();
    let mut files = ClassFiles::default();
    if fs::metadata(path).with_context(label)?.is_dir() {
        files.add_folder(WalkDir::new(path));
    } else if path.extension() == Some(OsStr::new("class")) {
        files.add_file(path);
    } else {
        jar::read(path, release, &mut files).with_context(label)?;
    }
    Ok(files)
}

/// The classes beside a single class file, which are likely to be its nested classes and helpers.
pub fn read_neighbours(path: &Path) -> ClassFiles {
    let mut files = ClassFiles::default();
    if is_class_file(path)
        && let Some(folder) = Path::new(".").join(path).parent()
    {
        files.add_folder(WalkDir::new(folder).max_depth(1));
    }
    files
}
