//! Shows that linear constraints have no solution in integers, by Fourier-Motzkin elimination. A product of factors is
//! one unknown. What does not fit is left out, which can only make a system seem to have a solution.

use hotstub_ir::Node;

use crate::polynomial::Polynomial;

/// The constant, and a coefficient for each unknown.
const WIDTH: usize = 24;
type Row = [i64; WIDTH];

const MAX_ROWS: usize = 96;
/// The sum of two products of such numbers fits a `long`.
const LARGEST: u64 = 1 << 31;

/// The product that each column stands for.
#[derive(Clone, Default)]
pub struct Columns(Vec<Vec<Node>>);

#[derive(Clone, Default)]
pub struct System {
    /// Each is 0.
    equations: Vec<Row>,
    /// Each is at least 0.
    rows: Vec<Row>,
    is_empty: bool,
}

pub fn gcd(x: i64, y: i64) -> i64 {
    if y == 0 { x.abs() } else { gcd(y, x % y) }
}

impl Columns {
    fn row(&mut self, value: &Polynomial) -> Option<Row> {
        let mut row = [0; WIDTH];
        for (factors, coefficient) in value.each_term() {
            let known = self.0.iter().position(|it| it == factors);
            let column = if factors.is_empty() { 0 } else { 1 + known.unwrap_or(self.0.len()) };
            *row.get_mut(column)? = coefficient;
            self.0.extend((column > self.0.len()).then(|| factors.to_vec()));
        }
        Some(row)
    }

    fn sum(&self, row: Row) -> Polynomial {
        Polynomial::wide([Vec::new()].into_iter().chain(self.0.iter().cloned()).zip(row))
    }

    /// The value of each, roughly. One that is not known is not a number.
    pub fn values(&self, value_of: impl Fn(Node) -> Option<f64>) -> Vec<f64> {
        let products = self.0.iter().map(|it| it.iter().map(|&factor| value_of(factor).unwrap_or(f64::NAN)).product());
        [1.0].into_iter().chain(products).collect()
    }

    /// The columns with a factor that `selects`.
    pub fn with(&self, selects: impl Fn(Node) -> bool) -> Vec<usize> {
        (1..=self.0.len()).filter(|column| self.0[column - 1].iter().any(|&it| selects(it))).collect()
    }
}

impl System {
    pub fn at_least_zero(&mut self, columns: &mut Columns, value: &Polynomial) {
        columns.row(value).into_iter().for_each(|row| self.add(row, false));
    }

    pub fn zero(&mut self, columns: &mut Columns, value: &Polynomial) {
        columns.row(value).into_iter().for_each(|row| self.add(row, true));
    }

    /// Dividing by the common factor rounds the constant, which is all that it knows of integers.
    fn add(&mut self, mut row: Row, is_equation: bool) {
        if row.iter().any(|it| it.unsigned_abs() >= LARGEST) {
            return;
        }
        let divisor = row[1..].iter().filter(|&&it| it != 0).fold(0, |divisor, &it| gcd(it, divisor));
        if divisor == 0 || is_equation && row[0] % divisor != 0 {
            self.is_empty |= row[0] < 0 || is_equation && row[0] != 0;
            return;
        } else if divisor > 1 {
            row = row.map(|it| it.div_euclid(divisor));
        }
        if is_equation {
            self.equations.push(row);
        } else if let Some(known) = self.rows.iter_mut().find(|known| known[1..] == row[1..]) {
            known[0] = known[0].min(row[0]);
        } else if self.rows.len() < MAX_ROWS {
            self.rows.push(row);
        }
    }

    /// Leaves what the constraints say of the other unknowns.
    pub fn eliminate(&mut self, mut columns: Vec<usize>) {
        while !self.is_empty && !columns.is_empty() {
            let pairs = |column: usize| {
                let count = |sign| self.rows.iter().filter(|row| row[column].signum() == sign).count();
                let least = self.equations.iter().map(|row| row[column].unsigned_abs()).filter(|&it| it != 0).min();
                least.map_or_else(|| (u64::MAX, count(1) * count(-1)), |least| (least, 0))
            };
            let cheapest = (0..columns.len()).min_by_key(|&position| pairs(columns[position])).unwrap_or(0);
            self.eliminate_one(columns.swap_remove(cheapest));
        }
    }

    fn eliminate_one(&mut self, column: usize) {
        // It scales `row` by a positive number.
        let cancel = |row: &Row, by: &Row| -> Row {
            let (scale, times) = (by[column].abs(), -row[column] * by[column].signum());
            std::array::from_fn(|it| row[it] * scale + by[it] * times)
        };
        let equations = Vec::from_iter(self.equations.extract_if(.., |row| row[column] != 0));
        let rows = Vec::from_iter(self.rows.extract_if(.., |row| row[column] != 0));
        if let Some(pivot) = equations.iter().min_by_key(|row| row[column].abs()) {
            equations.iter().for_each(|row| self.add(cancel(row, pivot), true));
            return rows.iter().for_each(|row| self.add(cancel(row, pivot), false));
        }
        for above in rows.iter().filter(|row| row[column] > 0) {
            rows.iter().filter(|row| row[column] < 0).for_each(|below| self.add(cancel(above, below), false));
        }
    }

    pub fn may_have_solution(&self) -> bool {
        let mut rest = self.clone();
        let is_used = |&column: &usize| self.rows.iter().chain(&self.equations).any(|row| row[column] != 0);
        rest.eliminate((1..WIDTH).filter(is_used).collect());
        !rest.is_empty
    }

    /// Whether that is known without any elimination.
    pub fn is_refuted(&self) -> bool {
        self.is_empty
    }

    fn inequalities(&self) -> impl Iterator<Item = Row> {
        self.equations.iter().flat_map(|row| [*row, row.map(|it| -it)]).chain(self.rows.iter().copied())
    }

    pub fn holds_for(&self, values: &[f64]) -> bool {
        self.inequalities().all(|row| holds(&row, values))
    }

    /// The simplest sum that is at least 0 in any solution, and is not for any of these values of the columns.
    pub fn failing_in_all(&self, columns: &Columns, samples: &[Vec<f64>]) -> Option<Polynomial> {
        let failing = self.inequalities().filter(|row| !samples.is_empty() && !samples.iter().any(|it| holds(row, it)));
        let simplest = failing.min_by_key(|row| row[1..].iter().filter(|&&it| it != 0).count())?;
        Some(columns.sum(simplest))
    }

    /// A sum of several unknowns that is at least 0 in any solution, and of which the other system says nothing.
    pub fn beyond(&self, other: &System, columns: &Columns) -> Option<Polynomial> {
        let is_new = |row: &Row| other.inequalities().all(|it| it[1..] != row[1..]);
        self.inequalities()
            .find(|row| row[1..].iter().filter(|&&it| it != 0).count() > 1 && is_new(row))
            .map(|it| columns.sum(it))
    }
}

fn holds(row: &Row, values: &[f64]) -> bool {
    row.iter().zip(values).filter(|it| *it.0 != 0).map(|(&coefficient, value)| coefficient as f64 * value).sum::<f64>()
        >= 0.0
}

#[cfg(test)]
mod tests {
    use hotstub_ir::{Graph, Ty};

    use super::*;

    /// Every system of three small constraints on two unknowns in a box, against a search of that box.
    #[test]
    fn no_system_with_a_solution_is_called_empty() {
        let mut graph = Graph::default();
        let [x, y] = [(); 2].map(|()| graph.new_variable(Ty::I32));
        let sum = |[a, b, c]: [i64; 3]| Polynomial::wide([(vec![x], a), (vec![y], b), (Vec::new(), c)]);
        let forms = Vec::from_iter((0..75).map(|it| [it % 5 - 2, it / 5 % 5 - 2, it / 25 * 2 - 3]));
        let mut refuted = 0;
        for (position, &equation) in forms.iter().enumerate() {
            for &bound in &forms {
                let (mut system, columns) = (System::default(), &mut Columns::default());
                let bounds = [bound, forms[position * 7 % 75], [1, 0, 3], [-1, 0, 3], [0, 1, 3], [0, -1, 3]];
                system.zero(columns, &sum(equation));
                bounds.iter().for_each(|&it| system.at_least_zero(columns, &sum(it)));
                let solves = |point: i64| {
                    let value = |[a, b, c]: [i64; 3]| a * (point % 7 - 3) + b * (point / 7 - 3) + c;
                    value(equation) == 0 && bounds.iter().all(|&it| value(it) >= 0)
                };
                assert!(system.may_have_solution() || !(0..49).any(solves), "{equation:?} {bounds:?}");
                refuted += usize::from(!system.may_have_solution());
            }
        }
        assert!(refuted > 75 * 75 / 2, "{refuted}");
    }
}
