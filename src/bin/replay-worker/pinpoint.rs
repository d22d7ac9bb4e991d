//! The very frame of a picture, found by replaying the frames around a search's best moments.

use std::{cell::RefCell, collections::BTreeMap};

use gloo::timers::future::TimeoutFuture;
use image::RgbImage;
use moments_app::{
    failure::{Result, fail},
    messages::{
        Still,
        replay::{Lead, Pinpointed},
    },
    picture::{png, png_url},
};
use moments_console::{Dump, Inputs, Output, StateHash};
use moments_registration::{Found, FrameFinder};
use moments_replay::{Stretch, Surroundings};

use crate::{
    cores::Core, corpora::Corpora, job::Job, playback::Playback, playthrough::Playthrough,
    roms::Roms,
};

const PICTURE_ONLY: Output = Output {
    picture: true,
    sound: false,
};

/// Remembers its last answer, which Back asks for again.
#[derive(Default)]
pub struct Pinpointer(RefCell<Option<(Lead, Pinpointed)>>);

/// Which of the plays a frame is in, its number and its state.
type Tag = (usize, u32, StateHash);

impl Pinpointer {
    pub async fn find(
        &self,
        lead: Lead,
        corpora: &Corpora,
        roms: &Roms,
        job: &Job,
    ) -> Result<Pinpointed> {
        if let Some((_, found)) = self.0.borrow().as_ref().filter(|(last, _)| *last == lead) {
            return Ok(found.clone());
        }
        let Some(first) = lead.moments.first() else {
            return fail("There is no moment to start from.");
        };
        let (sample, game) = (
            postcard::from_bytes(&lead.sample)?,
            job.site.locate(first)?.0,
        );
        if roms.is_published(game.rom_hash) {
            Core::prefetch(
                corpora
                    .load(&first.corpus_id(), job.caller)
                    .await?
                    .tree
                    .setup(),
            );
        }
        if let Some(dump) = roms.find(game.rom_hash, job.caller).await? {
            let mut finder = FrameFinder::new(&sample);
            let plays = offer_surroundings(&lead, &dump, corpora, &mut finder, job).await?;
            if let Some(found) = finder.finish() {
                let (play, frame, state) = (&plays[found.tag.0], found.tag.1, found.tag.2);
                let citation = play.citation(frame, state.to_string());
                let mut pinpointed = pictures(&found, citation.altered)?;
                pinpointed.place = play.link(frame, state).map(|link| (link, citation));
                self.0.replace(Some((lead, pinpointed.clone())));
                return Ok(pinpointed);
            }
        }
        let mut finder = FrameFinder::new(&sample);
        finder.offer(
            stored_picture(&corpora.png(first, job.caller).await?)?,
            (),
            true,
        );
        match finder.finish() {
            Some(found) => pictures(&found, job.site.is_altered(first, job.caller).await?),
            None => fail("The moment has no picture."),
        }
    }
}

fn stored_picture(png: &[u8]) -> Result<RgbImage> {
    let decoder = image::codecs::png::PngDecoder::new(std::io::Cursor::new(png))?;
    Ok(image::DynamicImage::from_decoder(decoder)?.into_rgb8())
}

fn pictures<T>(found: &Found<T>, altered: bool) -> Result<Pinpointed> {
    Ok(Pinpointed {
        place: None,
        is_same: found.difference.is_nothing(),
        ours: Still {
            url: png_url(&png(&found.frame)?),
            altered,
        },
        theirs: png_url(&png(&found.aligned)?),
    })
}

/// Gives the plays that the frames' tags refer to.
async fn offer_surroundings(
    lead: &Lead,
    dump: &Dump,
    corpora: &Corpora,
    finder: &mut FrameFinder<Tag>,
    job: &Job,
) -> Result<Vec<Playthrough>> {
    let (mut plays, mut surroundings) = (Vec::new(), BTreeMap::<_, Surroundings>::new());
    for id in &lead.moments {
        let corpus = corpora.load(&id.corpus_id(), job.caller).await?;
        if corpus.tree.setup().missing_firmware(dump).is_some() {
            continue;
        }
        let core = Core::load(corpus.tree.setup(), job.caller).await?;
        for Stretch { toward, frames } in surroundings
            .entry(&id.corpus)
            .or_default()
            .of(&corpus.tree, id.number)
        {
            let play = Playthrough::through(corpus.clone(), toward, &Inputs::new())?;
            let mut playback = Playback::new(&core, dump.clone(), &play, None)?;
            playback.seek(&play, frames.start() - 1, job).await?;
            for frame in frames {
                let replay = &mut playback.replay;
                (replay.step(&play.script, PICTURE_ONLY)).map_err(|error| play.explain(error))?;
                let tag = (plays.len(), frame, replay.console().state_hash());
                finder.offer(
                    replay.picture(),
                    tag,
                    play.script.waypoint_at(frame).is_some(),
                );
            }
            plays.push(play);
            // A visitor who has opened a result meanwhile need not wait for the rest.
            TimeoutFuture::new(0).await;
            job.still_wanted()?;
        }
        if finder.is_settled() {
            break;
        }
    }
    Ok(plays)
}
