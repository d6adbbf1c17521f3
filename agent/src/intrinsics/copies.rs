//! Calls a user's function on copies of its arrays, so that the collector never waits for it.
#![allow(unsafe_code)]

use hotstub_classfile::MethodType;
use hotstub_jvm::{Array, Elements, Env, Object, Value};

use super::{Linked, Method};

/// One argument of the Java method.
#[derive(Clone, Copy)]
pub enum Argument {
    Bits(i64),
    /// A position in [`Call::arrays`].
    Array(usize),
}

pub struct CopiedArray {
    pub original: Array,
    /// What the function gets.
    pub copy: Elements,
    /// The elements before the call, if the Java body can write to the array.
    pub before: Option<Elements>,
}

pub struct Call<'a> {
    pub env: &'a Env,
    pub signature: &'a MethodType,
    linked: &'a Linked,
    pub arguments: Vec<Argument>,
    /// An array that is passed twice is copied once, so that the function sees its own writes as Java would.
    pub arrays: Vec<CopiedArray>,
}

impl<'a> Call<'a> {
    /// Each argument is at its position in `arrays` or in `primitives`. `None` if there is no memory for the copies.
    pub fn prepare(env: &'a Env, method: &'a Method, arrays: &Object, primitives: &Object) -> Option<Self> {
        let (signature, linked) = (method.signature()?, method.linked.get()?.as_ref().ok()?);
        let (arrays, primitives) = (env.as_array(arrays)?, env.copy_elements(&env.as_array(primitives)?).ok()?);
        let mut call = Self { env, signature, linked, arguments: Vec::new(), arrays: Vec::new() };
        for (position, (parameter, &is_writable)) in
            signature.parameters.iter().zip(linked.writable.as_ref()?).enumerate()
        {
            let argument = if parameter.is_primitive() {
                Argument::Bits(primitives.bits(position) as i64)
            } else {
                let Value::Reference(array) = env.element(&arrays, position as i32)? else { return None };
                Argument::Array(call.add_array(&array?, is_writable)?)
            };
            call.arguments.push(argument);
        }
        Some(call)
    }

    fn add_array(&mut self, array: &Object, is_writable: bool) -> Option<usize> {
        let known = self.arrays.iter().position(|known| self.env.is_same(known.original.object(), array));
        if known.is_none() {
            let original = self.env.as_array(array)?;
            self.arrays.push(CopiedArray { copy: self.env.copy_elements(&original).ok()?, original, before: None });
        }
        let position = known.unwrap_or(self.arrays.len() - 1);
        let copied = &mut self.arrays[position];
        if is_writable && copied.before.is_none() {
            copied.before = Some(copied.copy.try_clone().ok()?);
        }
        Some(position)
    }

    /// `None` if the function declines.
    pub fn run(&mut self) -> Option<i64> {
        let mut words = Vec::with_capacity(2 * self.arguments.len());
        for &argument in &self.arguments {
            match argument {
                Argument::Bits(bits) => words.push(bits),
                Argument::Array(position) => {
                    let copy = &mut self.arrays[position].copy;
                    words.extend([copy.as_mut_ptr().expose_provenance() as i64, copy.length() as i64]);
                }
            }
        }
        // SAFETY: a function that gets copies takes its words from memory. These follow the method's signature,
        // and the annotation is the program's promise that the function has it.
        unsafe { self.linked.function.call(&words) }
    }

    /// Writes only the elements that changed, because other threads may own the rest.
    pub fn write_back(&self) {
        for CopiedArray { original, copy, before } in &self.arrays {
            let Some(before) = before else { continue };
            let next = |from: usize, changed: bool| {
                (from..copy.length()).find(|&index| (copy.bits(index) != before.bits(index)) == changed)
            };
            let mut end = 0;
            while let Some(start) = next(end, true) {
                end = next(start, false).unwrap_or(copy.length());
                self.env.write_elements(original, copy, start..end).expect("a copy has its array's type and length");
            }
        }
    }
}
