//! The classes that have been found so far.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use hotstub_classfile::layout::ClassLayout;

const MAX_CLASS_MEGABYTES: u64 = 64;

/// Says by a file's name, without its folder and extension, whether to read it.
pub type Wanted<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Default)]
pub struct ClassFiles {
    /// By the name that each class gives itself, wherever its file lies. The first of a name wins.
    pub classes: BTreeMap<String, Vec<u8>>,
    /// The files that could not be read.
    pub failures: Vec<anyhow::Error>,
}

impl ClassFiles {
    pub(crate) fn add(&mut self, label: &str, file: Result<impl Read>) {
        match file.and_then(read_class) {
            Ok((name, bytes)) => {
                self.classes.entry(name).or_insert(bytes);
            }
            Err(error) => self.failures.push(error.context(label.to_owned())),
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

pub(crate) fn is_class_file(path: &Path, wanted: Wanted) -> bool {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    path.extension() == Some(OsStr::new("class")) && name != "module-info" && wanted(&name)
}
