//! Calls that the compiler moved out of a loop.

use hotstub_classfile::{Condition, Instruction, Kind, Unordered};
use hotstub_ir::{MethodId, Node};

use crate::operators::{self, convert};
use crate::values::Values;
use crate::{Constant, Error, Result};

impl Values<'_, '_> {
    /// The handle gives a `long` or a `double`, and `Long.MIN_VALUE` or NaN if the method throws. A method that
    /// really returns one of those merely stays in the loop.
    pub fn call_hoisted(&mut self, node: Node, method: MethodId) -> Result<()> {
        if !self.layout.is_permanent(self.graph.method(method).holder) {
            return Err(Error::Unsupported("a call into a class that may be unloaded".into()));
        }
        let wide = if self.graph.ty(node).is_float() { Kind::Double } else { Kind::Long };
        self.push_constant(Constant::Method(method));
        let mut parameters = String::new();
        for argument in self.graph.op(node).operands() {
            self.push(argument);
            parameters.push_str(operators::descriptor(self.kind(argument)));
        }
        self.code.invoke_exact(&format!("({parameters}){}", operators::descriptor(wide)));
        let result = self.keep(wide);
        result.load(self.code);
        let failure = if wide == Kind::Long {
            self.code.long(i64::MIN);
            Condition::Eq
        } else {
            result.load(self.code);
            Condition::Ne
        };
        self.code.emit(Instruction::Compare { kind: wide, unordered: Unordered::Less });
        self.bail_out_if(|values, bail_out| _ = values.code.if_zero(failure, bail_out))?;
        result.load(self.code);
        let kind = self.kind(node);
        convert(self.code, wide, kind);
        Ok(())
    }
}
