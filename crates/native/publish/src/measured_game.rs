//! What would a game come to on a site?

use moments_console::RomHash;
use moments_library::{Footprint, Game};

use crate::{Size, atlas, game_files::PICTURE_PACK_BYTES, plan::Plan};

/// About what a keyframe pack comes to once deflated.
const DEFLATED_KEYFRAME_PACK_BYTES: usize = 150_000;
/// A tree, its columns and a manifest.
const SMALL_FILES_A_CORPUS: usize = 3;

/// A game with the sizes of its corpora. Its trees are not kept, as a whole library's may not fit
/// in memory.
pub struct MeasuredGame {
    game: Game,
    corpora: Vec<MeasuredCorpus>,
    /// The length of its ROM, if the site is to hold it.
    rom_bytes: Option<u64>,
}

struct MeasuredCorpus {
    name: String,
    moments: u32,
    /// A library encodes these files much as a site does.
    footprint: Footprint,
}

impl MeasuredGame {
    pub fn of(game: Game) -> moments_library::Result<Self> {
        let corpora = game.corpora()?.into_iter().map(|corpus| MeasuredCorpus {
            name: corpus.name().into(),
            moments: corpus.tree().moments().len() as u32,
            footprint: corpus.footprint(),
        });
        Ok(Self {
            corpora: corpora.collect(),
            rom_bytes: (game.profile().redistributable).then(|| game.rom_footprint()),
            game,
        })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// How many moments its corpora have in all.
    pub fn moments(&self) -> u64 {
        (self.corpora.iter().map(|corpus| u64::from(corpus.moments))).sum()
    }

    /// How many moments the corpus of this name has, if the game has one.
    pub fn moments_in(&self, name: &str) -> Option<u32> {
        let corpus = self.corpora.iter().find(|corpus| corpus.name == name)?;
        Some(corpus.moments)
    }

    /// Whether it is the game of this ROM, and has or had this name.
    pub fn answers_to(&self, name: &str, rom: RomHash) -> bool {
        let game = &self.game;
        game.rom_hash() == rom
            && (game.name() == name || game.aliases().iter().any(|alias| alias == name))
    }

    /// About what it comes to under a plan, without its search files.
    pub fn estimate(&self, plan: Plan) -> Size {
        let (bundles, thinning) = (plan.bundle_sizes(), plan.thinning());
        let kept = |bytes: fn(&Footprint) -> u64, every: u32| {
            let share = move |all: u64| all.checked_div(every.into()).unwrap_or(0);
            (self.corpora.iter()).map(move |corpus| share(bytes(&corpus.footprint)))
        };
        let pictures = packed(
            kept(|footprint| footprint.pictures, thinning.pictures),
            PICTURE_PACK_BYTES,
            bundles.pictures,
        );
        let keyframes = packed(
            kept(|footprint| footprint.keyframes, thinning.keyframes),
            DEFLATED_KEYFRAME_PACK_BYTES,
            bundles.keyframes,
        );
        let bytes: u64 = kept(|footprint| footprint.tree, 1).sum();
        let files = match bundles.others {
            0 => SMALL_FILES_A_CORPUS * self.corpora.len(),
            bundle => (bytes as usize).div_ceil(bundle),
        };
        let rom = self.rom_bytes.map_or(Size::default(), Size::of_file);
        let picture_bytes = kept(|footprint| footprint.pictures, 1).sum();
        let atlas = atlas::estimate(self.moments(), picture_bytes, plan);
        pictures + keyframes + Size { files, bytes } + rom + atlas
    }
}

/// What the bytes of each corpus come to in packs of one size, joined into bundles of another.
fn packed(corpora: impl Iterator<Item = u64> + Clone, pack: usize, bundle: usize) -> Size {
    let bytes: u64 = corpora.clone().sum();
    let files = match bundle {
        0 => corpora.map(|bytes| bytes.div_ceil(pack as u64)).sum(),
        // A bundle is closed before the pack that would overfill it.
        _ => bytes.div_ceil((bundle - pack / 2) as u64),
    } as usize;
    Size { files, bytes }
}
