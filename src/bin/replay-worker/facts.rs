//! What can be said of a moment without its ROM.

use std::iter::successors;

use moments_app::messages::{
    Rows,
    replay::{Facts, Neighbour, Place},
};
use moments_console::Region;
use moments_tree::MomentNumber;

use crate::{corpora::Corpus, playthrough::Playthrough};

/// How many moments are offered on each side of the open one.
const NEIGHBOURS: usize = 3;

/// Describes the end of a playthrough.
pub fn describe(play: &Playthrough, place: Place, picture: Option<String>) -> Facts {
    let setup = play.script.setup();
    Facts {
        place,
        source_name: play.source_name.clone(),
        platform: setup.platform,
        frame_rate: setup.frame_rate(),
        pads: (setup.ports.iter().take(setup.platform.ports.len()))
            .map(|device| device.pads() > 0)
            .collect(),
        picture,
        provenance: provenance(play),
    }
}

/// The site's moments on the way to a frame, oldest first.
pub fn before(play: &Playthrough, frame: u32) -> Vec<Neighbour> {
    let Some((corpus, last)) = play.corpus.as_ref().zip(play.script.waypoint_until(frame)) else {
        return Vec::new();
    };
    let ancestors = (corpus.tree.ancestry(last.number)).skip((last.frame == frame).into());
    let mut moments = Vec::from_iter(ancestors.take(NEIGHBOURS).map(|at| corpus.neighbour(at)));
    moments.reverse();
    moments
}

/// The site's moments that follow a frame: those that the script passes, then those found from there.
pub fn after(play: &Playthrough, frame: u32) -> Vec<Neighbour> {
    let (Some(corpus), script) = (&play.corpus, &play.script) else {
        return Vec::new();
    };
    let ahead = successors(script.waypoint_after(frame), |at| {
        script.waypoint_after(at.frame)
    });
    let mut numbers = Vec::from_iter(ahead.take(NEIGHBOURS).map(|at| at.number));
    let here = script.waypoint_at(frame).map(|at| at.number);
    if let Some(last) = numbers.last().copied().or(here) {
        numbers.extend(descendants(corpus, last));
    }
    let nearest = numbers.into_iter().take(NEIGHBOURS);
    nearest.map(|number| corpus.neighbour(number)).collect()
}

/// The first moments that were found from this one.
fn descendants(corpus: &Corpus, number: MomentNumber) -> Vec<MomentNumber> {
    let mut family = vec![number];
    for (later, moment) in corpus
        .tree
        .numbers()
        .zip(corpus.tree.moments())
        .skip(number.index())
    {
        if family.len() <= NEIGHBOURS
            && moment.parent.is_some_and(|parent| family.contains(&parent))
        {
            family.push(later);
        }
    }
    family.split_off(1)
}

fn provenance(play: &Playthrough) -> Rows {
    let setup = play.script.setup();
    let region = match setup.region {
        Region::Ntsc => "NTSC",
        Region::Pal => "PAL",
        Region::Dendy => "Dendy",
    };
    let mut facts = vec![
        ("Console", format!("{}, {region}", setup.platform)),
        (
            "Core",
            format!("{}, revision {}", setup.core, setup.revision),
        ),
    ];
    if let Some(Corpus {
        game, entry, hack, ..
    }) = &play.corpus
    {
        let byline = Some(game.credit.byline()).filter(|of| !of.is_empty());
        facts.extend(byline.map(|byline| ("Made by", byline)));
        facts.extend(hack.map(|hack| ("Hack of", hack.base.name.clone())));
        facts.push((
            "Found by",
            format!("{}, seed {}", entry.origin.strategy, entry.origin.seed),
        ));
        if let Some(movie) = &entry.origin.movie {
            let by = if movie.authors.is_empty() { "" } else { " by " };
            let caveat = match movie.verified_until {
                Some(frame) if frame >= play.script.end() => {
                    format!(" (in sync up to frame {frame})")
                }
                _ => " (not verified to be in sync here)".into(),
            };
            facts.push((
                "Movie",
                format!("{}{by}{}{caveat}", movie.name, movie.authors.join(", ")),
            ));
        }
        facts.extend(game.licence.clone().map(|licence| ("Licence", licence)));
    }
    facts.extend(setup.given().into_iter().map(|given| ("Run with", given)));
    facts
        .into_iter()
        .map(|(name, value)| (name.into(), value))
        .collect()
}
