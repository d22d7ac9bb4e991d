//! Expressions that choose moments by their variables, such as `room == 3 and health < 2`.
//!
//! ```text
//! either     = both ("or" both)*
//! both       = term ("and" term)*
//! term       = "not" term | "(" either ")" | operand [comparison operand]
//! comparison = "==" | "!=" | "<" | "<=" | ">" | ">="
//! operand    = number | name | `any name` | "a label" | "[" address "]"
//! ```
//!
//! An address in brackets stands for the unsigned byte there, as in `[$7E0046] > 2`.
//!
//! A [`Filter`] is only syntax. Bound to one game's variables it becomes a [`Condition`].

mod atom;
mod condition;
mod parser;
#[cfg(test)]
mod tests;
mod tokens;

use std::{fmt, str::FromStr};

pub use atom::Atom;
pub use condition::Condition;
use moments_console::Platform;

use crate::variable::{UnknownVariable, Variable, VariableFault};

const MAX_CHARACTERS: usize = 4096;
const MAX_DEPTH: usize = 32;

/// Why an expression cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FilterError {
    /// It is longer than any that a person writes.
    #[error("a filter may have at most {MAX_CHARACTERS} characters")]
    TooLong,
    /// It is nested deeper than any that a person writes.
    #[error("a filter may be nested at most {MAX_DEPTH} deep")]
    TooDeep,
    /// It is not well formed.
    #[error("expected {expected} at character {column}, but found {found}")]
    Syntax {
        /// What could have stood there.
        expected: &'static str,
        /// What does.
        found: String,
        /// The place, counted from one.
        column: usize,
    },
    /// It names a variable that the game lacks.
    #[error(transparent)]
    Variable(#[from] UnknownVariable),
    /// It reads a byte that the console lacks.
    #[error(transparent)]
    Address(VariableFault),
    /// It compares two things that are not variables.
    #[error("a comparison needs a variable, whose name stands without quotes")]
    NoVariable,
    /// It names a label that the variable lacks, or misuses one.
    #[error("{0}")]
    Label(String),
}

/// A well-formed expression over variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    text: String,
    root: Logic<Comparison>,
}

impl Filter {
    /// Looks its names up among one game's variables, and its addresses in that game's console.
    pub fn bind(
        &self,
        platform: Platform,
        variables: &[Variable],
    ) -> Result<Condition, FilterError> {
        Condition::new(&self.root, platform, variables)
    }

    /// Binds it to each of several games. One that lacks its names or addresses gets `None`, and
    /// none of its moments match. It is an error if every game lacks them.
    pub fn bind_each<'a>(
        &self,
        games: impl IntoIterator<Item = (Platform, &'a [Variable])>,
    ) -> Result<Vec<Option<Condition>>, FilterError> {
        let bound: Vec<_> = (games.into_iter())
            .map(|(platform, variables)| (self.bind(platform, variables), variables.len()))
            .collect();
        // The game that came nearest has the most helpful complaint.
        let nearest = bound.iter().max_by_key(|(result, variables)| {
            let has_names = matches!(result, Err(FilterError::Label(_)));
            (result.is_ok(), has_names, *variables)
        });
        if let Some((Err(error), _)) = nearest {
            return Err(error.clone());
        }
        Ok(bound.into_iter().map(|(result, _)| result.ok()).collect())
    }
}

impl FromStr for Filter {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<Self, FilterError> {
        if text.chars().nth(MAX_CHARACTERS).is_some() {
            return Err(FilterError::TooLong);
        }
        Ok(Self {
            root: parser::parse(tokens::split(text)?)?,
            text: text.trim().into(),
        })
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Logic<T> {
    Test(T),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Clone, Debug, PartialEq)]
struct Comparison(Operand, Relation, Operand);

#[derive(Clone, Debug, PartialEq)]
enum Operand {
    Number(f64),
    /// A variable, or else a label of the other operand.
    Name(String),
    Label(String),
    /// The byte at an address.
    Byte(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Relation {
    fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }

    /// The same relation, with its operands swapped.
    fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::Unequal => self,
        }
    }
}
