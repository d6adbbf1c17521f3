//! As much of the JDK's classes as the compiler's models of them look at.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hotstub_classfile::AccessFlags;
use hotstub_classfile::write::ClassBuilder;

use crate::language::Type;

pub const STRING: &str = "java/lang/String";
pub const STRING_BUILDER: &str = "java/lang/StringBuilder";
pub const BYTE_BUFFER: &str = "java/nio/ByteBuffer";
pub const VAR_HANDLE: &str = "java/lang/invoke/VarHandle";
pub const UNSAFE: &str = "jdk/internal/misc/Unsafe";

/// Not the usual 16, which the compiler must not assume.
pub const ARRAY_BASE_OFFSET: i64 = 24;

/// As in `getInt`.
pub fn capitalized(ty: Type) -> String {
    ty.name()[..1].to_uppercase() + &ty.name()[1..]
}

pub fn buffer_class(is_direct: bool, is_read_only: bool) -> String {
    format!("java/nio/{}ByteBuffer{}", if is_direct { "Direct" } else { "Heap" }, if is_read_only { "R" } else { "" })
}

pub fn view_class(ty: Type) -> String {
    format!("{VAR_HANDLE}ByteArrayAs{}s$ArrayHandle", capitalized(ty))
}

/// The other classes need only their names.
pub static CLASS_FILES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let buffers = [(false, false), (false, true), (true, false), (true, true)];
    let buffers = buffers.map(|(is_direct, is_read_only)| (buffer_class(is_direct, is_read_only), BYTE_BUFFER));
    let views = Type::ALL[2..].iter().map(|&ty| (view_class(ty), VAR_HANDLE));
    let classes = buffers.into_iter().chain(views).chain([(UNSAFE.into(), "java/lang/Object")]);
    let files = classes.map(|(name, superclass)| {
        let mut class = ClassBuilder::new(AccessFlags::FINAL, &name, superclass);
        for ty in Type::ALL.iter().filter(|_| name == UNSAFE) {
            class.field(AccessFlags::STATIC, &format!("ARRAY_{}_BASE_OFFSET", ty.name().to_uppercase()), "J", &[])?;
        }
        Ok((name, class.finish()?))
    });
    files.collect::<hotstub_classfile::Result<_>>().expect("small classes")
});
