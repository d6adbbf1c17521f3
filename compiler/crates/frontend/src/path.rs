//! The branch outcomes that lead to a point of the loop's body.

use hotstub_ir::{Graph, Node};

type Decision = (Node, bool);

/// Routes through one decision tree: after equal decisions, two routes decide on the same condition.
#[derive(Clone, Debug)]
pub struct Path {
    routes: Vec<Vec<Decision>>,
}

impl Path {
    pub const MAX_ROUTES: usize = 64;

    pub fn always() -> Path {
        Path { routes: vec![Vec::new()] }
    }

    pub fn route_count(&self) -> usize {
        self.routes.len()
    }

    pub fn decision_count(&self) -> usize {
        self.routes.iter().map(Vec::len).sum()
    }

    /// `None` if earlier decisions rule this outcome out.
    pub fn after(&self, condition: Node, outcome: bool) -> Option<Path> {
        let mut routes = self.routes.clone();
        routes.retain(|route| !route.contains(&(condition, !outcome)));
        for route in routes.iter_mut().filter(|route| !route.contains(&(condition, outcome))) {
            route.push((condition, outcome));
        }
        (!routes.is_empty()).then_some(Path { routes })
    }

    /// Two routes that differ only in their last outcome become one.
    pub fn union<'a>(paths: impl Iterator<Item = &'a Path>) -> Path {
        let mut routes: Vec<Vec<Decision>> = Vec::new();
        for mut route in paths.flat_map(|path| path.routes.iter().cloned()) {
            while let Some((&(condition, outcome), before)) = route.split_last() {
                let sibling = [before, &[(condition, !outcome)]].concat();
                let Some(position) = routes.iter().position(|other| *other == sibling) else { break };
                routes.remove(position);
                route.pop();
            }
            routes.push(route);
        }
        Path { routes }
    }

    /// Whether an iteration comes this way.
    pub fn predicate(&self, graph: &mut Graph) -> Node {
        let (yes, no) = (graph.boolean(true), graph.boolean(false));
        let leaves: Vec<_> = self.routes.iter().map(|route| (&route[..], yes)).collect();
        decide(graph, &leaves, Some(no)).unwrap_or(no)
    }

    /// The phi of a merge, as nested selects. What it gives on any other path does not matter.
    pub fn choose(graph: &mut Graph, values: &[(&Path, Node)]) -> Option<Node> {
        let leaves = values.iter().flat_map(|(path, value)| path.routes.iter().map(|route| (&route[..], *value)));
        decide(graph, &leaves.collect::<Vec<_>>(), None)
    }
}

fn decide(graph: &mut Graph, leaves: &[(&[Decision], Node)], elsewhere: Option<Node>) -> Option<Node> {
    let Some(&(first_route, first_value)) = leaves.first() else { return elsewhere };
    let Some(&(condition, _)) = first_route.first() else { return Some(first_value) };
    let [if_true, if_false] = [true, false].map(|outcome| {
        let on_side = leaves.iter().filter(|(route, _)| route.first() == Some(&(condition, outcome)));
        decide(graph, &on_side.map(|&(route, value)| (&route[1..], value)).collect::<Vec<_>>(), elsewhere)
    });
    match (if_true, if_false) {
        (Some(x), Some(y)) => Some(graph.select(condition, x, y)),
        _ => if_true.or(if_false),
    }
}
