//! Variables that other tools have named: BizHawk's RAM watches, and assemblers' symbols.
//!
//! ```text
//! 000046<tab>b<tab>u<tab>0<tab>WRAM<tab>Lives     .wch: size, type, big-endian, memory, note
//! al 000046 .lives                                ld65 -Ln
//! 7e:0046 lives                                   WLA DX, Asar, bass
//! 02000046 lives      02000046 B lives            no$sns and no$gba, nm
//! $0046#lives#comment                             FCEUX's .nl, from asm6f and NESASM
//! ```

use std::path::Path;

use moments_console::Platform;
use moments_tree::Variable;
use serde::Serialize;

use crate::{Result, error::At, read_text};

const MAX_BYTES: usize = 16 << 20;

/// What one file names.
#[derive(Debug, Default, PartialEq)]
pub struct Symbols {
    /// Those in work RAM, in the file's order.
    pub variables: Vec<Variable>,
    /// How many lie outside it, as the labels of code do.
    pub elsewhere: usize,
    /// The lines that cannot become variables.
    pub left_out: Vec<LeftOut>,
}

/// Something that was not imported.
#[derive(Debug, PartialEq, Serialize)]
pub struct LeftOut {
    /// Its name, or its line.
    pub name: String,
    /// Why.
    pub reason: String,
}

/// A line's meaning.
enum Line {
    Variable(Variable),
    Elsewhere,
    Unfit(String, String),
    Unknown,
}

impl Symbols {
    /// Reads a file of any of the formats, whatever its name.
    pub fn read(path: &Path, platform: Platform) -> Result<Self> {
        Self::parse(&read_text(path, MAX_BYTES)?, platform).at(path)
    }

    fn parse(text: &str, platform: Platform) -> std::result::Result<Self, String> {
        let (mut symbols, mut has_labels, mut is_known) = (Self::default(), true, false);
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let words = Vec::from_iter(line.split_whitespace());
            let meaning = match words[..] {
                ["SystemID", system] if !system.eq_ignore_ascii_case(platform.id) => {
                    return Err(format!(
                        "the watches are for the {system}, and the game is for the {platform}"
                    ));
                }
                // The last are a watch file's separators.
                [] | ["SystemID" | "Domain", ..] | [_, "S", "_", ..] => continue,
                [first, ..] if first.starts_with([';', '#']) => continue,
                [section, ..] if section.starts_with('[') => {
                    has_labels = section.eq_ignore_ascii_case("[labels]");
                    continue;
                }
                _ if !has_labels => continue,
                _ => watch(line, platform)
                    .or_else(|| symbol(&words, platform))
                    .unwrap_or(Line::Unknown),
            };
            is_known |= !matches!(meaning, Line::Unknown);
            let (name, reason) = match meaning {
                Line::Variable(variable) => match variable.check(platform) {
                    Ok(()) => {
                        symbols.variables.push(variable);
                        continue;
                    }
                    Err(error) => (error.name, error.fault.to_string()),
                },
                Line::Elsewhere => {
                    symbols.elsewhere += 1;
                    continue;
                }
                Line::Unfit(name, reason) => (name, reason),
                Line::Unknown => (format!("line {number}"), "it is no watch or symbol".into()),
            };
            symbols.left_out.push(LeftOut { name, reason });
        }
        (is_known.then_some(symbols))
            .ok_or("it has no BizHawk watch and no assembler's symbol".into())
    }
}

fn hex(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits.trim(), 16).ok()
}

fn watch(line: &str, platform: Platform) -> Option<Line> {
    let fields = Vec::from_iter(line.splitn(6, '\t'));
    let (address, size, kind, is_big_endian, memory, note) = match fields[..] {
        [address, size, kind, order, memory, note] => {
            (hex(address)?, size, kind, order != "0", memory, note)
        }
        _ => return None,
    };
    let name = match note.trim() {
        "" => format!("at_{address:04X}"),
        note => note.into(),
    };
    let unfit = |reason: String| Some(Line::Unfit(name.clone(), reason));
    let width = match size {
        "b" => 8,
        "w" => 16,
        "d" => 32,
        _ => return None,
    };
    let (signed, fraction_bits) = match kind {
        "u" | "h" | "b" => (false, 0),
        "s" => (true, 0),
        "1" => (true, 4),
        "2" => (true, 12),
        "3" => (true, 16),
        _ => return unfit("a variable is a whole or a fixed-point number".into()),
    };
    if is_big_endian && width > 8 {
        return unfit("a variable is little-endian".into());
    }
    let offset = match (platform.id, memory) {
        (_, "System Bus") => offset_on_bus(platform, address),
        ("snes", "WRAM") | ("nes", "RAM") | ("gba", "Combined WRAM") => Some(address),
        ("nes", "WRAM" | "Battery RAM") => platform.ram_offset(address.saturating_add(0x6000)),
        ("gba", "EWRAM") => platform.ram_offset(address.saturating_add(0x200_0000)),
        ("gba", "IWRAM") => platform.ram_offset(address.saturating_add(0x300_0000)),
        _ => None,
    };
    let Some(offset) = offset else {
        return unfit(format!("{address:#X} in {memory} is not work RAM"));
    };
    let scale = 0.5f64.powi(fraction_bits);
    Some(Line::Variable(Variable {
        width,
        signed,
        scale,
        ..Variable::new(name, offset)
    }))
}

fn symbol(words: &[&str], platform: Platform) -> Option<Line> {
    let (address, name) = match *words {
        ["al", address, name] => (
            hex(address.trim_start_matches("C:"))?,
            name.trim_start_matches('.'),
        ),
        [first, ..] if first.starts_with('$') => {
            let mut fields = first[1..].split('#');
            // An array has its length after a slash.
            (hex(fields.next()?.split('/').next()?)?, fields.next()?)
        }
        // These are nm's letters for data, and any other is of code or of a constant.
        [address, "b" | "B" | "d" | "D" | "C", name] => (hex(address)?, name),
        [address, kind, _] if kind.len() == 1 => return hex(address).map(|_| Line::Elsewhere),
        [address, name] => match address.split_once(':') {
            Some((bank, within)) => (hex(bank)?.checked_mul(0x1_0000)? | hex(within)?, name),
            None => (hex(address)?, name),
        },
        _ => return None,
    };
    Some(match offset_on_bus(platform, address) {
        // Linkers name the bounds of segments with two underscores.
        Some(offset) if !name.starts_with("__") => Line::Variable(Variable::new(name, offset)),
        _ => Line::Elsewhere,
    })
}

/// Programs mostly reach the SNES's first 8 KB through its mirrors in the system banks.
fn offset_on_bus(platform: Platform, address: u32) -> Option<u32> {
    match platform.id {
        "snes" if address & !0xBF_1FFF == 0 => Some(address & 0x1FFF),
        _ => platform.ram_offset(address),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(text: &str, platform: Platform) -> Vec<(String, u32)> {
        let symbols = Symbols::parse(text, platform).unwrap();
        assert_eq!(symbols.left_out, []);
        symbols
            .variables
            .into_iter()
            .map(|of| (of.name, of.address))
            .collect()
    }

    #[test]
    fn each_assemblers_file_gives_its_ram_and_not_its_code() {
        for text in [
            "al 000046 .lives\nal 008000 .reset\nal 000000 .__BSS_RUN__",
            "; made by a linker\r\n[labels]\r\n7e:0046 lives\r\n00:8000 reset\r\n[definitions]\r\n00000002 _sizeof_lives",
            "\u{feff}00800046 lives\n00008000 reset",
        ] {
            assert_eq!(
                addresses(text, Platform::Snes),
                [("lives".into(), 0x46)],
                "{text}"
            );
        }
        assert_eq!(
            addresses("$0046/2#lives#how many\n$C000#reset#", Platform::Nes),
            [("lives".into(), 0x46)]
        );
        assert_eq!(
            addresses(
                "03000010 B lives\n03000100 T fast_code\n08000000 D table",
                Platform::Gba
            ),
            [("lives".into(), 0x4_0010)]
        );
    }

    #[test]
    fn watches_keep_their_types_and_the_unfit_are_named() {
        let text = "SystemID SNES\n0\tS\t_\t1\t\t\n000042\tw\ts\t0\tWRAM\tX pos\n7E0044\tw\t1\t0\tSystem Bus\t\n\
                    000050\tw\tu\t1\tWRAM\tBig\n000050\td\tf\t0\tWRAM\tFloat\n000050\tb\tu\t0\tVRAM\tTile\nstray";
        let symbols = Symbols::parse(text, Platform::Snes).unwrap();
        let word = |name, address| Variable {
            width: 16,
            signed: true,
            ..Variable::new(name, address)
        };
        assert_eq!(
            symbols.variables,
            [
                word("X pos", 0x42),
                Variable {
                    scale: 0.0625,
                    ..word("at_7E0044", 0x44)
                }
            ]
        );
        assert!(
            symbols
                .left_out
                .iter()
                .map(|of| &of.name)
                .eq(["Big", "Float", "Tile", "line 8"])
        );
        assert!(
            Symbols::parse(text, Platform::Nes)
                .unwrap_err()
                .contains("for the SNES")
        );
        assert!(Symbols::parse("title = 'A profile'", Platform::Nes).is_err());
    }
}
