//! BizHawk's `.bk2`: a zip of `Header.txt` and `Input Log.txt`.
//!
//! ```text
//! [Input]
//! LogKey:#Reset|Power|#P1 Up|P1 Down|...|#P2 Mouse X|P2 Mouse Y|P2 Mouse Left|P2 Mouse Right|
//! |..|U...........|   12,   -4,l.|
//! [/Input]
//! ```
//!
//! Each core orders its columns differently and the letters mean nothing, so columns go by name.

mod write;

use moments_console::{Buttons, Device, Input, MAX_PORTS, Platform, RamFill, Region, Reset};

pub use self::write::write_bk2;
#[cfg(test)]
pub(crate) use self::write::zip_members;
use crate::archive::Archive;
use crate::checksum::Checksum;
use crate::header::Header;
use crate::movie::{SNES9X_CARTRIDGE_FILL, mouse_step, printable};
use crate::{Format, Movie, MovieError, bizhawk};

/// How long the vendor's BIOS takes to start a cartridge.
const GBA_LOGO_FRAMES: u32 = 270;

/// Name, letter and button.
const BUTTONS: [(&str, char, Buttons); 12] = [
    ("Up", 'U', Buttons::UP),
    ("Down", 'D', Buttons::DOWN),
    ("Left", 'L', Buttons::LEFT),
    ("Right", 'R', Buttons::RIGHT),
    ("Select", 's', Buttons::SELECT),
    ("Start", 'S', Buttons::START),
    ("Y", 'Y', Buttons::Y),
    ("B", 'B', Buttons::B),
    ("X", 'X', Buttons::X),
    ("A", 'A', Buttons::A),
    ("L", 'l', Buttons::L),
    ("R", 'r', Buttons::R),
];
const RAM_FILLS: [(&str, RamFill); 4] = [
    ("zeros", RamFill::Zeros),
    ("snes9x", RamFill::Snes9x),
    ("fceux", RamFill::Fceux),
    ("ones", RamFill::Ones),
];
/// Well above any controller set, and low enough that short rows cannot make reading slow.
const MAX_COLUMNS: usize = 256;

#[derive(Clone, Copy)]
enum Column<'a> {
    Reset,
    Power,
    /// Set when the next row continues the same frame.
    Subframe,
    /// When within the frame a reset falls.
    ResetDelay,
    /// Tilt or light, which mGBA records whether or not the cartridge has a sensor.
    Sensor(&'a str),
    /// A port, a pad there, and the button.
    Button(usize, usize, Buttons),
    MouseX,
    MouseY,
    MouseLeft,
    MouseRight,
    Unknown(&'a str),
}

pub(crate) fn recognises(archive: &Archive) -> bool {
    archive.has("input log")
}

pub(crate) fn read(archive: &mut Archive) -> Result<Movie, MovieError> {
    let header = archive.text("header")?;
    let header = header.ok_or_else(|| Format::Bk2.damaged("it has no Header.txt"))?;
    let mut movie = read_header(&Header(&header))?;
    if archive.has("core") || archive.has("coretext") {
        movie.rule_out(MovieError::FromSaveState);
    }
    match archive.member("moviesaveram")? {
        Some(ram) => movie.cartridge_ram = ram,
        None if Header(&header).flag("StartsFromSaveRam") == Some(true) => {
            movie.rule_out(Format::Bk2.damaged("it starts from saved RAM, and does not hold that"));
        }
        None => {}
    }
    let settings = archive.text("syncsettings.json")?.unwrap_or_default();
    read_log(
        &archive.text("input log")?.unwrap_or_default(),
        &settings,
        &mut movie,
    )?;
    Ok(movie)
}

/// Gives a movie its frames, and the devices that the log's columns belong to.
pub(crate) fn read_log(log: &str, settings: &str, movie: &mut Movie) -> Result<(), MovieError> {
    let rows = log
        .lines()
        .enumerate()
        .filter(|(_, line)| line.starts_with('|'));
    let Some(platform) = Platform::from_id(&movie.platform) else {
        for _ in rows {
            movie.push_frame(Input::default())?;
        }
        return Ok(());
    };
    let key = match log
        .lines()
        .find(|line| line.starts_with("LogKey:") || line.starts_with("P1 "))
    {
        Some(line) => line.trim_start_matches("LogKey:").to_owned(),
        None => usual_log_key(platform, rows.clone().next().map_or("", |(_, row)| row)),
    };
    let names = key
        .split(['#', '|'])
        .map(str::trim)
        .filter(|name| !name.is_empty());
    if names.clone().count() > MAX_COLUMNS {
        return Err(movie.format.damaged("its LogKey has too many columns"));
    }
    let players = names.clone().filter_map(player_and_control);
    let players = players.map(|(player, _)| player + 1).max().unwrap_or(0);
    let mut ports = bizhawk::ports_for(players, platform, settings);
    if names.clone().any(|name| name == "P1 Mouse X") && ports == [Device::Multitap, Device::Pad] {
        ports.reverse();
    }
    let columns: Vec<_> = names
        .map(|name| read_column(name, platform, ports, movie))
        .collect();

    let mut unfinished: Option<Input> = None;
    for (number, row) in rows {
        let Some((input, continues)) = read_row(row, &columns, movie) else {
            let cause = format!(
                "line {} of the input log does not fit its LogKey",
                number + 1
            );
            return Err(movie.format.damaged(cause));
        };
        let frame = unfinished.get_or_insert(input);
        if input.reset != Reset::None {
            frame.reset = input.reset;
        }
        if !continues {
            movie.push_frame(*frame)?;
            unfinished = None;
        }
    }
    if let Some(frame) = unfinished {
        movie.push_frame(frame)?;
    }
    Ok(())
}

fn read_header(header: &Header) -> Result<Movie, MovieError> {
    let platform = match header.get("BoardName") {
        Some(board @ ("SGB" | "FDS")) => Some(board),
        _ => header.get("Platform"),
    };
    let platform = platform.ok_or_else(|| Format::Bk2.damaged("its header names no platform"))?;
    let core = header.get("Core").unwrap_or_default();
    let version = header.get("emuVersion").unwrap_or_default();
    let is_retro = header.get("MovieVersion") == Some("Retro");
    // GBAHawk is a program of its own, made from BizHawk.
    let is_gbahawk = (header.get("MovieVersion")).is_some_and(|of| of.starts_with("GBAHawk"));
    let emulator = if is_retro {
        "Gym Retro".to_owned()
    } else if version.starts_with("Moments") {
        version.to_owned()
    } else if header.get("MomentsCore").is_some() {
        "Moments".to_owned()
    } else {
        let version = version.trim_start_matches("Version ");
        let words = match is_gbahawk {
            true => ["GBAHawk", version, ""],
            false => ["BizHawk", version, core],
        };
        words
            .into_iter()
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };

    let mut movie = Movie::new(Format::Bk2, platform, emulator);
    if is_gbahawk {
        movie.logo_frames = GBA_LOGO_FRAMES;
    }
    movie.credit(header.get("Author").unwrap_or_default());
    movie.game_name = printable(header.get("GameName").unwrap_or_default());
    let hashes = ["SHA1", "MD5"]
        .into_iter()
        .filter_map(|key| header.get(key));
    movie.checksum = hashes.filter_map(Checksum::from_hex).next();
    movie.headerless_checksum = header
        .get("MomentsHeaderlessSHA1")
        .and_then(Checksum::from_hex);
    movie.region = header
        .flag("PAL")
        .map(|pal| if pal { Region::Pal } else { Region::Ntsc });
    if header.flag("MomentsDendy") == Some(true) {
        movie.region = Some(Region::Dendy);
    }
    movie.native_core = header.get("MomentsCore").and_then(|value| {
        let (core, revision) = value.split_once(' ')?;
        Some((printable(core), revision.trim().parse().ok()?))
    });
    movie.firmware = header.get("MomentsFirmware").map(printable);
    let named_fill = RAM_FILLS
        .iter()
        .find(|(name, _)| header.get("MomentsRamFill") == Some(name));
    movie.ram_fill = match (named_fill, core.to_lowercase().as_str()) {
        (Some(&(_, fill)), _) => Some(fill),
        (None, "snes9x") => Some(RamFill::Snes9x),
        (None, "neshawk") => Some(RamFill::Fceux),
        (None, "quicknes" | "quickernes") => Some(RamFill::Ones),
        (None, _) => None,
    };
    let is_foreign = movie.native_core.is_none();
    movie.reads_pads_last = is_foreign && core.eq_ignore_ascii_case("bsnes");
    let cartridge_fill = match header.get("MomentsCartridgeFill") {
        Some(byte) => byte.parse().ok(),
        None => {
            (is_foreign && core.eq_ignore_ascii_case("snes9x")).then_some(SNES9X_CARTRIDGE_FILL)
        }
    };
    movie.cartridge_ram.extend(cartridge_fill);

    if is_retro {
        movie.rule_out(MovieError::Unsupported(
            "the movie is from Gym Retro, whose movies start from a save state; \
             only movies from power-on can be played",
        ));
    }
    if core == "SubNESHawk" {
        movie.rule_out(MovieError::Unsupported(
            "the movie is from SubNESHawk, whose rows are controller polls and not frames",
        ));
    }
    if header.flag("StartsFromSavestate") == Some(true) {
        movie.rule_out(MovieError::FromSaveState);
    }
    Ok(movie)
}

/// The columns of a log without a LogKey: as many pads as its first row has groups for.
fn usual_log_key(platform: Platform, row: &str) -> String {
    let groups = row
        .split('|')
        .filter(|group| !group.trim().is_empty())
        .count();
    let second = if groups > 2 && platform.ports.len() > 1 {
        Device::Pad
    } else {
        Device::None
    };
    log_key(platform, [Device::Pad, second])
}

/// The port of each player, and the pad's place there. Beside a pad or a mouse, an empty first port
/// takes up a number.
fn players(ports: [Device; MAX_PORTS]) -> impl Iterator<Item = (usize, usize)> {
    let least = usize::from(ports != [Device::None, Device::Multitap]);
    let ports = ports.into_iter().enumerate();
    ports.flat_map(move |(port, device)| (0..device.pads().max(least)).map(move |pad| (port, pad)))
}

/// Players are counted from 0 here.
fn player_and_control(name: &str) -> Option<(usize, &str)> {
    let (player, control) = name.strip_prefix('P')?.split_once(' ')?;
    Some((
        usize::from(player.parse::<u8>().ok()?.checked_sub(1)?),
        control,
    ))
}

/// What a LogKey name means. Plugs in the device that it belongs to.
fn read_column<'a>(
    name: &'a str,
    platform: Platform,
    ports: [Device; MAX_PORTS],
    movie: &mut Movie,
) -> Column<'a> {
    let place = |(player, control)| Some((players(ports).nth(player)?, control));
    // A handheld has one player, whose number some cores leave out and others give to its switch.
    let is_handheld = platform.ports.len() == 1;
    let name = name
        .strip_prefix("P1 ")
        .filter(|_| is_handheld)
        .unwrap_or(name);
    let ((port, pad), control) = match player_and_control(name).and_then(place) {
        Some(found) => found,
        None if is_handheld && BUTTONS.iter().any(|(known, ..)| *known == name) => ((0, 0), name),
        None => {
            return match name {
                "Reset" => Column::Reset,
                "Power" => Column::Power,
                "Subframe" => Column::Subframe,
                "Reset Instruction" | "Reset Cycle" => Column::ResetDelay,
                "Tilt X" | "Tilt Y" | "Tilt Z" | "Light Sensor" => Column::Sensor(name),
                _ => Column::Unknown(name),
            };
        }
    };
    if let Some(&(.., button)) = BUTTONS.iter().find(|(name, ..)| *name == control) {
        movie.plug(port, ports[port]);
        return Column::Button(port, pad, button);
    }
    let column = match control {
        _ if !platform.takes(Device::Mouse) => return Column::Unknown(name),
        "Mouse X" => Column::MouseX,
        "Mouse Y" => Column::MouseY,
        "Mouse Left" => Column::MouseLeft,
        "Mouse Right" => Column::MouseRight,
        _ => return Column::Unknown(name),
    };
    movie.plug(port, Device::Mouse);
    column
}

/// A row's input and whether the next row continues its frame; `None` if the row does not fit.
fn read_row(row: &str, columns: &[Column], movie: &mut Movie) -> Option<(Input, bool)> {
    let mut input = Input::default();
    let mut continues = false;
    let mut rest = row;
    for &column in columns {
        rest = rest.trim_start_matches('|');
        let is_button = matches!(column, Column::Button(..));
        let axis = if is_button {
            None
        } else {
            take_axis(&mut rest)
        };
        let pressed = axis.is_none() && take_button(&mut rest)?;
        match column {
            Column::Reset if pressed && input.reset == Reset::None => input.reset = Reset::Soft,
            Column::Power if pressed => input.reset = Reset::Power,
            Column::Subframe => continues = pressed,
            Column::Button(port, pad, button) => input.pad_mut(port, pad).set(button, pressed),
            Column::MouseX => input.mouse.dx = mouse_step(axis?),
            Column::MouseY => input.mouse.dy = mouse_step(axis?),
            Column::MouseLeft => input.mouse.left = pressed,
            Column::MouseRight => input.mouse.right = pressed,
            Column::Sensor(name) if axis != Some(0) => movie.rule_out_device(name),
            // A spare button that is never pressed does no harm.
            Column::Unknown(name) if pressed || axis.is_some() => movie.rule_out_device(name),
            _ => {}
        }
    }
    rest.trim_matches(['|', ' '])
        .is_empty()
        .then_some((input, continues))
}

fn take_axis(rest: &mut &str) -> Option<i32> {
    let end = rest.find(|letter: char| !matches!(letter, ' ' | '-' | '0'..='9'))?;
    let after = rest[end..].strip_prefix(',')?;
    let value = rest[..end].trim().parse().ok()?;
    *rest = after;
    Some(value)
}

fn take_button(rest: &mut &str) -> Option<bool> {
    let mut letters = rest.chars();
    let letter = letters.next()?;
    *rest = letters.as_str();
    Some(letter != '.')
}

pub(crate) fn pad_columns(
    platform: Platform,
) -> impl Iterator<Item = (&'static str, char, Buttons)> {
    let column = |button: &Buttons| BUTTONS.into_iter().find(|(.., known)| known == button);
    platform.description().pad.iter().filter_map(column)
}

fn log_key(platform: Platform, ports: [Device; MAX_PORTS]) -> String {
    if platform.ports.len() == 1 {
        let buttons = pad_columns(platform).map(|(name, ..)| format!("{name}|"));
        return format!("#{}Power|", String::from_iter(buttons));
    }
    let mut key = String::from("#Reset|Power|");
    for (player, (port, _)) in (1..).zip(players(ports)) {
        let names = match ports[port] {
            Device::None => continue,
            Device::Mouse => vec!["Mouse X", "Mouse Y", "Mouse Left", "Mouse Right"],
            _ => pad_columns(platform).map(|(name, ..)| name).collect(),
        };
        key.push('#');
        key.extend(names.iter().map(|name| format!("P{player} {name}|")));
    }
    key
}
