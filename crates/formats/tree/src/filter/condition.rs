use moments_console::Platform;

use super::{Comparison, FilterError, Logic, Operand, Relation};
use crate::notation::ram_offset;
use crate::variable::{UnknownVariable, Variable, VariableFault};

/// An error lists at most this many of a variable's labels.
const LABELS_SHOWN: usize = 40;

/// A filter whose names and addresses have been found in one game.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    variables: Vec<Variable>,
    root: Logic<Test>,
}

#[derive(Clone, Debug, PartialEq)]
struct Test(Term, Relation, Term);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Term {
    Number(f64),
    /// A variable's value, after scale and offset.
    Column(usize),
    /// One byte of a variable's raw value, counted from the lowest.
    Byte {
        column: usize,
        place: u32,
    },
}

impl Condition {
    pub(super) fn new(
        root: &Logic<Comparison>,
        platform: Platform,
        variables: &[Variable],
    ) -> Result<Self, FilterError> {
        let mut binder = Binder {
            platform,
            named: variables,
            columns: variables.into(),
        };
        Ok(Self {
            root: binder.logic(root)?,
            variables: binder.columns,
        })
    }

    /// Holds where a variable has this value before scale and offset.
    pub fn raw_equals(variable: &Variable, raw: i64) -> Self {
        let unscaled = Variable {
            scale: 1.0,
            offset: 0.0,
            ..variable.clone()
        };
        let test = Test(Term::Column(0), Relation::Equal, Term::Number(raw as f64));
        Self {
            variables: vec![unscaled],
            root: Logic::Test(test),
        }
    }

    /// The variables that it was bound to, then one for each byte that it reads outside them.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The indexes among [`Self::variables`] of those that it tests.
    pub fn columns_read(&self) -> Vec<usize> {
        let (mut columns, mut open) = (Vec::new(), vec![&self.root]);
        while let Some(logic) = open.pop() {
            match logic {
                Logic::Test(Test(left, _, right)) => {
                    columns.extend([left, right].into_iter().filter_map(|term| match term {
                        Term::Column(column) | Term::Byte { column, .. } => Some(*column),
                        Term::Number(_) => None,
                    }));
                }
                Logic::Not(inside) => open.push(inside),
                Logic::All(parts) | Logic::Any(parts) => open.extend(parts),
            }
        }
        columns
    }

    /// Whether it holds at a moment. `raw` gives the raw value there of a variable, by its index
    /// among [`Self::variables`].
    pub fn matches(&self, raw: impl Fn(usize) -> i64) -> bool {
        holds(&self.root, &|term| match term {
            Term::Number(number) => number,
            Term::Column(column) => self.variables[column].value(raw(column)),
            Term::Byte { column, place } => f64::from((raw(column) >> (8 * place)) as u8),
        })
    }

    /// Whether it holds in this work RAM. A variable past its end counts as a raw zero.
    pub fn matches_ram(&self, ram: &[u8]) -> bool {
        self.matches(|column| self.variables[column].read(ram).unwrap_or(0))
    }
}

fn holds(logic: &Logic<Test>, value: &dyn Fn(Term) -> f64) -> bool {
    match logic {
        Logic::Test(Test(left, relation, right)) => relation.holds(value(*left), value(*right)),
        Logic::Not(inside) => !holds(inside, value),
        Logic::All(parts) => parts.iter().all(|part| holds(part, value)),
        Logic::Any(parts) => parts.iter().any(|part| holds(part, value)),
    }
}

struct Binder<'a> {
    platform: Platform,
    /// The game's variables.
    named: &'a [Variable],
    /// Those, and the bytes found outside them so far.
    columns: Vec<Variable>,
}

impl Binder<'_> {
    fn logic(&mut self, logic: &Logic<Comparison>) -> Result<Logic<Test>, FilterError> {
        Ok(match logic {
            Logic::Test(comparison) => self.comparison(comparison)?,
            Logic::Not(inside) => Logic::Not(self.logic(inside)?.into()),
            Logic::All(parts) => Logic::All(self.each(parts)?),
            Logic::Any(parts) => Logic::Any(self.each(parts)?),
        })
    }

    fn each(&mut self, parts: &[Logic<Comparison>]) -> Result<Vec<Logic<Test>>, FilterError> {
        parts.iter().map(|part| self.logic(part)).collect()
    }

    fn comparison(
        &mut self,
        Comparison(left, relation, right): &Comparison,
    ) -> Result<Logic<Test>, FilterError> {
        let (subject, relation, other) = match (self.reading(left)?, self.reading(right)?) {
            (Some(left), Some(right)) => return Ok(Logic::Test(Test(left, *relation, right))),
            (Some(subject), None) => (subject, *relation, right),
            (None, Some(subject)) => (subject, relation.mirrored(), left),
            (None, None) => return Err(self.unknown([left, right])),
        };
        let test = |number| Logic::Test(Test(subject, relation, Term::Number(number)));
        let (variable, label) = match (subject, other) {
            (_, Operand::Number(number)) => return Ok(test(*number)),
            (Term::Column(column), Operand::Label(label)) => (&self.named[column], label),
            (Term::Column(column), Operand::Name(label))
                if !self.named[column].labels.is_empty() =>
            {
                (&self.named[column], label)
            }
            (_, Operand::Label(label)) => {
                return Err(FilterError::Label(format!(
                    "a byte has no labels, so compare it with a number, not {label:?}"
                )));
            }
            _ => return Err(self.unknown([other])),
        };
        let values = labelled(variable, label)?.into_iter();
        let tests: Vec<_> = values.map(|value| test(value as f64)).collect();
        match relation {
            Relation::Equal => Ok(Logic::Any(tests)),
            Relation::Unequal => Ok(Logic::All(tests)),
            _ if tests.len() == 1 => Ok(Logic::All(tests)),
            _ => Err(FilterError::Label(format!(
                "{label:?} names several values of {}, so only == and != apply",
                variable.name
            ))),
        }
    }

    /// What an operand reads from a moment, if it is a variable or a byte.
    fn reading(&mut self, operand: &Operand) -> Result<Option<Term>, FilterError> {
        Ok(match operand {
            Operand::Name(name) => {
                let column = self.named.iter().position(|known| known.name == *name);
                column.map(Term::Column)
            }
            Operand::Byte(address) => Some(self.byte(*address)?),
            Operand::Number(_) | Operand::Label(_) => None,
        })
    }

    /// A byte is taken from a variable that holds it, so that a site can answer without RAM.
    fn byte(&mut self, address: u32) -> Result<Term, FilterError> {
        let platform = self.platform;
        let outside = FilterError::Address(VariableFault::Address { address, platform });
        let offset = ram_offset(platform, address).ok_or(outside)?;
        let within = self.columns.iter().enumerate().find_map(|(column, of)| {
            let place = offset.checked_sub(of.address)?;
            (place < u32::from(of.width / 8)).then_some(Term::Byte { column, place })
        });
        Ok(within.unwrap_or_else(|| {
            let column = self.columns.len();
            let name = format!("[${address:04X}]");
            self.columns.push(Variable::new(name, offset));
            Term::Byte { column, place: 0 }
        }))
    }

    /// The error for operands of which one had to be a variable.
    fn unknown<const N: usize>(&self, operands: [&Operand; N]) -> FilterError {
        let unknown = operands.into_iter().find_map(|operand| match operand {
            Operand::Name(name) => Some(UnknownVariable::new(name, self.named).into()),
            _ => None,
        });
        unknown.unwrap_or(FilterError::NoVariable)
    }
}

/// The values with this label, whatever its case and the shape of its apostrophes.
fn labelled(variable: &Variable, label: &str) -> Result<Vec<i64>, FilterError> {
    let plain = |text: &str| text.to_lowercase().replace('’', "'");
    let wanted = plain(label);
    let values: Vec<i64> = (variable.labels.iter())
        .filter(|(_, known)| plain(known) == wanted)
        .map(|(value, _)| *value)
        .collect();
    if !values.is_empty() {
        return Ok(values);
    }
    let mut known: Vec<String> = (variable.labels.values())
        .take(LABELS_SHOWN)
        .map(|known| format!("{known:?}"))
        .collect();
    known.dedup();
    if variable.labels.len() > LABELS_SHOWN {
        known.push("…".into());
    }
    let name = &variable.name;
    Err(FilterError::Label(if known.is_empty() {
        format!("{name} has no labels, so compare it with a number, not {label:?}")
    } else {
        format!("{name} has no label {label:?}, only {}", known.join(", "))
    }))
}
