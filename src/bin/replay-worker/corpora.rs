//! The site's trees and maps, and the views of them that the page draws.

use std::rc::Rc;

use image::RgbImage;
use moments_app::{
    failure::{Result, fail},
    messages::{Chart, Point, Still, replay::Neighbour},
    picture::{png, png_url, thumbnail_url},
    site::{Need, Site, entry},
    worker::Caller,
};
use moments_index::{Map, Thumbnail};
use moments_site::{CorpusEntry, CorpusManifest, GameEntry, HackEntry};
use moments_tree::{CorpusId, MomentId, MomentNumber, MomentTree};

pub struct Corpora {
    pub site: &'static Site,
}

/// One corpus, loaded.
#[derive(Clone)]
pub struct Corpus {
    pub game: &'static GameEntry,
    pub hack: Option<&'static HackEntry>,
    pub entry: &'static CorpusEntry,
    pub manifest: Rc<CorpusManifest>,
    pub tree: Rc<MomentTree>,
}

impl Corpus {
    /// Its id under the game's present name.
    pub fn id(&self) -> CorpusId {
        CorpusId::new(&self.game.name, &self.entry.name)
    }

    /// A link's worth of one of the tree's moments.
    pub fn neighbour(&self, number: MomentNumber) -> Neighbour {
        Neighbour {
            id: self.id().moment(number),
            frame: self.tree.moments()[number.index()].frame,
        }
    }
}

impl Corpora {
    pub async fn load(&self, id: &CorpusId, caller: Caller) -> Result<Corpus> {
        let site = self.site;
        let (game, entry) = entry(site.catalog(), id)?;
        let (manifest, tree) =
            futures::try_join!(site.manifest(entry, caller), site.tree(entry, caller))?;
        Ok(Corpus {
            game,
            hack: site.catalog().hack(game.rom_hash),
            entry,
            manifest,
            tree,
        })
    }

    /// A moment's picture or, failing that, its thumbnail.
    pub async fn still(&self, id: &MomentId, need: Need, caller: Caller) -> Result<Still> {
        let url = match self.site.picture(id, need, caller).await? {
            Some(png) => png_url(&png),
            None => thumbnail_url(&self.site.thumbnail(id, caller).await?)?,
        };
        let altered = self.site.is_altered(id, caller).await?;
        Ok(Still { url, altered })
    }

    /// The best picture of a moment that the site has, as PNG.
    pub async fn png(&self, id: &MomentId, caller: Caller) -> Result<Vec<u8>> {
        if let Some(png) = self.site.picture(id, Need::Essential, caller).await? {
            return Ok(png);
        }
        let thumbnail = self.site.thumbnail(id, caller).await?;
        let mut picture = RgbImage::new(Thumbnail::WIDTH as u32, Thumbnail::HEIGHT as u32);
        for (pixel, colour) in picture.pixels_mut().zip(thumbnail.pixels()) {
            pixel.0 = colour;
        }
        png(&picture)
    }

    /// The index's small picture of a moment.
    pub async fn thumbnail(&self, id: &MomentId, caller: Caller) -> Result<Still> {
        Ok(Still {
            url: thumbnail_url(&self.site.thumbnail(id, caller).await?)?,
            altered: self.site.is_altered(id, caller).await?,
        })
    }

    /// Time runs to the right. Each leaf has a row, and a moment sits in the row of its first leaf.
    pub async fn tree_chart(&self, id: &CorpusId, caller: Caller) -> Result<Chart> {
        let tree = self.load(id, caller).await?.tree;
        let moments = tree.moments();
        let mut leaves = vec![0u32; moments.len()];
        for (index, moment) in moments.iter().enumerate().rev() {
            leaves[index] = leaves[index].max(1);
            if let Some(parent) = moment.parent {
                leaves[parent.index()] += leaves[index];
            }
        }
        let last_frame = moments
            .iter()
            .map(|moment| moment.frame)
            .max()
            .unwrap_or(0)
            .max(1);
        let mut next_row = vec![0u32; moments.len()];
        let points = (0u32..).zip(moments).map(|(number, moment)| {
            let parent = moment.parent.unwrap_or(MomentNumber::ROOT);
            let row = next_row[parent.index()];
            next_row[parent.index()] += leaves[number as usize];
            next_row[number as usize] = row;
            Point {
                x: moment.frame as f32 / last_frame as f32,
                y: (row as f32 + 0.5) / leaves[0] as f32,
                corpus: 0,
                number,
                joined: parent.0,
            }
        });
        Ok(Chart::new(std::slice::from_ref(id), points))
    }

    /// The t-SNE map of a corpus, or of the library.
    pub async fn map(&self, id: Option<&CorpusId>, caller: Caller) -> Result<Chart> {
        let index = self.site.index(caller).await?;
        let entries = id.map(|id| entry(self.site.catalog(), id)).transpose()?;
        let corpus = entries.map(|(game, corpus)| CorpusId::new(&game.name, &corpus.name));
        let address = match &corpus {
            None => index.map.map(Into::into),
            Some(corpus) => index.corpus(corpus).map(|corpus| corpus.map),
        };
        let Some(address) = address else {
            return fail("This site has no such map.");
        };
        let map: Map = self.site.load(address, caller).await?;
        let points = (0u32..).zip(&map.points).map(|(index, point)| Point {
            x: f32::from(point.x) / f32::from(u16::MAX),
            y: f32::from(point.y) / f32::from(u16::MAX),
            corpus: point.corpus,
            number: point.number.0,
            joined: index,
        });
        // A corpus's own map does not name it, as its game may be renamed.
        let corpora = corpus
            .as_ref()
            .map_or(&map.corpora[..], std::slice::from_ref);
        let catalog = self.site.catalog();
        let title = |id: &CorpusId| catalog.game(&id.game).map_or("", |game| &game.title);
        let mut chart = Chart::new(corpora, points).titled(corpora.iter().map(title));
        chart.is_bundled = catalog.bundled;
        Ok(chart)
    }
}
