//! The textual form of a nest's plan: its entry, and the steps of each stage. The nest's own form defines the values.

use std::fmt::{self, Display, Formatter};

use hotstub_ir::{Graph, Node};

use super::plan::{Across, Code, Entries, NestPlan, Place, Stage, Step, Write};

struct Printer<'a, 'f> {
    graph: &'a Graph,
    out: &'a mut Formatter<'f>,
}

impl Printer<'_, '_> {
    fn names(&self, nodes: &[Node]) -> String {
        Vec::from_iter(nodes.iter().map(|&node| self.graph.name(node))).join(", ")
    }

    fn place(&self, place: Place) -> String {
        let index =
            format!("{} + {} + {}", self.names(&[place.fixed]), self.names(&[place.moving]), place.displacement);
        match place.lanes {
            Across::Same => format!("{}[{index}]", self.names(&[place.array])),
            Across::Neighbours => format!("{}[{index} + lane]", self.names(&[place.array])),
            Across::Rows(table) => format!("table{table}[lane][{index}]"),
        }
    }

    fn steps(&mut self, steps: &[Step], indent: usize) -> fmt::Result {
        for step in steps {
            let text = match step {
                Step::Check(condition) => format!("give up if {}", self.names(&[*condition])),
                Step::CheckIf(first, any) => {
                    format!("give up if {} and any of {}", self.names(&[*first]), self.names(any))
                }
                Step::Compute(node) => format!("compute {}", self.names(&[*node])),
                Step::Spread(node) => format!("spread {}", self.names(&[*node])),
                Step::Point(place) => format!("point at {}", self.place(*place)),
                Step::Spend(work) => format!("spend {}", self.names(&[*work])),
                Step::Leave(condition, values) => {
                    format!("leave if {} ({})", self.names(&[*condition]), self.names(values))
                }
                Step::Loop(it) => format!(
                    "for {} below ({})",
                    self.names(&[it.passes.counter]),
                    self.names(it.passes.limit.as_slice())
                ),
            };
            writeln!(self.out, "{:indent$}{text}", "")?;
            if let Step::Loop(repeat) = step {
                self.steps(&repeat.steps, indent + 2)?;
            }
        }
        Ok(())
    }

    fn writes(&mut self, verb: &str, writes: &[Write]) -> fmt::Result {
        writes.iter().try_for_each(|write| {
            let (place, value, when) = (self.place(write.place), self.names(&[write.value]), self.names(&[write.when]));
            writeln!(self.out, "    {verb} {place} = {value} if {when}")
        })
    }

    fn phase(&mut self, name: &str, code: &Code, stage: &Stage) -> fmt::Result {
        writeln!(self.out, "  {name}")?;
        let mut places = Vec::from_iter(&code.places);
        places.sort_by_key(|&(node, _)| node);
        for (&node, &place) in places {
            writeln!(self.out, "    {} is {}", self.names(&[node]), self.place(place))?;
        }
        self.steps(&code.steps, 4)?;
        for &table in &code.exports {
            let entry = match stage.tables[table] {
                Entries::Values(node) => self.names(&[node]),
                Entries::Addresses(array, _, index) => format!("&{}[{}]", self.names(&[array]), self.names(&[index])),
            };
            writeln!(self.out, "    table{table}[lane] = {entry}")?;
        }
        code.sweeps.iter().try_for_each(|sweep| self.writes("sweep", &sweep.writes))?;
        self.writes("store", &code.writes)
    }
}

impl Display for NestPlan {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.entry)?;
        let mut printer = Printer { graph: &self.entry.graph, out };
        for stage in &self.stages {
            writeln!(printer.out, "stage of {}, {}", stage.iterations, format!("{:?}", stage.ending).to_lowercase())?;
            let head = stage.head.as_ref().map(|head| &head.code);
            let phases = [
                ("prologue", Some(&stage.prologue)),
                ("head", head),
                ("lanes", stage.lanes.as_ref()),
                ("tail", stage.tail.as_ref()),
            ];
            phases
                .into_iter()
                .try_for_each(|(name, code)| code.map_or(Ok(()), |code| printer.phase(name, code, stage)))?;
        }
        Ok(())
    }
}
