use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use moments_console::{Dump, Firmware, Hack, Platform, Rom, RomHash};
use moments_site::{HackFile, RomFile};
use moments_stored::{Kind, Stored};
use moments_tree::Profile;
use serde::{Deserialize, Serialize};

use crate::{
    Corpus, GameFolder, LibraryError, ProfileFile, Result, corpus, error::At, files, names::Names,
    profile_merge::GIVEN,
};

const RECORD: &str = "game.bin";
pub(crate) const ROM: &str = "rom.bin";
const FIRMWARE: &str = "firmware.bin";
const HACK: &str = "hack.bin";
const PROFILE: &str = "profile.toml";

pub(crate) const LOST: &str =
    "the game is missing; restore its folder, add it again, or `moments remove` it";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub rom: RomHash,
    platform: Platform,
    pub source_name: String,
}

impl Stored for Record {
    const KIND: Kind = Kind {
        magic: *b"MGAM",
        version: 1,
        name: "game record",
        max_bytes: 1 << 16,
    };
}

/// Whether a folder holds a game, or did before its record was lost.
pub(crate) fn is_game(dir: &Path) -> bool {
    dir.join(RECORD).is_file()
        || files::folders(dir, corpus::is_corpus).is_ok_and(|corpora| !corpora.is_empty())
}

/// Which game a folder holds, as long as either its record or its ROM is sound.
pub(crate) fn rom_hash_in(dir: &Path) -> Option<RomHash> {
    let recorded = read_record(dir).map(|record| record.rom);
    recorded
        .or_else(|_| read_rom(dir).map(|rom| rom.hash()))
        .ok()
}

pub(crate) fn read_record(dir: &Path) -> Result<Record> {
    files::read(&dir.join(RECORD))
}

pub(crate) fn create(dir: &Path, rom: &Rom, source_name: &str) -> Result<()> {
    files::write(&dir.join(ROM), &RomFile(rom.file().into()))?;
    keep_firmware(dir, rom)?;
    keep_hack(dir, rom)?;
    if !dir.join(PROFILE).exists() {
        // Nothing was given so far, so all that a profile comes to say is an edit.
        files::write_bytes(&dir.join(GIVEN), b"")?;
    }
    write_record(dir, rom, source_name)
}

/// Makes a damaged record again from the ROM.
pub(crate) fn rebuild_record(dir: &Path, source_name: &str) -> Result<()> {
    write_record(dir, &read_rom(dir)?, source_name)
}

fn write_record(dir: &Path, rom: &Rom, source_name: &str) -> Result<()> {
    let record = Record {
        rom: rom.hash(),
        platform: rom.platform(),
        source_name: source_name.into(),
    };
    files::write(&dir.join(RECORD), &record)
}

fn read_rom(dir: &Path) -> Result<Rom> {
    let path = dir.join(ROM);
    let dump = Dump::load_as_it_lies(&files::read::<RomFile>(&path)?.0);
    dump.and_then(Rom::of).at(&path)
}

fn read_hack(dir: &Path) -> Result<Option<Hack>> {
    let file = files::read_optional::<HackFile>(&dir.join(HACK));
    let file = file.map_err(|error| {
        error.advising("add the game again with its patch, or delete this file")
    })?;
    Ok(file.map(|file| file.0))
}

/// The first patch that a game was made with stays, unless its file is damaged.
fn keep_hack(dir: &Path, rom: &Rom) -> Result<()> {
    match rom.hack() {
        Some(hack) if !matches!(read_hack(dir), Ok(Some(_))) => {
            files::write(&dir.join(HACK), &HackFile(hack.clone()))
        }
        _ => Ok(()),
    }
}

/// All the firmware that a game has been given. It is never published.
#[derive(Default, Serialize, Deserialize)]
struct FirmwareFile(Vec<Vec<u8>>);

impl Stored for FirmwareFile {
    const KIND: Kind = Kind {
        magic: *b"MFRM",
        version: 1,
        name: "stored firmware",
        max_bytes: 16 * Firmware::MAX_BYTES,
    };
}

fn read_firmware(dir: &Path) -> Result<Vec<Firmware>> {
    let path = dir.join(FIRMWARE);
    let file = path.exists().then(|| files::read::<FirmwareFile>(&path));
    let file = file.transpose()?.unwrap_or_default();
    Ok(file.0.iter().map(|bytes| Firmware::new(bytes)).collect())
}

/// Adds the firmware that is at hand for `rom`. It replaces a damaged file.
fn keep_firmware(dir: &Path, rom: &Rom) -> Result<()> {
    let kept = read_firmware(dir).unwrap_or_default();
    let new = Vec::from_iter(rom.firmware().iter().filter(|of| !kept.contains(of)));
    if new.is_empty() {
        return Ok(());
    }
    let all = kept.iter().chain(new).map(|of| of.bytes().to_vec());
    files::write(&dir.join(FIRMWARE), &FirmwareFile(all.collect()))
}

/// One game of a library.
#[derive(Clone, Debug)]
pub struct Game {
    folder: GameFolder,
    aliases: Vec<String>,
    record: Record,
    profile: Arc<Profile>,
    profile_notes: Vec<String>,
}

impl Game {
    pub(crate) fn open(folder: GameFolder, former: &Names) -> Result<Self> {
        Self::open_without_profile(folder, former)?.with_stored_profile()
    }

    pub(crate) fn open_without_profile(folder: GameFolder, former: &Names) -> Result<Self> {
        if !is_game(folder.dir()) {
            return Err(LOST).at(folder.dir());
        }
        let record = read_record(folder.dir())
            .map_err(|error| error.advising("`moments verify` rebuilds it"))?;
        let aliases = former
            .of(record.rom)
            .filter(|alias| *alias != folder.name());
        Ok(Self {
            aliases: aliases.cloned().collect(),
            folder,
            record,
            profile: Arc::default(),
            profile_notes: Vec::new(),
        })
    }

    /// What its profile file says now.
    pub(crate) fn read_profile(&self) -> Result<Profile> {
        match self.profile_path() {
            path if path.exists() => Ok(ProfileFile::read(&path)?.profile_on(self.platform())),
            _ => Ok(Profile::default()),
        }
    }

    pub(crate) fn with_stored_profile(self) -> Result<Self> {
        Ok(Self {
            profile: self.read_profile()?.into(),
            ..self
        })
    }

    pub(crate) fn with_profile(self, profile: &ProfileFile) -> Result<Self> {
        Ok(Self {
            profile_notes: self.merge_profile(profile)?,
            ..self.with_stored_profile()?
        })
    }

    /// Where the profile that it was just given met an edit of its own, in sentences for the
    /// publisher.
    pub fn profile_notes(&self) -> &[String] {
        &self.profile_notes
    }

    /// Replaces the library's copy of the ROM if that is damaged, and keeps any new firmware or patch.
    pub(crate) fn restore_rom(&self, rom: &Rom) -> Result<()> {
        keep_firmware(self.dir(), rom)?;
        keep_hack(self.dir(), rom)?;
        match self.rom() {
            Ok(_) => Ok(()),
            Err(_) => files::write(&self.dir().join(ROM), &RomFile(rom.file().into())),
        }
    }

    /// Its folder.
    pub fn dir(&self) -> &Path {
        self.folder.dir()
    }

    /// Its place in the library.
    pub fn folder(&self) -> &GameFolder {
        &self.folder
    }

    /// Its name in moment ids.
    pub fn name(&self) -> &str {
        self.folder.name()
    }

    /// Its former names, which still work in ids.
    pub fn aliases(&self) -> &[String] {
        &self.aliases
    }

    /// The profile's title, or else the stem of the file that it came from.
    pub fn title(&self) -> &str {
        self.profile.title.as_deref().unwrap_or(self.source_name())
    }

    /// The stem of the file that it came from.
    pub fn source_name(&self) -> &str {
        &self.record.source_name
    }

    /// Gives it the name that a catalogue of dumps has for it, in place of its file's.
    pub fn with_source_name(mut self, name: &str) -> Result<Self> {
        if self.record.source_name != name {
            self.record.source_name = name.into();
            files::write(&self.dir().join(RECORD), &self.record)?;
        }
        Ok(self)
    }

    /// How it is made from another game, if it was added with a patch.
    pub fn hack(&self) -> Result<Option<Hack>> {
        read_hack(self.dir())
    }

    /// The name that tells which game it is an edition of: its base's, if it is a hack. Damage to
    /// its patch is left for [`Self::rom`] to report.
    pub fn edition_name(&self) -> String {
        let hack = self.hack().ok().flatten();
        hack.map_or_else(|| self.source_name().into(), |hack| hack.base.name)
    }

    /// Its console.
    pub fn platform(&self) -> Platform {
        self.record.platform
    }

    /// Its identity.
    pub fn rom_hash(&self) -> RomHash {
        self.record.rom
    }

    /// Its profile, which is empty if it was given none.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// Where its profile is, or would be.
    pub fn profile_path(&self) -> PathBuf {
        self.dir().join(PROFILE)
    }

    /// Loads the library's copy of its ROM, with its firmware at hand.
    pub fn rom(&self) -> Result<Rom> {
        let rom = read_rom(self.dir())?;
        if rom.hash() != self.rom_hash() {
            return Err("this is another game's ROM").at(&self.dir().join(ROM));
        }
        Ok(rom
            .with_firmware(read_firmware(self.dir())?)
            .with_hack(self.hack()?))
    }

    /// The names of its corpora, in order.
    pub fn corpus_names(&self) -> Result<Vec<String>> {
        self.folder.corpus_names()
    }

    /// Its corpora, in order of name.
    pub fn corpora(&self) -> Result<Vec<Corpus>> {
        self.corpus_names()?
            .into_iter()
            .map(|name| Corpus::open(self, name))
            .collect()
    }

    /// The corpora that open, and a fault for each that does not.
    pub fn sound_corpora(&self) -> Result<(Vec<Corpus>, Vec<LibraryError>)> {
        let (mut corpora, mut faults) = (Vec::new(), Vec::new());
        for name in self.corpus_names()? {
            match Corpus::open(self, name) {
                Ok(corpus) => corpora.push(corpus),
                Err(fault) => faults.push(fault),
            }
        }
        Ok((corpora, faults))
    }

    /// One corpus.
    pub fn corpus(&self, name: &str) -> Result<Corpus> {
        self.folder.expect_corpus(name)?;
        let dir = self.dir().join(name);
        if !corpus::is_corpus(&dir) {
            return Err(corpus::LOST).at(&dir);
        }
        Corpus::open(self, name.into())
    }

    /// Whether all its moments show one picture, as when a ROM hangs at power-on. A game that has
    /// hardly been played may still be on its first logo, and does not count.
    pub fn is_frozen(&self) -> Result<bool> {
        const ENOUGH_FRAMES: u32 = 240;
        let (mut first, mut played) = (None, 0);
        for name in self.corpus_names()? {
            let corpus = Corpus::open(self, name)?;
            let frames = corpus.tree().moments().iter().map(|moment| moment.frame);
            played = frames.fold(played, u32::max);
            for numbers in corpus.packs() {
                // The root's picture is always black.
                for png in corpus.pngs(numbers.start.max(1)..numbers.end)? {
                    if *first.get_or_insert_with(|| png.clone()) != png {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(played >= ENOUGH_FRAMES)
    }
}
