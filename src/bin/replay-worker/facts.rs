//! What can be said of a moment without its ROM.

use moments_app::messages::{
    Rows,
    replay::{Facts, Neighbour, Place},
};
use moments_console::{Device, Region};
use moments_tree::MomentNumber;

use crate::{corpora::Corpus, script::Script};

/// How many moments are offered on each side of the open one.
const NEIGHBOURS: usize = 3;

/// Describes the end of a script.
pub fn describe(script: &Script, place: Place, picture: Option<String>) -> Facts {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    if let Some((corpus, landmark)) = script
        .corpus
        .as_ref()
        .zip(script.landmark_until(script.end()))
    {
        let (number, is_moment) = (landmark.id.number, landmark.frame == script.end());
        let ancestors = corpus
            .tree
            .ancestry(number)
            .skip(is_moment.into())
            .take(NEIGHBOURS);
        before = ancestors
            .map(|ancestor| corpus.neighbour(ancestor))
            .collect();
        before.reverse();
        if is_moment {
            after = descendants(corpus, number);
        }
    }
    Facts {
        place,
        source_name: script.source_name.clone(),
        frame_rate: script.setup.frame_rate(),
        buttons: script.setup.platform.buttons().bits(),
        has_second_pad: script.setup.ports[1] == Device::Pad,
        picture,
        provenance: provenance(script),
        before,
        after,
    }
}

/// The first moments that were found from this one.
fn descendants(corpus: &Corpus, number: MomentNumber) -> Vec<Neighbour> {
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
    family[1..]
        .iter()
        .map(|later| corpus.neighbour(*later))
        .collect()
}

fn provenance(script: &Script) -> Rows {
    let setup = &script.setup;
    let region = match setup.region {
        Region::Ntsc => "NTSC",
        Region::Pal => "PAL",
    };
    let mut facts = vec![
        ("Console", format!("{}, {region}", setup.platform)),
        (
            "Core",
            format!("{}, revision {}", setup.core, setup.revision),
        ),
    ];
    if let Some(Corpus { game, entry, .. }) = &script.corpus {
        facts.push((
            "Found by",
            format!("{}, seed {}", entry.origin.strategy, entry.origin.seed),
        ));
        if let Some(movie) = &entry.origin.movie {
            let by = if movie.authors.is_empty() { "" } else { " by " };
            let verified = movie
                .verified_until
                .is_some_and(|frame| frame >= script.end());
            let caveat = if verified {
                ""
            } else {
                " (not verified to be in sync here)"
            };
            facts.push((
                "Movie",
                format!("{}{by}{}{caveat}", movie.name, movie.authors.join(", ")),
            ));
        }
        facts.extend(game.licence.clone().map(|licence| ("Licence", licence)));
    }
    facts
        .into_iter()
        .map(|(name, value)| (name.into(), value))
        .collect()
}
