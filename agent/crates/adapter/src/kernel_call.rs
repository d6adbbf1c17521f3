//! The Java type of a call to a kernel.

use hotstub_classfile::write::ClassBuilder;
use hotstub_classfile::{AccessFlags, MethodType, Type};
use hotstub_ir::{Elem, Entry};

use crate::Result;
use crate::class::OBJECT;
use crate::memory::array_class;

/// The agent exports its JNI symbols for this class and [`NATIVE_METHOD`].
const NATIVE_CLASS: &str = "hotstub/Kernel";
pub const NATIVE_METHOD: &str = "call";

/// A call takes a `long` that names the kernel, then arrays, then `long`s, and returns a `long`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KernelShape {
    /// With an `int[]` for each object, and the array for results, if there is one.
    pub arrays: Vec<Elem>,
    /// The count and the scalars.
    pub longs: usize,
}

impl KernelShape {
    pub fn of(entry: &Entry) -> Self {
        let results = entry.returns_through_memory().then_some(Elem::Long);
        Self {
            arrays: entry
                .arrays
                .iter()
                .map(|&(_, elem)| elem)
                .chain(entry.objects.iter().map(|_| Elem::Int))
                .chain(results)
                .collect(),
            longs: 1 + entry.scalars.len(),
        }
    }

    /// For a user's function: its arrays, and a `long` for each parameter, which for an array is its length.
    pub fn of_intrinsic(signature: &MethodType) -> Self {
        Self { arrays: signature.parameters.iter().filter_map(array_elem).collect(), longs: signature.parameters.len() }
    }

    /// `array_offset` is [`Layout::array_offset`](crate::Layout::array_offset).
    pub(crate) fn descriptor(&self, array_offset: impl Fn(Elem) -> Option<i64>) -> String {
        self.descriptor_with(|elem| match array_offset(elem) {
            Some(_) => "Ljava/lang/Object;J".to_owned(),
            None => array_class(Some(elem)),
        })
    }

    fn descriptor_with(&self, array: impl Fn(Elem) -> String) -> String {
        format!("(J{}{})J", self.arrays.iter().copied().map(array).collect::<String>(), "J".repeat(self.longs))
    }
}

pub(crate) fn array_elem(parameter: &Type) -> Option<Elem> {
    Elem::from_descriptor(parameter.descriptor().strip_prefix('[')?)
}

/// A class with one native method of this shape. Critical natives need the arrays' exact types.
pub fn native_class(shape: &KernelShape) -> Result<Vec<u8>> {
    let mut class = ClassBuilder::new(AccessFlags::FINAL | AccessFlags::SUPER, NATIVE_CLASS, OBJECT);
    let descriptor = shape.descriptor_with(|elem| array_class(Some(elem)));
    class.method(AccessFlags::STATIC | AccessFlags::NATIVE, NATIVE_METHOD, &descriptor, &[], None)?;
    Ok(class.finish()?)
}
