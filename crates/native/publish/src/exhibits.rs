//! The publisher's exhibits, checked against the games that a site is to have.

use std::path::Path;

use image::RgbImage;
use moments_exhibit::{Exhibit, Exhibits};
use moments_library::{Corpus, Library, LibraryError};
use moments_site::route::MomentLink;
use moments_tree::{CorpusId, MomentId};

use crate::{Result, measured_game::MeasuredGame};

/// Finds the moments that one of the publisher's files names.
pub struct Lookup<'a> {
    library: &'a Library,
    games: &'a [MeasuredGame],
    path: &'a Path,
    last: Option<(CorpusId, Corpus)>,
}

impl<'a> Lookup<'a> {
    pub fn new(library: &'a Library, games: &'a [MeasuredGame], path: &'a Path) -> Self {
        Self {
            library,
            games,
            path,
            last: None,
        }
    }

    /// A moment's picture, unless the site is not to have its game.
    pub fn picture(&mut self, id: &MomentId) -> Result<Option<RgbImage>> {
        Ok(self
            .corpus(id)?
            .map(|corpus| corpus.picture(id.number))
            .transpose()?)
    }

    fn fault(&self, cause: String) -> LibraryError {
        LibraryError::new(self.path, cause)
    }

    /// A moment's corpus, unless the site is not to have its game. The library must have it.
    fn corpus(&mut self, id: &MomentId) -> Result<Option<Corpus>> {
        let known = self
            .last
            .take()
            .filter(|(known, _)| *known == id.corpus_id());
        let corpus = known.map_or_else(
            || self.library.corpus(&id.game, &id.corpus),
            |(_, corpus)| Ok(corpus),
        );
        let corpus = corpus.and_then(|corpus| corpus.moment(id.number).map(drop).map(|()| corpus));
        let corpus = corpus.map_err(|error| self.fault(format!("{id}: {}", error.cause)))?;
        self.last = Some((id.corpus_id(), corpus.clone()));
        Ok((self
            .games
            .iter()
            .any(|of| of.game().name() == corpus.game().name()))
        .then_some(corpus))
    }

    /// Whether the site will open a link.
    fn has(&mut self, link: &MomentLink) -> Result<bool> {
        let Some(id) = link.id() else {
            return Ok(true);
        };
        let Some(corpus) = self.corpus(id)? else {
            return Ok(false);
        };
        let state = corpus.moment(id.number)?.hash;
        if link.play.is_empty() && !state.to_string().starts_with(&link.state) {
            return Err(self
                .fault(format!("{id} is state {state}, and not {}", link.state))
                .into());
        }
        Ok(true)
    }
}

/// The picture of an exhibit's first moment.
#[derive(Default)]
pub struct Poster {
    pub png: Option<Vec<u8>>,
    pub altered: bool,
}

/// The exhibits that a site can have, each with a name. The others are named in `left_out`.
pub fn read(
    library: &Library,
    games: &[MeasuredGame],
    left_out: &mut Vec<String>,
) -> Result<Vec<(Exhibit, Poster)>> {
    let (path, Exhibits(all)) = (library.exhibits_path(), library.exhibits()?);
    let (mut lookup, mut names, mut kept) =
        (Lookup::new(library, games, &path), Vec::new(), Vec::new());
    for mut exhibit in all {
        let given = if exhibit.name.is_empty() {
            &exhibit.title
        } else {
            &exhibit.name
        };
        exhibit.name = slug::slugify(given);
        if exhibit.name.is_empty() || names.contains(&exhibit.name) {
            let cause = format!(
                "the exhibit {:?} needs a `name` of its own, for its link",
                exhibit.title
            );
            return Err(lookup.fault(cause).into());
        }
        names.push(exhibit.name.clone());
        let mut is_whole = true;
        for entry in &exhibit.entries {
            is_whole &= lookup.has(&entry.link)?;
        }
        if !is_whole {
            left_out.push(format!("the exhibit {:?}", exhibit.title));
            continue;
        }
        let mut cover = Poster::default();
        if let Some(id) = exhibit.entries.iter().find_map(|entry| entry.link.id())
            && let Some(corpus) = lookup.corpus(id)?
        {
            cover.png = Some(corpus.png(id.number)?);
            cover.altered = corpus.tree().is_altered(id.number);
        }
        kept.push((exhibit, cover));
    }
    Ok(kept)
}
