//! What a class asks of the agent through hotstub's Java library: profiles and intrinsics.

use std::sync::LazyLock;

use hotstub_classfile::Result;
use hotstub_classfile::layout::ClassLayout;
use memchr::memmem;

use crate::intrinsics::{INTRINSICS_CLASS, Intrinsic, intrinsics, prologue};
use crate::limits::{INLINE_LIMIT, size_limit};
use crate::profiles::{self, PROFILES_CLASS, ProfileCall};
use crate::splice::{Relocation, Splicer};

pub struct LibraryUse<'a> {
    class: ClassLayout<'a>,
    /// By method.
    profile_calls: Vec<Vec<ProfileCall>>,
    intrinsics: Vec<Intrinsic>,
}

impl<'a> LibraryUse<'a> {
    /// `None`, after one pass over the bytes, for nearly every class.
    pub fn of(class_file: &'a [u8]) -> Result<Option<Self>> {
        static PACKAGE: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new("hotstub/"));
        let mentions = |text: &str| memmem::find(class_file, text.as_bytes()).is_some();
        // Another agent may hand back a class that has been rewritten already.
        if PACKAGE.find(class_file).is_none() || mentions(PROFILES_CLASS) || mentions(INTRINSICS_CLASS) {
            return Ok(None);
        }
        let class = ClassLayout::parse(class_file)?;
        // One profile may be made of others, which would then share their call sites.
        if class.pool.class_name(class.this_class)?.starts_with(profiles::PACKAGE) {
            return Ok(None);
        }
        let profile_calls = class.methods.iter().map(|method| match class.code(method)? {
            Some(code) => profiles::calls_in(&class, &class.pool.utf8(method.name)?, &code),
            None => Ok(Vec::new()),
        });
        let found =
            Self { profile_calls: profile_calls.collect::<Result<_>>()?, intrinsics: intrinsics(&class)?, class };
        Ok((found.profile_calls().next().is_some() || !found.intrinsics.is_empty()).then_some(found))
    }

    pub fn class(&self) -> &ClassLayout<'a> {
        &self.class
    }

    pub fn profile_calls(&self) -> impl Iterator<Item = &ProfileCall> {
        self.profile_calls.iter().flatten()
    }

    pub fn intrinsics(&self) -> &[Intrinsic] {
        &self.intrinsics
    }

    /// The class with its profile calls and its intrinsics numbered upwards in their order. A method keeps its
    /// plain profile calls if the filters would push it over one of HotSpot's size limits.
    pub fn splice(&self, first_profile: i32, first_intrinsic: i32) -> Result<Vec<u8>> {
        let mut splicer = Splicer::new(&self.class);
        let (mut profile_numbers, mut intrinsics) =
            (first_profile.., (first_intrinsic..).zip(&self.intrinsics).peekable());
        for (index, calls) in self.profile_calls.iter().enumerate() {
            let intrinsic = intrinsics.next_if(|(_, intrinsic)| intrinsic.method_index == index);
            let intrinsic =
                intrinsic.and_then(|(number, intrinsic)| Some((number, intrinsic.signature.as_ref().ok()?)));
            if calls.is_empty() && intrinsic.is_none() {
                continue;
            }
            let code = splicer.code(index)?;
            let mut insertions = Vec::new();
            if let Some((number, signature)) = intrinsic {
                insertions.push(prologue(signature, number, &mut splicer.pool)?);
            }
            for (call, number) in calls.iter().zip(&mut profile_numbers) {
                insertions.push(call.insertion(number, &code, &mut splicer.pool)?);
            }
            let (relocation, size) = (Relocation::new(code.bytes, insertions)?, code.bytes.len() as u32);
            let limit = if size <= INLINE_LIMIT { INLINE_LIMIT } else { size_limit(size).0 };
            if intrinsic.is_some() || relocation.instruction(size)? <= limit {
                splicer.rewrite(&code, &relocation)?;
            }
        }
        splicer.finish()
    }
}
