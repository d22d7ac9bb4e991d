//! Our own play as a `.bk2`.

use std::fmt::Write as _;
use std::io::{Cursor, Write as _};

use moments_console::{Device, Dump, Input, Inputs, MAX_PORTS, Platform, Region, Reset, Setup};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::{RAM_FILLS, log_key, pad_columns, players};
use crate::checksum::Checksum;
use crate::movie::printable;
use crate::{MAX_MOVIE_FRAMES, MovieError, bizhawk};

/// Writes the inputs since power-on as a `.bk2` file.
///
/// The header records the core and its setup, so reading the file back gives the same console
/// and the same inputs. It also names the core and settings that come nearest in BizHawk. Fails if the inputs write to RAM.
pub fn write_bk2(
    rom: &Dump,
    setup: &Setup,
    inputs: &Inputs,
    title: &str,
    author: &str,
) -> Result<Vec<u8>, MovieError> {
    if !inputs.writes().is_empty() {
        return Err(MovieError::RamWrites);
    }
    if inputs.frames() > MAX_MOVIE_FRAMES {
        return Err(MovieError::TooLong);
    }
    let platform = rom.platform();
    let fill = RAM_FILLS.iter().find(|(_, fill)| *fill == setup.ram_fill);
    let (core, sync_settings) = bizhawk::core_for(setup).unzip();
    // Copies of a game differ in their headers, and the hash that BizHawk wants covers the header.
    let headerless = (rom.headerless() != rom.file()).then(|| Checksum::sha1(rom.headerless()));
    let firmware = setup.firmware.as_ref().map(|id| id.hash.to_string());
    let is_pal = setup.region == Region::Pal;
    let (cartridge_fill, save) = match setup.cartridge_ram.bytes() {
        [] => (String::new(), None),
        [fill] => (fill.to_string(), None),
        save => (String::new(), Some(save)),
    };
    let header: String = [
        ("MovieVersion", "BizHawk v2.0.0"),
        ("Platform", platform.name),
        ("Core", core.unwrap_or_default()),
        ("GameName", &printable(title)),
        ("SHA1", &Checksum::sha1(rom.file()).hex()),
        ("Author", &printable(author)),
        ("emuVersion", concat!("Moments ", env!("CARGO_PKG_VERSION"))),
        ("rerecordCount", "0"),
        ("PAL", if is_pal { "1" } else { "0" }),
        ("StartsFromSaveRam", save.map_or("", |_| "True")),
        ("MomentsCartridgeFill", &cartridge_fill),
        ("MomentsCore", &format!("{} {}", setup.core, setup.revision)),
        (
            "MomentsDendy",
            if setup.region == Region::Dendy {
                "1"
            } else {
                ""
            },
        ),
        ("MomentsFirmware", &firmware.unwrap_or_default()),
        ("MomentsRamFill", fill.map_or("zeros", |(name, _)| name)),
        (
            "MomentsHeaderlessSHA1",
            &headerless.map_or_else(String::new, |sum| sum.hex()),
        ),
    ]
    .into_iter()
    .filter(|(_, value)| !value.is_empty())
    .map(|(key, value)| [key, " ", value, "\n"].concat())
    .collect();

    let mut log = format!("[Input]\nLogKey:{}\n", log_key(platform, setup.ports));
    for run in inputs.runs() {
        let row = write_row(platform, setup.ports, &run.input);
        log.extend(std::iter::repeat_n(row.as_str(), run.frames as usize));
    }
    log.push_str("[/Input]\n");
    let mut members = vec![
        ("Header.txt", header.as_bytes()),
        ("Input Log.txt", log.as_bytes()),
    ];
    members.extend(
        sync_settings
            .iter()
            .map(|json| ("SyncSettings.json", json.as_bytes())),
    );
    members.extend(save.map(|ram| ("MovieSaveRam.bin", ram)));
    zip_members(&members).map_err(|error| MovieError::Zip(error.to_string()))
}

pub(crate) fn zip_members(members: &[(&str, &[u8])]) -> zip::result::ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(name, options)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn write_row(platform: Platform, ports: [Device; MAX_PORTS], input: &Input) -> String {
    let mark = |pressed: bool, letter: char| if pressed { letter } else { '.' };
    if platform.ports.len() == 1 {
        let held = |(_, letter, button)| mark(input.pads[0].contains(button), letter);
        let buttons = String::from_iter(pad_columns(platform).map(held));
        return format!("|{buttons}{}|\n", mark(input.reset != Reset::None, 'P'));
    }
    let mut row = String::from(match input.reset {
        Reset::None => "|..|",
        Reset::Soft => "|r.|",
        Reset::Power => "|.P|",
    });
    for (port, pad) in players(ports) {
        match ports[port] {
            Device::None => continue,
            Device::Pad | Device::Multitap => {
                let (pad, columns) = (input.pads_in(port)[pad], pad_columns(platform));
                row.extend(columns.map(|(_, letter, button)| mark(pad.contains(button), letter)));
            }
            Device::Mouse => {
                let mouse = input.mouse;
                let (left, right) = (mark(mouse.left, 'l'), mark(mouse.right, 'r'));
                let _ = write!(row, "{:5},{:5},{left}{right}", mouse.dx, mouse.dy);
            }
        }
        row.push('|');
    }
    row + "\n"
}
