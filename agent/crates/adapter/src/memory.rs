//! Reads and writes of the heap. A hook's handle is within any program's reach, so nothing here trusts a type.

use hotstub_classfile::write::Assembler;
use hotstub_classfile::{Condition, Element, Instruction, Kind, Operator, StackOp};
use hotstub_ir::{ClassId, Elem, FieldId, Node, Op, WriteBack};

use crate::class::{CLASS, OPERATIONS};
use crate::operators::{Local, arithmetic, convert, descriptor};
use crate::values::Values;
use crate::{Constant, Error, Result};

const UNSAFE: &str = "jdk/internal/misc/Unsafe";

/// An object that is known to have a field or an element, and where that is in it.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    holder: Local,
    offset: i64,
    /// For an element, the `int` number of them that come before it.
    index: Option<Node>,
    elem: Option<Elem>,
}

pub(crate) fn array_class(elem: Option<Elem>) -> String {
    elem.map_or_else(|| "[Ljava/lang/Object;".to_owned(), |elem| format!("[{}", elem.descriptor()))
}

/// The type as the names of `Unsafe`'s methods spell it.
fn type_name(elem: Option<Elem>) -> String {
    let name = elem.map_or("reference", Elem::name);
    name[..1].to_uppercase() + &name[1..]
}

fn load_element(code: &mut Assembler, elem: Option<Elem>) {
    code.emit(Instruction::ArrayLoad(match elem {
        None => Element::Reference,
        Some(Elem::Boolean | Elem::Byte) => Element::Byte,
        Some(Elem::Char) => Element::Char,
        Some(Elem::Short) => Element::Short,
        Some(Elem::Int) => Element::Int,
        Some(Elem::Long) => Element::Long,
        Some(Elem::Float) => Element::Float,
        Some(Elem::Double) => Element::Double,
    }));
}

impl Values<'_, '_> {
    fn bail_out_if_false(&mut self) -> Result<()> {
        self.bail_out_if(|values, bail_out| _ = values.code.if_zero(Condition::Eq, bail_out))
    }

    pub fn class(&mut self, class: ClassId) -> Result<Local> {
        let permanent = self.layout.is_permanent(class);
        self.push_constant(if permanent { Constant::Class(class) } else { Constant::WeakClass(class) });
        let local = self.keep(Kind::Reference);
        if !permanent {
            local.load(self.code);
            self.bail_out_if(|values, bail_out| _ = values.code.if_null(true, bail_out))?;
        }
        Ok(local)
    }

    pub fn test_class(&mut self, object: Node, class: ClassId, exactly: bool) -> Result<()> {
        self.class(class)?.load(self.code);
        self.push(object);
        if exactly {
            self.code.emit(Instruction::Stack(StackOp::Swap));
            self.code.invoke_static(OPERATIONS, "isExactly", "(Ljava/lang/Object;Ljava/lang/Class;)Z");
        } else {
            self.code.invoke_virtual(CLASS, "isInstance", "(Ljava/lang/Object;)Z");
        }
        Ok(())
    }

    /// The array in a local of its own type.
    pub fn array(&mut self, array: Node, elem: Option<Elem>) -> Result<Local> {
        let untyped = self.evaluate(array)?;
        untyped.load(self.code);
        self.code.instance_of(&array_class(elem));
        self.bail_out_if_false()?;
        untyped.load(self.code);
        self.code.check_cast(&array_class(elem));
        Ok(self.keep(Kind::Reference))
    }

    /// An object in a local that can be passed as an `int[]`.
    pub fn object_as_array(&mut self, object: Node) -> Result<Local> {
        let object = self.evaluate(object)?;
        object.load(self.code);
        self.bail_out_if(|values, bail_out| _ = values.code.if_null(true, bail_out))?;
        if self.layout.array_offset(Elem::Int).is_some() {
            return Ok(object);
        }
        object.load(self.code);
        self.code.invoke_static(OPERATIONS, "disguise", "(Ljava/lang/Object;)[I");
        let disguised = self.keep(Kind::Reference);
        disguised.load(self.code);
        self.bail_out_if(|values, bail_out| _ = values.code.if_null(true, bail_out))?;
        Ok(disguised)
    }

    pub fn read_length(&mut self, array: Node, elem: Option<Elem>) -> Result<()> {
        self.array(array, elem)?.load(self.code);
        self.code.emit(Instruction::ArrayLength);
        Ok(())
    }

    pub fn read_element(&mut self, array: Node, index: Node, elem: Option<Elem>) -> Result<()> {
        let array = self.array(array, elem)?;
        self.push(index);
        self.bail_out_if(|values, bail_out| _ = values.code.if_zero(Condition::Lt, bail_out))?;
        self.push(index);
        array.load(self.code);
        self.code.emit(Instruction::ArrayLength);
        self.bail_out_if(|values, bail_out| _ = values.code.if_compare(Condition::Ge, bail_out))?;
        array.load(self.code);
        self.push(index);
        load_element(self.code, elem);
        Ok(())
    }

    /// Of an [`Op::Field`], or of an [`Op::Element`] that has been evaluated.
    pub fn cell(&mut self, read: Node) -> Result<Cell> {
        match self.graph.op(read) {
            Op::Field(object, field) => self.field_cell(object, field),
            Op::Element(array, index, elem @ Some(of)) => {
                let offset = self.layout.element_offset(of).ok_or_else(|| Error::UnknownField("of elements".into()))?;
                Ok(Cell { holder: self.array(array, elem)?, offset, index: Some(index), elem })
            }
            op => Err(Error::Unsupported(format!("a write to {op:?}"))),
        }
    }

    fn field_cell(&mut self, object: Option<Node>, field: FieldId) -> Result<Cell> {
        let field = self.graph.field(field);
        let offset = self.layout.field_offset(field, object.is_none());
        let offset = offset.ok_or_else(|| Error::UnknownField(field.name.clone()))?;
        let (class, elem) = (self.class(field.holder)?, field.elem());
        let Some(object) = object else { return Ok(Cell { holder: class, offset, index: None, elem }) };
        let object = self.evaluate(object)?;
        let ask_class = |code: &mut Assembler, name, result| {
            class.load(code);
            object.load(code);
            code.invoke_virtual(CLASS, name, &format!("(Ljava/lang/Object;){result}"));
        };
        ask_class(self.code, "isInstance", "Z");
        self.bail_out_if_false()?;
        // Once C2 knows the class, it treats the access as that of the real field.
        ask_class(self.code, "cast", descriptor(Kind::Reference));
        Ok(Cell { holder: self.keep(Kind::Reference), offset, index: None, elem })
    }

    pub fn read_field(&mut self, object: Option<Node>, field: FieldId) -> Result<()> {
        let Cell { holder, offset, elem, .. } = self.field_cell(object, field)?;
        let result = elem.map_or_else(|| descriptor(Kind::Reference).to_owned(), |elem| elem.descriptor().to_string());
        self.code.get_static(OPERATIONS, "UNSAFE", &format!("L{UNSAFE};"));
        holder.load(self.code);
        self.code.long(offset);
        let name = format!("get{}{}", type_name(elem), if self.graph.is_volatile(field) { "Volatile" } else { "" });
        self.code.invoke_virtual(UNSAFE, &name, &format!("(Ljava/lang/Object;J){result}"));
        Ok(())
    }

    /// Both values have been evaluated.
    pub fn write_back(&mut self, write: &WriteBack, Cell { holder, offset, index, elem }: Cell) {
        let (name, value) = (format!("update{}", type_name(elem)), descriptor(self.kind(write.new)));
        holder.load(self.code);
        self.code.long(offset);
        if let Some((index, elem)) = index.zip(elem) {
            self.push(index);
            convert(self.code, Kind::Int, Kind::Long);
            arithmetic(self.code.long(elem.size().into()), Kind::Long, Operator::Mul);
            arithmetic(self.code, Kind::Long, Operator::Add);
        }
        self.push(write.old);
        self.push(write.new);
        self.code.invoke_static(OPERATIONS, &name, &format!("(Ljava/lang/Object;J{value}{value})V"));
    }
}
