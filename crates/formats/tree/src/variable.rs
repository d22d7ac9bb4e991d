use std::{collections::BTreeMap, fmt};

use moments_console::Platform;
use serde::{Deserialize, Serialize, Serializer};

use crate::notation::ram_offset;

/// Values keep this many digits, so that three tenths equal the 0.3 that a user types.
const DIGITS: i32 = 14;
/// With 32 raw bits, a greater scale or offset would lose whole numbers to rounding.
const MAX_FACTOR: f64 = 1e12;

/// A number that a game keeps in work RAM, little-endian.
///
/// What RAM holds is its *raw* value. What people see, label and filter by is
/// `raw * scale + offset`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// Its name, such as `room`.
    pub name: String,
    /// An offset into work RAM.
    pub address: u32,
    /// Its size in bits: 8, 16 or 32.
    pub width: u8,
    /// It is in two's complement.
    pub signed: bool,
    /// What the raw value is multiplied by.
    pub scale: f64,
    /// What is added after scaling.
    pub offset: f64,
    /// What its values mean, after scale and offset. Several values may share a label.
    pub labels: BTreeMap<i64, String>,
}

impl Variable {
    /// An unsigned byte, taken as it is.
    pub fn new(name: impl Into<String>, address: u32) -> Self {
        Self {
            name: name.into(),
            address,
            width: 8,
            signed: false,
            scale: 1.0,
            offset: 0.0,
            labels: BTreeMap::new(),
        }
    }

    /// The same with an offset for its address, if it was given by one on this console's bus.
    pub fn located(self, platform: Platform) -> Self {
        let address = ram_offset(platform, self.address).unwrap_or(self.address);
        Self { address, ..self }
    }

    /// Says what is wrong with it on this console, once it is [located](Self::located).
    pub fn check(&self, platform: Platform) -> Result<(), VariableError> {
        self.check_form()?;
        let end = u64::from(self.address) + u64::from(self.width / 8);
        if end > platform.most_ram_bytes() as u64 {
            let address = self.address;
            return Err(self.error(VariableFault::Address { address, platform }));
        }
        Ok(())
    }

    /// Says whether it lies past so many bytes, which are all that one cartridge's work RAM has.
    pub fn check_within(&self, ram_bytes: usize) -> Result<(), VariableError> {
        match self.address as usize + usize::from(self.width / 8) > ram_bytes {
            true => Err(self.error(VariableFault::Coprocessor(self.address))),
            false => Ok(()),
        }
    }

    /// Says what is wrong with it on any console.
    pub fn check_form(&self) -> Result<(), VariableError> {
        let fault = if self.name.trim().is_empty() {
            VariableFault::EmptyName
        } else if !matches!(self.width, 8 | 16 | 32) {
            VariableFault::Width(self.width)
        } else if !(1.0 / MAX_FACTOR..=MAX_FACTOR).contains(&self.scale.abs()) {
            VariableFault::Scale
        } else if !(0.0..=MAX_FACTOR).contains(&self.offset.abs()) {
            VariableFault::Offset
        } else {
            return Ok(());
        };
        Err(self.error(fault))
    }

    fn error(&self, fault: VariableFault) -> VariableError {
        VariableError {
            name: self.name.clone(),
            fault,
        }
    }

    /// The least and the greatest value that it can hold.
    pub fn range(&self) -> [f64; 2] {
        let count = 1i64 << self.width;
        let first = if self.signed { -count / 2 } else { 0 };
        let [a, b] = [first, first + count - 1].map(|raw| self.value(raw));
        [a.min(b), a.max(b)]
    }

    /// Its raw value, or `None` if it lies outside `ram`.
    pub fn read(&self, ram: &[u8]) -> Option<i64> {
        let bytes = ram.get(self.address as usize..)?;
        Some(match (self.width, self.signed) {
            (8, false) => u8::from_le_bytes(*bytes.first_chunk()?).into(),
            (8, true) => i8::from_le_bytes(*bytes.first_chunk()?).into(),
            (16, false) => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            (16, true) => i16::from_le_bytes(*bytes.first_chunk()?).into(),
            (32, false) => u32::from_le_bytes(*bytes.first_chunk()?).into(),
            (32, true) => i32::from_le_bytes(*bytes.first_chunk()?).into(),
            _ => return None,
        })
    }

    /// A raw value with scale and offset applied.
    pub fn value(&self, raw: i64) -> f64 {
        let scaled = raw as f64 * self.scale;
        let value = scaled + self.offset;
        if value.fract() == 0.0 {
            // Adding zero turns a negative zero into zero.
            return value + 0.0;
        }
        let whole_digits = scaled.abs().max(self.offset.abs()).log10().ceil() as i32;
        let unit = 10f64.powi(DIGITS.saturating_sub(whole_digits).clamp(0, 22));
        (value * unit).round() / unit + 0.0
    }

    /// A raw value as it is printed and put in JSON.
    pub fn reading(&self, raw: i64) -> Reading {
        Reading(self.value(raw))
    }

    /// What a raw value means, if the profile says.
    pub fn label(&self, raw: i64) -> Option<&str> {
        let label = self.labels.get(&self.reading(raw).whole()?)?;
        Some(label)
    }

    /// A raw value in words, such as `3 (Lake)`.
    pub fn describe(&self, raw: i64) -> String {
        match self.label(raw) {
            Some(label) => format!("{} ({label})", self.reading(raw)),
            None => self.reading(raw).to_string(),
        }
    }

    /// The raw value that comes nearest to `value`, or `None` if that does not fit its width.
    pub fn raw(&self, value: f64) -> Option<i64> {
        let raw = ((value - self.offset) / self.scale).round();
        let count = 2f64.powi(self.width.into());
        let least = if self.signed { -count / 2.0 } else { 0.0 };
        (least..least + count).contains(&raw).then_some(raw as i64)
    }

    /// The addresses and bytes that hold a raw value.
    pub fn bytes(&self, raw: i64) -> impl Iterator<Item = (u32, u8)> + use<> {
        (self.address..=u32::MAX)
            .zip(raw.to_le_bytes())
            .take(usize::from(self.width / 8))
    }
}

/// A variable that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("variable {name:?}: {fault}")]
pub struct VariableError {
    /// Its name.
    pub name: String,
    /// What is wrong with it.
    pub fault: VariableFault,
}

/// What is wrong with a variable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VariableFault {
    /// It has no name.
    #[error("the name is empty")]
    EmptyName,
    /// It is no size that a console has.
    #[error("the width is {0}, but must be 8, 16 or 32 bits")]
    Width(u8),
    /// The scale would lose the value.
    #[error("the scale must be a number from 1e-12 to 1e12, of either sign")]
    Scale,
    /// The offset would lose the value.
    #[error("the offset must be a number from -1e12 to 1e12")]
    Offset,
    /// It does not lie within work RAM.
    #[error("{address:#x} is past the end of work RAM; an address is {}", addresses(*platform))]
    Address {
        /// Where it starts.
        address: u32,
        /// The console.
        platform: Platform,
    },
    /// It lies in a memory that only other cartridges have.
    #[error(
        "{0:#x} is past the end of work RAM, in that of a coprocessor which this cartridge lacks"
    )]
    Coprocessor(u32),
    /// Its address is no number.
    #[error("{0:?} is not an address, such as 0x46 or \"$7E0046\"")]
    Notation(String),
    /// A label is for something that the variable cannot equal.
    #[error("label {0:?} is not a whole number")]
    Label(String),
    /// Two labels are for one value, in different notations.
    #[error("the value {0} has two labels")]
    TwoLabels(i64),
}

/// The addresses that a console's work RAM has, for a sentence.
fn addresses(platform: Platform) -> String {
    let on_bus = (platform.ram.iter())
        .filter(|region| region.bus_address != 0)
        .map(|region| {
            let first = region.bus_address;
            format!(", or ${first:X} to ${:X}", first + region.bytes - 1)
        });
    let (size, on_bus) = (platform.work_ram_bytes(), on_bus.collect::<String>());
    format!("an offset below {size:#x}{on_bus}")
}

/// A name that a game's profile lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct UnknownVariable {
    name: String,
    known: Vec<String>,
}

impl UnknownVariable {
    pub(crate) fn new(name: &str, known: &[Variable]) -> Self {
        Self {
            name: name.into(),
            known: known.iter().map(|known| known.name.clone()).collect(),
        }
    }
}

impl fmt::Display for UnknownVariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is no variable {:?}", self.name)?;
        if self.known.is_empty() {
            write!(f, ": the game's profile names none")
        } else {
            write!(f, ", only {}", self.known.join(", "))
        }
    }
}

/// A variable's value. A whole one is written without a decimal point, in JSON too.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Reading(pub f64);

impl Reading {
    fn whole(self) -> Option<i64> {
        let whole = self.0 as i64;
        (whole as f64 == self.0).then_some(whole)
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Reading {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.whole() {
            Some(whole) => serializer.serialize_i64(whole),
            None => serializer.serialize_f64(self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scaled(scale: f64, offset: f64) -> Variable {
        Variable {
            scale,
            offset,
            ..Variable::new("x", 0)
        }
    }

    #[test]
    fn variables_are_little_endian_and_stay_inside_ram() {
        let read = |address, width, signed| {
            let variable = Variable {
                width,
                signed,
                ..Variable::new("x", address)
            };
            variable.read(&[0x01, 0xFE, 0xFF, 0x00, 0x80])
        };
        assert_eq!(read(1, 8, false), Some(254));
        assert_eq!(read(1, 16, true), Some(-2));
        assert_eq!(read(1, 32, false), Some(0x8000_FFFE));
        assert_eq!(read(4, 16, false), None);
    }

    #[test]
    fn values_are_the_decimals_that_people_type() {
        assert_eq!(scaled(0.1, 0.0).value(3), 0.3);
        assert_eq!(scaled(0.1, -0.3).describe(3), "0");
        assert_eq!(scaled(-1.0, 0.0).describe(0), "0");
        assert_eq!(scaled(1.0 / 256.0, 0.0).value(257), 1.003_906_25);
        assert_eq!(scaled(0.1, 0.0).value(4_000_000_001), 400_000_000.1);
    }

    #[test]
    fn labels_name_values_after_scale_and_offset() {
        let mut level = scaled(0.5, 1.0);
        level.labels.insert(2, "Lake".into());
        assert_eq!(level.describe(2), "2 (Lake)");
        assert_eq!(level.describe(3), "2.5");
    }

    #[test]
    fn a_value_is_written_as_the_bytes_that_read_as_it() {
        let x = Variable {
            width: 16,
            signed: true,
            ..scaled(0.5, -44.0)
        };
        assert_eq!(x.raw(-45.0), Some(-2));
        assert_eq!(x.bytes(-2).collect::<Vec<_>>(), [(0, 0xFE), (1, 0xFF)]);
        assert_eq!(x.raw(16_339.5), Some(32_767));
        assert_eq!(x.raw(16_340.0), None);
        assert_eq!(x.raw(f64::NAN), None);
    }

    #[test]
    fn a_scale_or_offset_that_loses_the_value_is_refused() {
        for (scale, offset) in [(0.0, 0.0), (f64::NAN, 0.0), (1.0, f64::INFINITY)] {
            assert!(scaled(scale, offset).check_form().is_err());
        }
        assert_eq!(scaled(-0.25, 3.0).check_form(), Ok(()));
    }
}
