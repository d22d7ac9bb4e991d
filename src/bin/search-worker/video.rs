//! A video that is being searched for, one sample at a time.

use moments_app::{
    failure::{Failure, Result, fail},
    files,
    messages::{
        Payload,
        search::{GivenVideo, Segment, VideoTimeline, Watch, Watched},
    },
    site::Site,
    worker::Caller,
};
use moments_search::{Animation, Query, Searcher, Selection, Video};
use wasm_bindgen::JsCast;

use crate::{
    pictures, query, replies,
    steps::{finish, show},
};

pub struct Watching {
    key: u32,
    base: Query,
    selection: Option<Selection>,
    /// For a GIF, its samples, and the next of them if its search has failed.
    animation: Option<(Animation, Option<moments_search::Picture>)>,
    video: Video,
}

impl Watching {
    async fn new(
        GivenVideo {
            key,
            file,
            is_gif,
            link,
        }: &GivenVideo,
        site: &Site,
        caller: Caller,
    ) -> Result<Self> {
        let base = query::of(site.catalog(), link)?;
        let animation = match is_gif {
            true => Some((Animation::new(files::read(&file.0).await?)?, None)),
            false => None,
        };
        let selection = query::select(site, &link.filter, &base.scope, caller).await?;
        Ok(Self {
            key: *key,
            base,
            selection,
            animation,
            video: Video::default(),
        })
    }
}

/// Gives whether the video has that sample.
pub async fn watch(
    slot: &mut Option<Watching>,
    Watch {
        video,
        sample,
        frame,
    }: Watch,
    (site, searcher): (&Site, &mut Searcher),
    caller: Caller,
) -> Result<bool> {
    let frame = frame.and_then(|Payload(bitmap)| pictures::pixels_of(&bitmap.unchecked_into()));
    let watching = match slot.take().filter(|known| known.key == video.key) {
        Some(known) => slot.insert(known),
        None => slot.insert(Watching::new(&video, site, caller).await?),
    };
    if sample as usize != watching.video.samples() {
        return Ok(true);
    }
    if sample as usize == Video::MAX_SAMPLES {
        return fail("The video is longer than the limit of 12 hours.");
    }
    let name = video.file.0.name();
    let picture = match &mut watching.animation {
        Some((animation, next)) if next.is_none() => {
            *next = animation
                .sample()
                .map_err(|cause| Failure::from(cause).about(&name))?;
            next.clone()
        }
        Some((_, next)) => next.clone(),
        None if frame.is_none() => return fail(format!("{name}: a frame could not be read.")),
        None => frame,
    };
    let Some(picture) = picture else {
        return Ok(false);
    };
    let query = watching.video.query(&name, picture, &watching.base);
    let mut search = match &watching.selection {
        Some(selection) => searcher.start_among(query, selection.clone())?,
        None => searcher.start(query)?,
    };
    loop {
        let results = finish(searcher, caller, |searcher| searcher.advance(&mut search)).await?;
        if search.wanted().is_empty() {
            watching.video.push(&results);
            watching
                .animation
                .iter_mut()
                .for_each(|(_, next)| *next = None);
            return Ok(true);
        }
        show(site, &mut search, caller).await?;
    }
}

pub fn timeline(
    watching: Option<&Watching>,
    Watched { key, length }: &Watched,
    site: &Site,
) -> VideoTimeline {
    let Some(Watching {
        video, animation, ..
    }) = watching.filter(|known| known.key == *key)
    else {
        return VideoTimeline {
            step: Video::STEP,
            ..VideoTimeline::default()
        };
    };
    let timeline = video.timeline(length.or(animation.as_ref().map(|(of, _)| of.length())));
    let segment = |of: &moments_search::Segment| Segment {
        span: [of.from, of.to],
        matched: replies::matched(of.matched),
        moment: of.id.clone().map(|id| {
            let title = site
                .catalog()
                .game(&id.game)
                .map_or(&id.game, |game| &game.title)
                .clone();
            (id, title)
        }),
    };
    VideoTimeline {
        step: Video::STEP,
        samples: video.samples() as u32,
        segments: timeline.segments.iter().map(segment).collect(),
        csv: timeline.csv(),
        webvtt: timeline.webvtt(),
    }
}
