//! Puts `MethodParameters` back into a class file that the JVM has reconstituted without them (JDK-8240908).

use hotstub_classfile::Result;
use hotstub_classfile::layout::{ClassLayout, POOL_COUNT_OFFSET};
use hotstub_classfile::write::{PoolBuilder, Put};

const ATTRIBUTE: &str = "MethodParameters";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MethodParameters {
    pub method: String,
    pub descriptor: String,
    /// Each name, if there is one, with the flags.
    pub parameters: Vec<(Option<String>, u16)>,
}

impl MethodParameters {
    /// Whether a class with this constant pool may have had the attribute.
    pub fn are_named_in(pool: &[u8]) -> bool {
        memchr::memmem::find(pool, ATTRIBUTE.as_bytes()).is_some()
    }
}

/// A method that has the attribute keeps its own.
pub fn restore_parameters(class_file: &[u8], lost: &[MethodParameters]) -> Result<Vec<u8>> {
    let class = ClassLayout::parse(class_file)?;
    let (mut pool, mut after_pool, mut copied) = (PoolBuilder::continuing(&class.pool), Vec::new(), class.pool_end);
    for method in class.methods.iter().filter(|method| class.attribute(&method.attributes, ATTRIBUTE).is_none()) {
        let (name, descriptor) = (class.pool.utf8(method.name)?, class.pool.utf8(method.descriptor)?);
        let Some(found) = lost.iter().find(|it| it.method == name && it.descriptor == descriptor) else { continue };
        let mut attribute = vec![found.parameters.len() as u8];
        for (name, flags) in &found.parameters {
            attribute.put_u16(name.as_ref().map_or(0, |name| pool.utf8(name)));
            attribute.put_u16(*flags);
        }
        let first = method.attributes.offset();
        after_pool.extend_from_slice(&class_file[copied..first - size_of::<u16>()]);
        after_pool.put_short(method.attributes.clone().count() + 1, "the attributes")?;
        after_pool.put_attribute(pool.utf8(ATTRIBUTE), &attribute);
        copied = first;
    }
    let mut bytes = class_file[..POOL_COUNT_OFFSET].to_vec();
    pool.write(&mut bytes)?;
    Ok([&bytes, &after_pool, &class_file[copied..]].concat())
}
