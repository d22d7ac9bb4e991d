//! A filter's comparisons by themselves, for telling how alike two filters are.

use super::{Comparison, Filter, Logic, Operand};

/// One comparison, with what is tested on the left.
#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    /// A name, or an address in brackets.
    pub subject: String,
    /// Whether it holds when the subject is less than the other side, equal to it, and greater.
    pub holds_when: [bool; 3],
    /// The other side, if that is a number.
    pub number: Option<f64>,
    /// Otherwise its text.
    pub other: String,
}

impl Filter {
    /// Its comparisons, with any `not` applied to them.
    pub fn atoms(&self) -> Vec<Atom> {
        atoms(&self.root, false)
    }
}

fn atoms(logic: &Logic<Comparison>, is_negated: bool) -> Vec<Atom> {
    let (subject, relation, other) = match logic {
        Logic::Not(inside) => return atoms(inside, !is_negated),
        Logic::All(parts) | Logic::Any(parts) => {
            return parts
                .iter()
                .flat_map(|part| atoms(part, is_negated))
                .collect();
        }
        Logic::Test(Comparison(
            left @ (Operand::Number(_) | Operand::Label(_)),
            relation,
            right,
        )) => (right, relation.mirrored(), left),
        Logic::Test(Comparison(left, relation, right)) => (left, *relation, right),
    };
    let number = match other {
        Operand::Number(number) => Some(*number),
        _ => None,
    };
    let holds_when = [-1.0, 0.0, 1.0].map(|value| relation.holds(value, 0.0) != is_negated);
    vec![Atom {
        subject: text(subject),
        holds_when,
        number,
        other: text(other).to_lowercase(),
    }]
}

fn text(operand: &Operand) -> String {
    match operand {
        Operand::Number(_) => String::new(),
        Operand::Name(text) | Operand::Label(text) => text.clone(),
        Operand::Byte(address) => format!("[{address}]"),
    }
}
