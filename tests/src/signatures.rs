//! Writes intrinsics with random signatures, each in Java and in C. Both digest every bit of every argument, and change
//! some of the arrays.

use fastrand::Rng;

use crate::generator::types::Type;

pub const MOST_PARAMETERS: usize = 12;
/// Every method is called this often, which is enough for HotSpot to compile the call.
pub const CALLS: usize = 400;

const TYPES: [Type; 8] =
    [Type::Boolean, Type::Byte, Type::Char, Type::Short, Type::Int, Type::Long, Type::Float, Type::Double];

/// The class `Signatures` and the library `signatures`. The program prints a line for each method, and last how many
/// calls reached C.
pub struct Sources {
    pub java: String,
    pub c: String,
}

#[derive(Clone, Copy)]
enum Parameter {
    Scalar(Type),
    Array { element: Type, written: bool },
}

struct Method {
    name: String,
    result: Option<Type>,
    parameters: Vec<Parameter>,
    critical: bool,
}

pub fn generate(seed: u64, count: usize) -> Sources {
    let mut random = Rng::with_seed(seed);
    let methods: Vec<Method> = (0..count).map(|number| Method::draw(number, &mut random)).collect();
    let each = |write: fn(&Method) -> String| methods.iter().map(write).collect::<String>();
    Sources {
        java: format!(
            "public final class Signatures extends Arguments {{
                 {}
                 @hotstub.Intrinsic(library = \"signatures\") static int nativeCalls() {{ return 0; }}
                 public static void main(String[] args) {{ {} System.out.println(nativeCalls()); }}
             }}",
            each(Method::in_java),
            each(|method| format!("call_{}();", method.name)),
        ),
        c: format!(
            "#include \"hotstub.h\"
             static int32_t calls;
             int32_t nativeCalls(void) {{ return calls; }}
             static uint64_t float_bits(float v) {{ union {{ float v; int32_t bits; }} u = {{v}}; return u.bits; }}
             static uint64_t double_bits(double v) {{ union {{ double v; int64_t bits; }} u = {{v}}; return u.bits; }}
             {}",
            each(Method::in_c),
        ),
    }
}

fn c_type(ty: Type) -> String {
    match ty {
        Type::Boolean => "bool".into(),
        Type::Char => "uint16_t".into(),
        Type::Float | Type::Double => ty.to_string(),
        _ => format!("int{}_t", 8 * ty.bytes()),
    }
}

/// A value of type `ty` from the digest `h`, which converts to floating point exactly.
fn from_digest(ty: Type, cast: &str) -> String {
    match ty {
        Type::Boolean => "(h & 64) != 0".into(),
        Type::Float | Type::Double => format!("({cast}) (h >> 8 & 0xffffff)"),
        _ => format!("({cast}) h"),
    }
}

impl Method {
    fn draw(number: usize, random: &mut Rng) -> Self {
        // Some signatures lean to one kind, so that they run out of that kind of register.
        let array_percent = random.choice([0, 30, 30, 90]).unwrap_or_default();
        let types = if random.u8(..4) == 0 { &TYPES[5..] } else { &TYPES };
        let length = if number.is_multiple_of(3) { MOST_PARAMETERS } else { random.usize(..MOST_PARAMETERS) };
        let parameters = (0..length).map(|_| match (types[random.usize(..types.len())], random.u8(..100)) {
            (element, draw) if draw < array_percent => Parameter::Array { element, written: random.bool() },
            (ty, _) => Parameter::Scalar(ty),
        });
        Self {
            parameters: parameters.collect(),
            name: format!("f{number}"),
            result: TYPES.get(random.usize(..=TYPES.len())).copied(),
            critical: random.bool(),
        }
    }

    fn in_java(&self) -> String {
        let Self { name, critical, .. } = self;
        let (mut declared, mut body, mut made, mut passed) = (Vec::new(), String::new(), String::new(), Vec::new());
        for (position, parameter) in self.parameters.iter().enumerate() {
            let p = format!("p{position}");
            let (ty, maker) = match *parameter {
                Parameter::Scalar(ty) => {
                    body += &format!("h = 31 * h + bits({p});");
                    (ty.to_string(), format!("array({ty}[].class, 1)[0]"))
                }
                Parameter::Array { element, written } => {
                    let write = format!("{p}[i] = {};", from_digest(element, &element.to_string()));
                    let write = if written { write.as_str() } else { "" };
                    body += &format!(
                        "h += {p}.length; for (int i = 0; i < {p}.length; i++) {{ h = 31 * h + bits({p}[i]); {write} }}"
                    );
                    (format!("{element}[]"), format!("array({element}[].class, length())"))
                }
            };
            declared.push(format!("{ty} {p}"));
            made += &format!("{ty} {p} = {maker};");
            passed.push(p);
        }
        let call = format!("{name}({})", passed.join(", "));
        let (result, end, noted) = match self.result {
            Some(ty) => {
                (ty.to_string(), format!("return {};", from_digest(ty, &ty.to_string())), format!("note({call});"))
            }
            None => ("void".into(), String::new(), format!("{call};")),
        };
        let declared = declared.join(", ");
        format!(
            "@hotstub.Intrinsic(library = \"signatures\", critical = {critical})
             static {result} {name}({declared}) {{ long h = 1; {body} {end} }}
             static void call_{name}() {{
                 for (int call = 0; call < {CALLS}; call++) {{ {made} {noted} noteAll({passed}); }}
                 print(\"{result} {name}({declared}), critical {critical}\");
             }}\n",
            passed = passed.iter().map(|p| format!("(Object) {p}")).collect::<Vec<_>>().join(", "),
        )
    }

    fn in_c(&self) -> String {
        let bits = |ty: Type, value: &str| if ty.is_real() { format!("{ty}_bits({value})") } else { value.into() };
        let (mut declared, mut body) = (Vec::new(), String::new());
        for (position, parameter) in self.parameters.iter().enumerate() {
            let p = format!("p{position}");
            match *parameter {
                Parameter::Scalar(ty) => {
                    declared.push(format!("{} {p}", c_type(ty)));
                    body += &format!("h = 31 * h + {};", bits(ty, &p));
                }
                Parameter::Array { element, written } => {
                    declared.push(format!("{} *{p}, int32_t {p}_length", c_type(element)));
                    let write = format!("{p}[i] = {};", from_digest(element, &c_type(element)));
                    let (read, write) = (bits(element, &format!("{p}[i]")), if written { write.as_str() } else { "" });
                    body += &format!(
                        "h += {p}_length; for (int i = 0; i < {p}_length; i++) {{ h = 31 * h + {read}; {write} }}"
                    );
                }
            }
        }
        let end = self.result.map(|ty| format!("return {};", from_digest(ty, &c_type(ty)))).unwrap_or_default();
        let result = self.result.map_or("void".into(), c_type);
        format!(
            "{result} {}({}) {{ calls++; uint64_t h = 1; (void) h; {body} {end} }}\n",
            self.name,
            declared.join(", ")
        )
    }
}
