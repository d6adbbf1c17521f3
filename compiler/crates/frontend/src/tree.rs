//! The statements and inner loops that a pass has found so far.

use hotstub_ir::{Address, ElementAccess, Exit, InnerLoop, Node, Statement, Statements};

use crate::state::State;

#[derive(Clone, Default)]
pub struct Tree {
    /// Of the innermost loop that is being translated. A store's value and condition are known only at its back edge.
    pub statements: Statements,
    /// Of the loops around that one, outermost first.
    pub around: Vec<Statements>,
    pub loops: Vec<InnerLoop>,
    pub variable_count: u16,
}

fn position_of_store(statements: &Statements, address: Address) -> Option<usize> {
    statements.iter().position(|it| it.access().is_some_and(|it| it.address == address && it.stored.is_some()))
}

impl Tree {
    pub fn add_exit(&mut self, exit: Exit) {
        if self.statements.exits().all(|known| known.condition != exit.condition) {
            self.statements.push(Statement::Exit(exit));
        }
    }

    /// What the iteration stored there is forwarded, so memory is read only as it was before that store. Any other
    /// store in between is checked not to overlap it. Says whether there was such a store.
    pub fn add_load(&mut self, load: ElementAccess, always: Node) -> bool {
        // A condition may need an inner loop that comes after the store.
        let has_loops = !self.around.is_empty() || !self.loops.is_empty();
        let moved = Statement::Access(ElementAccess { when: if has_loops { always } else { load.when }, ..load });
        for statements in self.around.iter_mut().chain([&mut self.statements]) {
            if let Some(position) = position_of_store(statements, load.address) {
                statements.insert(position, moved);
                return true;
            }
        }
        let may_store =
            |it: &Statement| matches!(it, Statement::Loop(_)) || it.access().is_some_and(|it| it.stored.is_some());
        if !self.statements.iter().rev().take_while(|it| !may_store(it)).any(|it| it.access() == Some(&load)) {
            self.statements.push(Statement::Access(load));
        }
        false
    }

    pub fn add_store(&mut self, store: ElementAccess) {
        if self.around.iter().chain([&self.statements]).all(|it| position_of_store(it, store.address).is_none()) {
            self.statements.push(Statement::Access(store));
        }
    }

    pub fn open_loop(&mut self) {
        self.around.push(std::mem::take(&mut self.statements));
    }

    /// Ends the innermost loop, and gives its statements. Each store gets the value that it has at the back edge, and
    /// those that `latch` lacks are dropped.
    pub fn close_loop(&mut self, latch: &State) -> Statements {
        let mut statements = std::mem::replace(&mut self.statements, self.around.pop().unwrap_or_default());
        statements.retain_mut(|statement| {
            let Statement::Access(access @ ElementAccess { stored: Some(_), .. }) = statement else { return true };
            let store = latch.stores.iter().find(|store| store.address == access.address);
            store.inspect(|store| (access.stored, access.when) = (Some(store.value), store.when)).is_some()
        });
        statements
    }
}
