//! The numbers by which a compilation names classes and methods.

use std::collections::HashMap;
use std::rc::Rc;

use super::Method;
use super::tag::Tag;

#[derive(Default)]
pub struct Symbols {
    /// Classes and primitive types.
    types: HashMap<u32, String>,
    /// With the size of their bytecode.
    methods: HashMap<u32, (Rc<Method>, Option<u32>)>,
}

impl Symbols {
    pub fn define_type(&mut self, tag: &Tag) -> Option<()> {
        self.types.insert(tag.number("id")?, tag.text("name")?);
        Some(())
    }

    pub fn define_method(&mut self, tag: &Tag) -> Option<()> {
        let descriptors = |key| -> String {
            let ids = tag.text(key).unwrap_or_default();
            ids.split(' ').filter_map(|id| self.types.get(&id.parse().ok()?)).map(|name| descriptor(name)).collect()
        };
        let method = Method {
            class: self.class(tag, "holder")?,
            name: tag.text("name")?,
            descriptor: format!("({}){}", descriptors("arguments"), descriptors("return")),
        };
        self.methods.insert(tag.number("id")?, (Rc::new(method), tag.number("bytes")));
        Some(())
    }

    pub fn class(&self, tag: &Tag, key: &str) -> Option<String> {
        self.types.get(&tag.number(key)?).cloned()
    }

    pub fn method(&self, tag: &Tag) -> Option<(Rc<Method>, Option<u32>)> {
        self.methods.get(&tag.number("method")?).cloned()
    }
}

fn descriptor(name: &str) -> String {
    match name {
        "boolean" => "Z".into(),
        "long" => "J".into(),
        "void" | "byte" | "char" | "short" | "int" | "float" | "double" => name[..1].to_uppercase(),
        _ if name.starts_with('[') => name.replace('.', "/"),
        _ => format!("L{};", name.replace('.', "/")),
    }
}
