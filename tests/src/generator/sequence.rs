//! The things that hold elements: arrays, and the objects that hide one.

use super::draft::Draft;
use super::types::{Type, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    Write,
}

/// Its accessors are Java text in which `#` stands for the index and `@` for the stored value.
#[derive(Clone)]
pub struct Sequence {
    pub element: Type,
    /// Its name, if it is a bare array.
    pub array: Option<String>,
    pub length: String,
    getter: String,
    /// Present if it was made for `Use::Write`, or is an array.
    setter: Option<String>,
}

impl Sequence {
    fn of_array(name: String, element: Type) -> Self {
        Self {
            element,
            length: format!("{name}.length"),
            getter: format!("{name}[#]"),
            setter: Some(format!("{name}[#] = @;")),
            array: Some(name),
        }
    }

    fn behind_calls(element: Type, length: String, getter: String, setter: Option<String>) -> Self {
        Self { element, array: None, length, getter, setter }
    }

    pub fn get(&self, index: &str) -> Value {
        Value::new(self.getter.replace('#', index), self.element)
    }

    pub fn is_writable(&self) -> bool {
        self.setter.is_some()
    }

    pub fn set(&self, index: &str, value: &Value) -> String {
        let setter = self.setter.as_ref().expect("only writable sequences are stored to");
        setter.replace('#', index).replace('@', &value.to(self.element))
    }
}

impl Draft {
    pub fn element_type(&mut self) -> Type {
        use Type::*;
        self.weighted(&[(10, Byte), (5, Char), (3, Short), (7, Int), (3, Long), (3, Float), (2, Double), (1, Boolean)])
    }

    /// Mostly the first input's type, since only arrays of one type can be the same array.
    pub fn related_type(&mut self) -> Type {
        if self.percent(60) { self.inputs[0].1.ty } else { self.element_type() }
    }

    pub fn array(&mut self, element: Type, scale: u32) -> Sequence {
        Sequence::of_array(self.invariant(format!("{element}[]"), "a", &new_array(element, scale)), element)
    }

    /// A new sequence with `scale` elements for each index.
    pub fn sequence(&mut self, element: Type, scale: u32, usage: Use) -> Sequence {
        let integral = !element.is_real() && element != Type::Boolean;
        match self.random.u32(..100) {
            0..40 if element == Type::Char && scale == 1 && usage == Use::Read => self.text(),
            // Putting a NaN would show bits that are not specified.
            40..50 if integral || element.is_real() && usage == Use::Read => self.buffer(element, scale, usage),
            50..55 => self.column(element, scale),
            55..57 => self.record(element, scale),
            57..60 if integral && (usage == Use::Read || scale == 1) => self.through_unsafe(element, scale, usage),
            60 => self.static_array(element, scale),
            61..64 if integral && usage == Use::Read => self.at_address(element, scale),
            _ => self.array(element, scale),
        }
    }

    /// A parameter or a static final array. `fill` is the method of `harness.Trial` that gives it its contents.
    pub fn table(&mut self, element: Type, length: u32, fill: &str) -> Sequence {
        let name = if self.percent(40) {
            let name = self.name("TABLE");
            self.member(format!("private static final {element}[] {name} = new {element}[{length}];"));
            self.before_loop(format!("t.{fill}(t.watch({name}));"));
            name
        } else {
            self.invariant(format!("{element}[]"), "table", &format!("t.{fill}(t.table({element}[].class, {length}))"))
        };
        Sequence::of_array(name, element)
    }

    fn static_array(&mut self, element: Type, scale: u32) -> Sequence {
        self.feature("sequence: static field");
        let parameter = self.parameter(format!("{element}[]"), "a", &new_array(element, scale));
        let name = self.name("shared");
        self.member(format!("private static {element}[] {name};"));
        self.before_loop(format!("{name} = {parameter};"));
        Sequence::of_array(name, element)
    }

    fn text(&mut self) -> Sequence {
        let (feature, class, maker) = self.pick(&[
            ("sequence: String", "String", "t.string()"),
            ("sequence: StringBuilder", "StringBuilder", "t.builder()"),
            ("sequence: CharSequence", "CharSequence", "t.charSequence()"),
        ]);
        self.feature(feature);
        let name = self.invariant(class, "text", maker);
        Sequence::behind_calls(Type::Char, format!("{name}.length()"), format!("{name}.charAt(#)"), None)
    }

    fn buffer(&mut self, element: Type, scale: u32, usage: Use) -> Sequence {
        let (bytes, written) = (element.bytes(), usage == Use::Write);
        let maker = format!("t.buffer({element}[].class, {bytes}, {scale}, {written})");
        let name = self.invariant("java.nio.ByteBuffer", "buffer", &maker);
        let (length, suffix, place) = if element == Type::Byte {
            self.feature("sequence: ByteBuffer");
            (format!("{name}.limit()"), String::new(), "#".into())
        } else {
            self.feature("sequence: ByteBuffer, wide elements");
            (format!("{name}.limit() / {bytes}"), element.capitalized(), format!("{bytes} * (#)"))
        };
        let setter = written.then(|| format!("{name}.put{suffix}({place}, @);"));
        Sequence::behind_calls(element, length, format!("{name}.get{suffix}({place})"), setter)
    }

    fn record(&mut self, element: Type, scale: u32) -> Sequence {
        self.feature("sequence: record");
        let class = format!("{}Box", element.capitalized());
        self.member(format!("record {class}({element}[] values) {{}}"));
        let name = self.invariant(&class, "box", &format!("new {class}({})", new_array(element, scale)));
        Sequence::of_array(format!("{name}.values()"), element)
    }

    fn column(&mut self, element: Type, scale: u32) -> Sequence {
        let stem = element.capitalized();
        let (view, column) = (format!("{stem}View"), format!("{stem}Column"));
        self.member(format!(
            "interface {view} {{ int size(); {element} get(int at); void set(int at, {element} value); }}
             static class {column} implements {view} {{
                 private final {element}[] values;
                 {column}({element}[] values) {{ this.values = values; }}
                 public int size() {{ return values.length; }}
                 public {element} get(int at) {{ return values[at]; }}
                 public void set(int at, {element} value) {{ values[at] = value; }}
             }}"
        ));
        let array = new_array(element, scale);
        let maker = if self.percent(50) {
            self.feature("sequence: getter");
            format!("new {column}({array})")
        } else {
            self.feature("sequence: changing receiver");
            self.column_subclasses(element, &column);
            format!("any{column}(t, {array})")
        };
        let declared = self.pick(&[view, column]);
        let name = self.invariant(declared, "column", &maker);
        let setter = Some(format!("{name}.set(#, @);"));
        Sequence::behind_calls(element, format!("{name}.size()"), format!("{name}.get(#)"), setter)
    }

    fn column_subclasses(&mut self, element: Type, column: &str) {
        let plus_one =
            Value::new(format!("({} + 1)", Value::new("super.get(at)", element).number()), element.promoted());
        self.member(format!(
            "static {column} any{column}(Trial t, {element}[] values) {{
                 return switch (t.variant(7)) {{
                     case 0, 1 -> new {column}(values) {{ public {element} get(int at) {{ return {plus_one}; }} }};
                     case 2 -> new {column}(values) {{ public {element} get(int at) {{ return super.get(size() - 1 - at); }} }};
                     case 3 -> t.watch(new {column}(values) {{ int reads; public {element} get(int at) {{ reads++; return super.get(at); }} }});
                     default -> new {column}(values);
                 }};
             }}",
            plus_one = plus_one.to(element),
        ));
    }

    /// A copy of an array, off the heap.
    fn at_address(&mut self, element: Type, scale: u32) -> Sequence {
        self.feature("sequence: Unsafe at an address");
        self.checked = false;
        self.member("static final sun.misc.Unsafe UNSAFE = (sun.misc.Unsafe) Trial.unsafe();".into());
        let (array, bytes) = (self.invariant(format!("{element}[]"), "a", &new_array(element, scale)), element.bytes());
        let (address, base) =
            (self.name("address"), format!("ARRAY_{}_BASE_OFFSET", element.to_string().to_uppercase()));
        self.before_loop(format!(
            "long {address} = UNSAFE.allocateMemory({bytes}L * {array}.length + 1);
             t.afterwards.add(() -> UNSAFE.freeMemory({address}));
             UNSAFE.copyMemory({array}, sun.misc.Unsafe.{base}, null, {address}, {bytes}L * {array}.length);"
        ));
        let place = self.pick(&[format!("{address} + {bytes}L * (#)"), format!("null, {address} + {bytes} * (#)")]);
        Sequence::behind_calls(
            element,
            format!("{array}.length"),
            format!("UNSAFE.get{}({place})", element.capitalized()),
            None,
        )
    }

    fn through_unsafe(&mut self, element: Type, scale: u32, usage: Use) -> Sequence {
        self.feature("sequence: Unsafe");
        self.checked = false;
        self.member("static final sun.misc.Unsafe UNSAFE = (sun.misc.Unsafe) Trial.unsafe();".into());
        let name = self.invariant(format!("{element}[]"), "a", &new_array(element, scale));
        let base = format!("sun.misc.Unsafe.ARRAY_{}_BASE_OFFSET", element.to_string().to_uppercase());
        let (suffix, place) = (element.capitalized(), format!("{name}, {base} + {}L * (#)", element.bytes()));
        let setter = (usage == Use::Write).then(|| format!("UNSAFE.put{suffix}({place}, @);"));
        Sequence::behind_calls(element, format!("{name}.length"), format!("UNSAFE.get{suffix}({place})"), setter)
    }
}

fn new_array(element: Type, scale: u32) -> String {
    format!("t.array({element}[].class, {scale})")
}
