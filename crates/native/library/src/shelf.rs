//! A publisher's own bots, and how bots have played in the library's games.

use std::fs;
use std::path::{Path, PathBuf};

use moments_bot::{Bot, BotFile, Measurements, Source};
use moments_console::RomHash;

use crate::{Library, LibraryError, Result, error::At, files, read_text};

const BOTS: &str = "bots";
const MEASURED: &str = "measured";

/// A bot that has been read from its file.
#[derive(Clone)]
pub struct ReadBot {
    /// What names it in a message or an argument.
    pub path: PathBuf,
    /// Its name and text.
    pub file: BotFile,
    /// The bot, which may be unfinished.
    pub source: Source,
}

impl ReadBot {
    /// Reads a file of any name.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into();
        Self::new(
            path.into(),
            BotFile {
                name,
                text: read_text(path, Bot::MAX_BYTES)?,
            },
        )
    }

    /// Takes the text of a file that `path` names.
    pub fn new(path: PathBuf, file: BotFile) -> Result<Self> {
        let source = Source::read(&file.text).at(&path)?;
        Ok(Self { path, file, source })
    }

    /// Itself, unless it could run in no game.
    pub fn finished(self) -> Result<Self> {
        match self.source.bot.faults().first() {
            Some(fault) => Err(LibraryError::new(&self.path, self.source.locate(fault))),
            None => Ok(self),
        }
    }

    /// Each file of a folder in order of name, as a bot or as why it is none. Hidden files and
    /// folders are left alone.
    pub fn each_in(dir: &Path) -> Result<Vec<Result<Self>>> {
        let paths = fs::read_dir(dir)
            .at(dir)?
            .map(|entry| entry.map(|entry| entry.path()).at(dir));
        let mut paths = paths.collect::<Result<Vec<_>>>()?;
        paths.retain(|path| !path.is_dir() && !files::name_of(path).starts_with('.'));
        paths.sort();
        Ok(paths.iter().map(|path| Self::read(path)).collect())
    }
}

impl Library {
    /// The folder of the publisher's bots.
    pub fn bots_dir(&self) -> PathBuf {
        self.dir().join(BOTS)
    }

    /// The publisher's bots, which must all be finished.
    pub fn bots(&self) -> Result<Vec<ReadBot>> {
        match self.bots_dir().exists() {
            true => (ReadBot::each_in(&self.bots_dir())?.into_iter())
                .map(|bot| bot?.finished())
                .collect(),
            false => Ok(Vec::new()),
        }
    }

    /// Keeps a bot, and says whether it is new. Another of the same name is never replaced.
    pub fn add_bot(&self, bot: &BotFile) -> Result<bool> {
        let (dir, name) = (self.bots_dir(), format!("{}.toml", bot.name));
        let path = dir.join(name);
        if !path.exists() {
            fs::create_dir_all(&dir).at(&dir)?;
            return files::write_bytes(&path, bot.text.as_bytes()).map(|()| true);
        }
        match ReadBot::read(&path)?.source.bot == Source::read(&bot.text).at(&path)?.bot {
            true => Ok(false),
            false => Err(LibraryError::new(
                &path,
                "another bot has this name; rename one of them",
            )),
        }
    }

    /// How bots have played in a game, if that has been measured.
    pub fn measurements(&self, rom: RomHash) -> Result<Option<Measurements>> {
        let measurements = files::read_optional(&self.measurements_path(rom));
        measurements.map_err(|error| error.advising("delete it, and run `moments bots measure`"))
    }

    /// Replaces those of their game.
    pub fn set_measurements(&self, measurements: &Measurements) -> Result<()> {
        let dir = self.bots_dir().join(MEASURED);
        fs::create_dir_all(&dir).at(&dir)?;
        files::write(&self.measurements_path(measurements.rom), measurements)
    }

    fn measurements_path(&self, rom: RomHash) -> PathBuf {
        self.bots_dir().join(MEASURED).join(format!("{rom}.bin"))
    }
}
