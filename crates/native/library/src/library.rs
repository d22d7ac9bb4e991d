use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use moments_console::{Rom, RomHash};

use crate::{
    Corpus, Game, GameFolder, LibraryError, ProfileFile, Result,
    error::At,
    files, game,
    inventory::Inventory,
    layout::{GAMES, INDEX, MARKER, NAMES, REMOVED},
    lock::Lock,
    marker,
    names::{self, Names},
};

/// A publisher's folder of games.
#[derive(Clone, Debug)]
pub struct Library {
    dir: PathBuf,
    _lock: Option<Arc<Lock>>,
}

impl Library {
    /// Whether a folder holds a library, or did before its marker was lost. Removing the last game
    /// leaves a record of it.
    pub fn exists(dir: &Path) -> bool {
        let has_games = |games: Vec<String>| !games.is_empty();
        dir.join(MARKER).exists()
            || dir.join(REMOVED).is_dir() && dir.join(GAMES).is_dir()
            || files::folders(&dir.join(GAMES), game::is_game).is_ok_and(has_games)
    }

    /// Opens a library to read. A damaged marker is left for `verify` to report.
    pub fn open(dir: &Path) -> Result<Self> {
        if !Self::exists(dir) {
            return Err("no library here; `moments add ROM` makes one").at(dir);
        }
        marker::refuse_later_layout(dir)?;
        Ok(Self {
            dir: dir.into(),
            _lock: None,
        })
    }

    /// Opens a library to write, making it if need be. Only one command at a time can.
    pub fn lock(dir: &Path) -> Result<Self> {
        fs::create_dir_all(dir).at(dir)?;
        marker::refuse_later_layout(dir)?;
        let lock = Lock::take(dir)?;
        if !Self::exists(dir) {
            marker::write(dir)?;
        }
        Ok(Self::open(dir)?.holding(lock))
    }

    /// Keeps writers out of a library that may be read-only, for a command that writes to it only
    /// to repair or index it.
    pub fn lock_even_read_only(dir: &Path) -> Result<Self> {
        Ok(Self::open(dir)?.holding(Lock::take_even_read_only(dir)?))
    }

    fn holding(self, lock: Lock) -> Self {
        Self {
            _lock: Some(lock.into()),
            ..self
        }
    }

    /// Its folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The folder of its search files.
    pub fn index_dir(&self) -> PathBuf {
        self.dir.join(INDEX)
    }

    /// The folders in which it keeps its own files, and nobody else's.
    pub fn own_folders(&self) -> [PathBuf; 4] {
        let [games, index, removed] = [GAMES, INDEX, REMOVED].map(|name| self.dir.join(name));
        [games, index, removed, self.bots_dir()]
    }

    /// The names of its games, in order.
    pub fn game_names(&self) -> Result<Vec<String>> {
        files::folders(&self.dir.join(GAMES), game::is_game)
    }

    /// The folder of every game, in order of name.
    pub fn folders(&self) -> Result<Vec<GameFolder>> {
        let names = self.game_names()?.into_iter();
        Ok(names.map(|name| self.folder_named(name)).collect())
    }

    /// One game's folder, by the game's name, a former name, or anything with such a slug, as its
    /// file's stem has. The game may be damaged, or lost.
    pub fn folder(&self, name: &str) -> Result<GameFolder> {
        let slug = slug::slugify(name);
        if !slug.is_empty() && game::is_game(&self.dir.join(GAMES).join(&slug)) {
            return Ok(self.folder_named(slug));
        }
        let inventory = self.inventory();
        let last_seen = inventory.named(&slug).map(|(rom, _)| rom);
        let Some(rom) = last_seen.or(self.aliases().0.get(&slug).copied()) else {
            return Err(format!("the library has no game named {name:?}")).at(&self.dir);
        };
        let lost = (inventory.games.get(&rom))
            .map(|game| GameFolder::new(&self.dir, game.name.clone(), Some(rom)));
        let folder = self.folder_with(rom)?.or(lost);
        (folder.ok_or_else(|| format!("the game {name:?} was removed"))).at(&self.dir)
    }

    /// Every game, in order of name. One that does not open is an error.
    pub fn games(&self) -> Result<Vec<Game>> {
        self.each_game()?.map(|(_, game)| game).collect()
    }

    /// Every game's folder, with the game or what keeps it from opening.
    pub fn each_game(&self) -> Result<impl Iterator<Item = (GameFolder, Result<Game>)> + use<>> {
        let (folders, former) = (self.folders()?.into_iter(), self.aliases());
        Ok(folders.map(move |folder| (folder.clone(), Game::open(folder, &former))))
    }

    /// One game, by any name that [`Self::folder`] takes.
    pub fn game(&self, name: &str) -> Result<Game> {
        Game::open(self.folder(name)?, &self.aliases())
    }

    /// The game with this ROM, if the library has it.
    pub fn game_with(&self, rom: RomHash) -> Result<Option<Game>> {
        let open = |folder| Game::open(folder, &self.aliases());
        self.folder_with(rom)?.map(open).transpose()
    }

    /// Every corpus of every game. One that does not open is an error.
    pub fn corpora(&self) -> Result<Vec<Corpus>> {
        let (corpora, faults) = self.sound_corpora()?;
        faults.into_iter().next().map_or(Ok(corpora), Err)
    }

    /// Every corpus that opens, and a fault for each game or corpus that does not.
    pub fn sound_corpora(&self) -> Result<(Vec<Corpus>, Vec<LibraryError>)> {
        let (mut corpora, mut faults) = (Vec::new(), Vec::new());
        for (_, game) in self.each_game()? {
            match game.and_then(|game| game.sound_corpora()) {
                Ok((sound, damaged)) => {
                    corpora.extend(sound);
                    faults.extend(damaged);
                }
                Err(fault) => faults.push(fault),
            }
        }
        Ok((corpora, faults))
    }

    /// One corpus.
    pub fn corpus(&self, game: &str, name: &str) -> Result<Corpus> {
        self.game(game)?.corpus(name)
    }

    /// Finds the game with this ROM, or adds it under a name made from `stem`. A profile is merged
    /// with the edits of the game's own; see [`Game::profile_notes`].
    pub fn add_game(&self, rom: &Rom, stem: &str, profile: Option<&ProfileFile>) -> Result<Game> {
        let game = self.add_game_as(rom, stem, stem)?;
        match profile {
            Some(profile) => game.with_profile(profile),
            None => Ok(game),
        }
    }

    pub(crate) fn add_game_as(&self, rom: &Rom, name: &str, source_name: &str) -> Result<Game> {
        if let Some(game) = self.game_with(rom.hash())? {
            game.restore_rom(rom)?;
            return Ok(game);
        }
        let (former, inventory) = (self.former_names()?, self.inventory());
        let is_free = |name: &str| self.may_name(&former, &inventory, name, rom.hash());
        // A game whose folder was lost comes back under the name that its ids have.
        let name = match inventory.games.get(&rom.hash()) {
            Some(lost) if is_free(&lost.name) => lost.name.clone(),
            _ => names::choose_name(name, rom.hash(), is_free),
        };
        let folder = GameFolder::new(&self.dir, name, Some(rom.hash()));
        game::create(folder.dir(), rom, source_name)?;
        Game::open(folder, &former)
    }

    /// Gives a game another name. The old one stays as an alias, so its ids keep working. Returns
    /// the new name and all aliases.
    pub fn rename(&self, game: &GameFolder, name: &str) -> Result<(String, Vec<String>)> {
        let new = names::name_from(name);
        if new.is_empty() {
            return Err(format!("{name:?} has no letter or digit to make a name of")).at(&self.dir);
        }
        let Some(rom) = game.rom_hash().filter(|_| game.dir().exists()) else {
            return Err(game::LOST).at(game.dir());
        };
        if !self.may_name(&self.former_names()?, &self.inventory(), &new, rom) {
            return Err(format!("{new:?} is or was the name of another game")).at(&self.dir);
        }
        self.reserve(rom, &[game.name(), &new])?;
        let former = self.former_names()?;
        if new != game.name() {
            let dir = self.dir.join(GAMES).join(&new);
            // A killed `add` may have left the start of a game there.
            files::remove_folder(&dir)?;
            files::rename(game.dir(), &dir)?;
        }
        let aliases = former.of(rom).filter(|alias| **alias != new);
        let aliases = aliases.cloned().collect();
        Ok((new, aliases))
    }

    /// Binds names to a game for good, and gives back those that belong to another.
    pub(crate) fn reserve<'a>(&self, rom: RomHash, names: &[&'a str]) -> Result<Vec<&'a str>> {
        let (mut former, inventory) = (self.former_names()?, self.inventory());
        let (free, taken): (Vec<&str>, _) =
            (names.iter()).partition(|name| self.may_name(&former, &inventory, name, rom));
        if !free.is_empty() {
            (former.0).extend(free.into_iter().map(|name| (name.into(), rom)));
            files::write(&self.dir.join(NAMES), &former)?;
            Inventory::edit(&self.dir, |inventory| {
                inventory.names = Some(former);
                Ok(())
            })?;
        }
        Ok(taken)
    }

    /// What `names.bin` says or, if that is lost or damaged, the inventory's copy of it.
    pub(crate) fn former_names(&self) -> Result<Names> {
        match files::read_optional(&self.dir.join(NAMES)) {
            Ok(Some(names)) => Ok(names),
            Ok(None) => Ok(self.inventory().names.unwrap_or_default()),
            Err(fault) => self.inventory().names.ok_or(fault),
        }
    }

    /// The former names, for a reader, who can do without them.
    pub(crate) fn aliases(&self) -> Names {
        self.former_names().unwrap_or_default()
    }

    fn inventory(&self) -> Inventory {
        Inventory::read(&self.dir)
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    fn may_name(&self, former: &Names, inventory: &Inventory, name: &str, rom: RomHash) -> bool {
        let dir = self.dir.join(GAMES).join(name);
        former.0.get(name).is_none_or(|owner| *owner == rom)
            && inventory.named(name).is_none_or(|(owner, _)| owner == rom)
            && (!game::is_game(&dir) || game::rom_hash_in(&dir) == Some(rom))
    }

    fn folder_named(&self, name: String) -> GameFolder {
        let rom = game::rom_hash_in(&self.dir.join(GAMES).join(&name));
        let rom = rom.or_else(|| self.inventory().named(&name).map(|(rom, _)| rom));
        GameFolder::new(&self.dir, name, rom)
    }

    fn folder_with(&self, rom: RomHash) -> Result<Option<GameFolder>> {
        let mut folders = (self.game_names()?.into_iter()).map(|name| self.folder_named(name));
        Ok(folders.find(|folder| folder.rom_hash() == Some(rom)))
    }
}
