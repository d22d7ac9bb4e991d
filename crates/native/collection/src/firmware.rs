//! A coprocessor's firmware, as other emulators keep it beside a ROM.

use std::fs;
use std::path::{Path, PathBuf};

use moments_console::{Firmware, Rom};
use moments_library::files;

use crate::members::unpacked_path;

/// The firmware that a game cannot do without, with its files, if that lies in the game's folder.
///
/// For `dsp1b.rom` that is `dsp1b` or else the earlier `dsp1`, in any case, as `.rom`, as `.bin`,
/// or in the two halves `.program.rom` and `.data.rom`.
pub(crate) fn beside(path: &Path, rom: &Rom) -> Option<(Firmware, Vec<PathBuf>)> {
    const ENDINGS: [&[&str]; 3] = [&["rom"], &["bin"], &["program.rom", "data.rom"]];
    let stem = rom.firmware_slot()?.required_file?.split('.').next()?;
    let folder = Path::new(".").join(unpacked_path(path).parent()?);
    let entries = Vec::from_iter(fs::read_dir(folder).ok()?.flatten());
    let read = |(stem, endings): (&str, &[&str])| {
        let (mut bytes, mut paths) = (Vec::new(), Vec::new());
        for ending in endings {
            let name = format!("{stem}.{ending}");
            let entry = entries
                .iter()
                .find(|of| of.file_name().eq_ignore_ascii_case(&name))?;
            bytes.extend(files::read_limited(&entry.path(), Firmware::MAX_BYTES).ok()?);
            paths.push(entry.path());
        }
        let firmware = Firmware::new(&bytes);
        rom.slot_for(&firmware).map(|_| (firmware, paths))
    };
    let stems = [stem, stem.trim_end_matches(char::is_alphabetic)];
    (stems
        .into_iter()
        .flat_map(|stem| ENDINGS.map(|endings| (stem, endings))))
    .find_map(read)
}
