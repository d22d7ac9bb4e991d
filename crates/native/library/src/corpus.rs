use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use image::RgbImage;
use moments_console::{Console, power_on};
use moments_replay::{Replay, Script};
use moments_site::{Columns, PicturePack};
use moments_stored::{Kind, Stored};
use moments_tree::{CorpusId, Moment, MomentNumber, MomentTree, Origin, Variable};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Game, Result,
    error::At,
    files,
    pack::{self, Pack, RamPack, StatePack},
    picture,
};

pub(crate) const TREE: &str = "tree.bin";
pub(crate) const ORIGIN: &str = "origin.bin";
pub(crate) const CHECKPOINT: &str = "checkpoint.bin";

pub(crate) const LOST: &str =
    "the corpus is missing; restore its folder, crawl it again, or `moments remove` it";

/// Whether a folder holds a corpus. The checkpoint is written after the tree, so one without a
/// tree marks a damaged corpus and not an unfinished one.
pub(crate) fn is_corpus(dir: &Path) -> bool {
    dir.join(TREE).is_file() || dir.join(CHECKPOINT).is_file()
}

#[derive(Serialize, Deserialize)]
pub(crate) struct OriginFile(pub Origin);

impl Stored for OriginFile {
    const KIND: Kind = Kind {
        magic: *b"MORI",
        version: 1,
        name: "corpus origin",
        max_bytes: 4 << 20,
    };
}

/// Where a crawl stood when its tree had this many moments.
#[derive(Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub moments: u32,
    #[serde(with = "serde_bytes")]
    pub crawler: Vec<u8>,
}

impl Stored for Checkpoint {
    const KIND: Kind = Kind {
        magic: *b"MCHK",
        version: 1,
        name: "crawl checkpoint",
        max_bytes: 512 << 20,
    };
}

/// What one crawl of one game made. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Corpus {
    game: Game,
    name: String,
    dir: PathBuf,
    origin: Origin,
    tree: Arc<MomentTree>,
}

impl Corpus {
    pub(crate) fn open(game: &Game, name: String) -> Result<Self> {
        let dir = game.dir().join(&name);
        let OriginFile(origin) = files::read(&dir.join(ORIGIN))?;
        let tree = Arc::new(files::read(&dir.join(TREE))?);
        Ok(Self {
            game: game.clone(),
            name,
            dir,
            origin,
            tree,
        })
    }

    /// Its game.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Its name in moment ids.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// How it was made.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Stores a corrected origin, such as how far a movie is verified.
    pub fn set_origin(&mut self, origin: Origin) -> Result<()> {
        files::write(&self.dir.join(ORIGIN), &OriginFile(origin.clone()))?;
        self.origin = origin;
        Ok(())
    }

    /// Its moments.
    pub fn tree(&self) -> &MomentTree {
        &self.tree
    }

    /// One moment, or an error that says how many there are.
    pub fn moment(&self, number: MomentNumber) -> Result<&Moment> {
        let last = self.tree.moments().len() - 1;
        let absent = || format!("there is no moment {number}; the corpus has 0 to {last}");
        self.tree.get(number).ok_or_else(absent).at(&self.dir)
    }

    /// Its id.
    pub fn id(&self) -> CorpusId {
        CorpusId::new(self.game.name(), &self.name)
    }

    /// What the crawler last committed, if anything.
    pub fn checkpoint(&self) -> Result<Option<Vec<u8>>> {
        let checkpoint: Option<Checkpoint> = files::read_optional(&self.dir.join(CHECKPOINT))?;
        Ok(checkpoint.map(|checkpoint| checkpoint.crawler))
    }

    /// The ranges of moments that share files, and so are cheapest to read together.
    pub fn packs(&self) -> Vec<Range<u32>> {
        pack::ranges(self.tree.moments().len() as u32)
    }

    /// One moment's picture.
    pub fn picture(&self, number: MomentNumber) -> Result<RgbImage> {
        self.moment(number)?;
        Ok(self.pictures(number.0..number.0 + 1)?.remove(0))
    }

    /// The pictures of a range of moments.
    pub fn pictures(&self, numbers: Range<u32>) -> Result<Vec<RgbImage>> {
        self.read(numbers, |pack: &PicturePack, number| {
            picture::decode(pack.png(number)?).ok()
        })
    }

    /// One moment's picture, as a PNG file.
    pub fn png(&self, number: MomentNumber) -> Result<Vec<u8>> {
        Ok(self.pngs(number.0..number.0 + 1)?.remove(0))
    }

    /// The pictures of a range of moments, as PNG files.
    pub fn pngs(&self, numbers: Range<u32>) -> Result<Vec<Vec<u8>>> {
        self.read(numbers, |pack: &PicturePack, number| {
            Some(pack.png(number)?.to_vec())
        })
    }

    /// One moment's work RAM.
    pub fn ram(&self, number: MomentNumber) -> Result<Vec<u8>> {
        self.moment(number)?;
        Ok(self.rams(number.0..number.0 + 1)?.remove(0))
    }

    /// The work RAM of a range of moments.
    pub fn rams(&self, numbers: Range<u32>) -> Result<Vec<Vec<u8>>> {
        self.read(numbers, |pack: &RamPack, number| pack.0.get(number))
    }

    /// The value of each of the profile's variables at each moment.
    pub fn columns(&self) -> Result<Columns> {
        self.columns_of(&self.game.profile().variables)
    }

    /// The value of each of these variables at each moment.
    pub fn columns_of(&self, variables: &[Variable]) -> Result<Columns> {
        if variables.is_empty() {
            return Ok(Columns::default());
        }
        let row = |ram: &Vec<u8>| -> Result<Vec<i64>> {
            let values: Option<_> = variables
                .iter()
                .map(|variable| variable.read(ram))
                .collect();
            values
                .ok_or("a variable is past the end of work RAM")
                .at(&self.game.profile_path())
        };
        let packs: Vec<Vec<Vec<i64>>> = (self.packs().into_par_iter())
            .map(|numbers| self.rams(numbers)?.iter().map(row).collect())
            .collect::<Result<_>>()?;
        let column = |index: usize| packs.iter().flatten().map(|row| row[index]).collect();
        Ok(Columns((0..variables.len()).map(column).collect()))
    }

    /// A console at exactly this moment, with its picture drawn.
    pub fn replay(&self, number: MomentNumber) -> Result<Box<dyn Console>> {
        self.moment(number)?;
        let script = Script::through(&self.tree, number).at(&self.dir.join(TREE))?;
        Ok(self.replay_at(&script, script.end())?.into_console())
    }

    /// A replay of a script through this corpus, at one of its frames.
    pub fn replay_at(&self, script: &Script, frame: u32) -> Result<Replay> {
        let tree_path = self.dir.join(TREE);
        let rom = self.game.rom()?;
        let console = power_on(&rom, script.setup()).at(&tree_path)?;
        let encoding = console.state_encoding();
        let mut replay = Replay::new(console, script).at(&tree_path)?;
        let keyframe = |start| {
            StatePack::read(&self.dir, start)
                .ok()?
                .keyframe(start, encoding)
        };
        let starts = script.waypoints_between(0, frame).map(|at| at.number);
        pack::jump(&mut replay, script, &self.tree, starts, keyframe);
        replay.seek(script, frame).at(&tree_path)?;
        Ok(replay)
    }

    /// Gives `visit` some moments' pictures one at a time, which is faster than holding them all.
    pub fn map_pictures<T>(
        &self,
        numbers: impl IntoIterator<Item = u32>,
        mut visit: impl FnMut(u32, RgbImage) -> T,
    ) -> Result<Vec<T>> {
        self.read(numbers, |pack: &PicturePack, number| {
            Some(visit(number.0, picture::decode(pack.png(number)?).ok()?))
        })
    }

    /// The same for their work RAM.
    pub fn map_rams<T>(
        &self,
        numbers: impl IntoIterator<Item = u32>,
        mut visit: impl FnMut(u32, Vec<u8>) -> T,
    ) -> Result<Vec<T>> {
        self.read(numbers, |pack: &RamPack, number| {
            Some(visit(number.0, pack.0.get(number)?))
        })
    }

    fn read<P: Pack, T>(
        &self,
        numbers: impl IntoIterator<Item = u32>,
        mut entry: impl FnMut(&P, MomentNumber) -> Option<T>,
    ) -> Result<Vec<T>> {
        let numbers: Vec<MomentNumber> = numbers.into_iter().map(MomentNumber).collect();
        let mut entries = Vec::with_capacity(numbers.len());
        for together in numbers.chunk_by(|a, b| a.0 / pack::MOMENTS == b.0 / pack::MOMENTS) {
            let pack = P::read(&self.dir, together[0])?;
            for &number in together {
                let absent = || format!("it lacks moment {number}");
                match entry(&pack, number).ok_or_else(absent) {
                    Ok(entry) => entries.push(entry),
                    Err(cause) => return Err(cause).at(&P::path(&self.dir, number)),
                }
            }
        }
        Ok(entries)
    }
}
