//! The call sites at which `LambdaMetafactory` makes a lambda.

use crate::layout::ClassLayout;
use crate::{ConstantPool, InvokeKind, Literal, MemberRef, MethodType, Reader, Type};

const FACTORY: &str = "java/lang/invoke/LambdaMetafactory";

/// Bits of the flags that `altMetafactory` takes.
const HAS_MARKERS: i32 = 2;
const HAS_BRIDGES: i32 = 4;

/// A row of the attribute `BootstrapMethods`, as indices of constants.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bootstrap {
    pub method: u16,
    pub arguments: Vec<u16>,
}

impl Bootstrap {
    pub fn read(class: &ClassLayout<'_>, number: u16) -> Option<Self> {
        let row = |row: &mut Reader<'_>| Ok(Self { method: row.u16()?, arguments: row.list(Reader::u16)? });
        let rows = Reader::new(class.own_attribute("BootstrapMethods")?.data).list(row).ok()?;
        rows.into_iter().nth(number.into())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LambdaSite {
    pub interface: String,
    pub captured: Vec<Type>,
    /// The interface's method, with each descriptor under which the lambda has it.
    pub name: String,
    pub descriptors: Vec<String>,
    /// The types that the method's arguments are cast to.
    pub instantiated: MethodType,
    /// What the lambda calls, with the captured values first. `None` makes an object with that constructor.
    pub kind: Option<InvokeKind>,
    pub target: MemberRef<'static>,
}

impl LambdaSite {
    /// For the constant of an `invokedynamic`. `None` for any other site, and for a lambda with a further interface that
    /// could have methods.
    pub fn read(pool: &ConstantPool, index: u16, bootstrap: impl FnOnce(u16) -> Option<Bootstrap>) -> Option<Self> {
        let (number, name, descriptor) = pool.call_site(index).ok()?;
        let (Bootstrap { method, arguments }, site) = (bootstrap(number)?, MethodType::parse(&descriptor).ok()?);
        let Some(Type::Object(interface)) = site.result else { return None };
        let (factory, (&[erased, target, instantiated], rest)) =
            (pool.method_handle(method).ok()?.1, arguments.split_first_chunk()?);
        let mut rest = rest.iter().copied();
        let number = |index: Option<u16>| if let Ok(Literal::Int(it)) = pool.literal(index?) { Some(it) } else { None };
        let flags = match (&*factory.class, &*factory.name) {
            (FACTORY, "metafactory") => 0,
            (FACTORY, "altMetafactory") => number(rest.next())?,
            _ => return None,
        };
        let mut list = |flag: i32| {
            let count = if flags & flag == 0 { 0 } else { number(rest.next())? };
            (0..count).map(|_| rest.next()).collect::<Option<Vec<_>>>()
        };
        let (markers, bridges) = (list(HAS_MARKERS)?, list(HAS_BRIDGES)?);
        let is_empty = |&marker: &u16| {
            pool.class_name(marker).is_ok_and(|it| matches!(&*it, "java/io/Serializable" | "scala/Serializable"))
        };
        (markers.iter().all(is_empty) && rest.next().is_none()).then_some(())?;
        let descriptors = [erased].into_iter().chain(bridges).map(|it| Some(pool.method_type(it).ok()?.into_owned()));
        let (kind, MemberRef { class, name: callee, descriptor }) = pool.method_handle(target).ok()?;
        let [class, callee, descriptor] = [class, callee, descriptor].map(|it| it.into_owned().into());
        Some(Self {
            interface,
            captured: site.parameters,
            name: name.into_owned(),
            descriptors: descriptors.collect::<Option<_>>()?,
            instantiated: MethodType::parse(&pool.method_type(instantiated).ok()?).ok()?,
            // JVM specification, 5.4.3.5.
            kind: match kind {
                5 => Some(InvokeKind::Virtual),
                6 => Some(InvokeKind::Static),
                7 => Some(InvokeKind::Special),
                8 => None,
                9 => Some(InvokeKind::Interface),
                _ => return None,
            },
            target: MemberRef { class, name: callee, descriptor },
        })
    }
}
