//! The RAM search, the memory viewer and the naming of variables. The page sends what was typed,
//! and gets back what to show: the replay worker does all reading and writing of numbers.

use serde::{Deserialize, Serialize};

use super::Rows;

/// The ways to read a number from RAM: its width in bits, whether it is signed, and both in words.
pub const ENCODINGS: [(u8, bool, &str); 6] = [
    (8, false, "8 bits"),
    (8, true, "8 bits, signed"),
    (16, false, "16 bits"),
    (16, true, "16 bits, signed"),
    (32, false, "32 bits"),
    (32, true, "32 bits, signed"),
];

/// Bytes in a row of the memory viewer.
pub const ROW_BYTES: usize = 8;
/// Its rows.
pub const ROWS: usize = 8;

/// What is asked. Each is answered with a [`Report`].
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Nothing changes.
    Look,
    /// Remembers the present RAM, with what is known of the number sought.
    State(Claim),
    /// Keeps only this many facts.
    Keep(u32),
    /// Reads numbers in this one of [`ENCODINGS`].
    Encode(u32),
    /// Moves the memory viewer to an address, in hex.
    View(String),
    /// Adds a variable, or replaces the one of its name.
    Name(Draft),
    /// Removes one of the visitor's variables.
    Forget(String),
}

/// What is known of the number sought. Comparisons are with the state of the last fact.
#[derive(Clone, Serialize, Deserialize)]
pub enum Claim {
    /// Nothing yet.
    Unknown,
    /// It has this value.
    Equals(String),
    /// It has risen.
    Greater,
    /// It has fallen.
    Less,
    /// It is as it was.
    Unchanged,
    /// It is not as it was.
    Changed,
}

/// A variable, as the fields of a form.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// Its name.
    pub name: String,
    /// In hex.
    pub address: String,
    /// An index into [`ENCODINGS`].
    pub encoding: u32,
    /// Empty for 1.
    pub scale: String,
    /// Empty for 0.
    pub offset: String,
    /// A line of `VALUE = LABEL` for each.
    pub labels: String,
}

/// All that the lab shows.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Report {
    /// An index into [`ENCODINGS`].
    pub encoding: u32,
    /// When each fact was stated, and what it says.
    pub facts: Rows,
    /// How many addresses fit them.
    pub fitting: u32,
    /// The likeliest of those, each with its values at the facts and now.
    pub candidates: Rows,
    /// The first address that the memory viewer shows.
    pub start: u32,
    /// The bytes from there on.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    /// The same bytes before the console last moved.
    #[serde(with = "serde_bytes")]
    pub earlier: Vec<u8>,
    /// The game's variables, the visitor's among them, with their values.
    pub variables: Rows,
    /// The visitor's variables.
    pub own: Vec<Draft>,
}
