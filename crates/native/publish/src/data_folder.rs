//! A site's `data/` folder, and the generations in it.
//!
//! A generation is one catalog with all the files that it leads to.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::Read,
    iter,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use moments_library::{Game, HashedFolder, files};
use moments_site::{CATALOG, Catalog, CorpusEntry, GameEntry, HackEntry, HackFile, RomFile};
use moments_stored::{Address, Kind, Stored, decode, encode};
use serde::{Deserialize, Serialize};

use crate::{
    Report, Result, Size, atlas, examples,
    game_files::{GameFiles, WrittenGame},
    plan::Plan,
    search_files::SearchFiles,
};

const GENERATIONS: &str = "generations.bin";

/// What one catalog leads to.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Generation {
    /// The hash of its catalog.
    catalog: Option<Address>,
    files: BTreeSet<Address>,
    /// By key, so that a game that has not changed is not packed and encrypted again.
    games: BTreeMap<Address, WrittenGame>,
}

/// The generation that was published last, then the one before it, which open tabs may still use.
/// It is written before the catalog, so after a crash the site may be at either.
#[derive(Default, Serialize, Deserialize)]
struct Generations(Vec<Generation>);

impl Stored for Generations {
    const KIND: Kind = Kind {
        magic: *b"MGEN",
        version: 1,
        name: "list of generations",
        max_bytes: 256 << 20,
    };
}

/// A data folder that a new generation is being written to. Visitors see none of that until
/// [`DataFolder::switch_to`].
pub struct DataFolder {
    folder: HashedFolder,
    is_site: bool,
    /// The catalog that the site has now, its generation and the one before.
    catalog: Option<Catalog>,
    live: Generation,
    previous: Option<Generation>,
    next: Mutex<Generation>,
}

impl DataFolder {
    /// Opens a folder that may hold earlier generations. Nothing is written.
    pub fn open(dir: &Path) -> Result<Self> {
        let folder = HashedFolder::new(dir);
        let file = files::read_limited(&dir.join(CATALOG), Catalog::KIND.max_bytes).ok();
        let catalog = file.as_ref().and_then(|file| decode::<Catalog>(file).ok());
        let address = file.as_deref().map(Address::of);
        let Generations(known) = files::read(&dir.join(GENERATIONS)).unwrap_or_default();
        // If the catalog is lost or damaged, it was most likely the last one.
        let is_later = |known: &Generation| catalog.is_some() && known.catalog != address;
        let mut known = known.into_iter().skip_while(is_later);
        let (live, previous) = (known.next(), known.next());
        let present = folder.list()?;
        let is_site = catalog.is_some() || live.is_some() || file.is_some() && !present.is_empty();
        // Without its list, a catalog may lead to any file.
        let live = live.unwrap_or_else(|| Generation {
            catalog: address,
            files: if is_site { present } else { BTreeSet::new() },
            ..Generation::default()
        });
        Ok(Self {
            folder,
            is_site,
            catalog,
            live,
            previous,
            next: Mutex::default(),
        })
    }

    /// Whether a site's data has been published here, even if its catalog is now of no use.
    pub fn is_site(&self) -> bool {
        self.is_site
    }

    /// Whether a path has the name of a data file.
    pub fn holds(&self, path: &Path) -> bool {
        HashedFolder::hash_in_name(path).is_some()
    }

    /// Where the catalog is, or would be.
    pub fn catalog_path(&self) -> PathBuf {
        self.folder.dir().join(CATALOG)
    }

    /// The corpora that were last published, as far as the list of generations tells.
    pub fn live_corpora(&self) -> impl Iterator<Item = &CorpusEntry> {
        self.live.games.values().flat_map(|game| &game.corpora)
    }

    /// The catalog that visitors get now, if there is one.
    pub fn catalog(&self) -> Option<&Catalog> {
        self.catalog.as_ref()
    }

    /// Writes one data file.
    pub fn put(&self, file: &[u8]) -> Result<Address> {
        let address = self.folder.put(file)?;
        self.next().files.insert(address);
        Ok(address)
    }

    fn next(&self) -> MutexGuard<'_, Generation> {
        self.next.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes the files of one game and its corpora.
    pub fn put_game(&self, game: &Game, search: &SearchFiles, plan: Plan) -> Result<GameEntry> {
        let source = GameFiles::open(game, plan)?;
        let is_sound =
            |known: &&WrittenGame| (known.files.iter()).all(|&file| self.folder.get(file).is_ok());
        let mut written = match self.live.games.get(&source.key()).filter(is_sound) {
            Some(known) => known.clone(),
            None => source.write(&self.folder)?,
        };
        // An atlas is among its game's files, and so holds for as long as they do.
        let known = (self.catalog.as_ref()).and_then(|live| live.game_with(game.rom_hash())?.atlas);
        let atlas = match known.filter(|atlas| written.files.contains(atlas)) {
            Some(known) => known,
            None => atlas::write(&source.corpora, search, plan, |file| {
                let address = self.folder.put(file)?;
                written.files.insert(address);
                Ok(address)
            })?,
        };
        let profile = game.profile();
        let rom = if profile.redistributable {
            source.rom.file()
        } else {
            &[]
        };
        let entry = GameEntry {
            name: game.name().into(),
            aliases: game.aliases().into(),
            title: game.title().into(),
            source_name: game.source_name().into(),
            platform: game.platform(),
            rom_hash: game.rom_hash(),
            dump_sha256: Some(source.rom.sha256()),
            licence: profile.licence.clone(),
            rom: self.put_in_parts(rom)?,
            variables: profile.variables.clone(),
            corpora: written.corpora.clone(),
            cover: examples::cover(&source.corpora)?,
            credit: profile.credit.clone(),
            atlas: Some(atlas),
        };
        let mut next = self.next();
        next.files.extend(&written.files);
        next.games.insert(written.key, written);
        Ok(entry)
    }

    /// Writes a hack's patch, if that is wanted and the site is not to hold the hack's own ROM.
    pub fn put_hack(&self, game: &Game, with_patch: bool) -> Result<Option<HackEntry>> {
        let Some(hack) = game.hack()? else {
            return Ok(None);
        };
        let base = hack.base.clone();
        let patch = match with_patch && !game.profile().redistributable {
            true => self.put_in_parts(&encode(&HackFile(hack)))?,
            false => Vec::new(),
        };
        Ok(Some(HackEntry {
            rom: game.rom_hash(),
            base,
            patch,
        }))
    }

    fn put_in_parts(&self, file: &[u8]) -> Result<Vec<Address>> {
        let parts = file.chunks(RomFile::PART_BYTES);
        parts
            .map(|part| self.put(&encode(&RomFile(part.into()))))
            .collect()
    }

    /// What the data folder would come to with `catalog` and what has been written, alone.
    pub fn size_with(&self, catalog: &Catalog) -> Size {
        let next = self.next().clone();
        folder_size(&encode(catalog), &Generations(vec![next]))
    }

    /// The path and length of the largest file that has been written.
    pub fn largest_file(&self) -> Option<(PathBuf, u64)> {
        let file = *self.next().files.iter().max_by_key(|file| file.bytes)?;
        Some((self.folder.path(file), file.bytes.into()))
    }

    /// Deletes what has been written, and leaves the site as it was.
    pub fn discard(&self) -> Result<()> {
        *self.next() = Generation::default();
        self.folder.sync()?;
        let kept = iter::once(&self.live).chain(&self.previous);
        let files = kept.flat_map(|generation| &generation.files);
        Ok(self.folder.retain(files)?)
    }

    /// Switches the site to `catalog`. The generation before stays if both fit in `limit`, and all
    /// older files go. The report covers the files, and leaves the counts of games to the caller.
    ///
    /// `write_app` comes just before the catalog, when the folder is already known as a site.
    pub fn switch_to(
        self,
        catalog: &Catalog,
        limit: Size,
        write_app: impl FnOnce() -> Result<()>,
    ) -> Result<Report> {
        let file = encode(catalog);
        let next = Generation {
            catalog: Some(Address::of(&file)),
            ..self.next().clone()
        };
        let mut report = Report {
            size: next
                .files
                .iter()
                .map(|file| Size::of_file(file.bytes))
                .sum(),
            new_files: next.files.difference(&self.live.files).count(),
            ..Report::default()
        };
        for game in next.games.values() {
            report.pictures.add(game.pictures);
            report.keyframes.add(game.keyframes);
        }

        let mut previous = if next.catalog == self.live.catalog {
            self.previous
        } else {
            Some(self.live).filter(|live| live.catalog.is_some())
        };
        if let Some(previous) = &mut previous {
            // A ROM must go as soon as its profile no longer allows it, whatever still leads to it.
            let may_stay =
                |file: &Address| next.files.contains(file) || !is_rom(&self.folder.path(*file));
            previous.files.retain(may_stay);
            previous.games.clear();
        }
        let mut generations = Generations(iter::once(next).chain(previous).collect());
        if generations.0.len() > 1 && !folder_size(&file, &generations).fits(limit) {
            generations.0.truncate(1);
            report.previous_dropped = true;
        }

        let dir = self.folder.dir();
        self.folder.sync()?;
        files::write(&dir.join(GENERATIONS), &generations)?;
        write_app()?;
        files::write_bytes(&dir.join(CATALOG), &file)?;
        let kept = generations
            .0
            .iter()
            .flat_map(|generation| &generation.files);
        self.folder.retain(kept)?;
        Ok(report)
    }
}

/// A file that cannot be told from a ROM counts as one.
fn is_rom(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    read.is_err() || magic == RomFile::KIND.magic
}

fn folder_size(catalog: &[u8], generations: &Generations) -> Size {
    let files: BTreeSet<&Address> = (generations.0.iter())
        .flat_map(|generation| &generation.files)
        .collect();
    let entries = [catalog.len(), encode(generations).len()].map(|bytes| bytes as u32);
    (files.iter().map(|file| file.bytes).chain(entries))
        .map(Size::of_file)
        .sum()
}
