//! Asks for a case, and judges the answer.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use image::{RgbImage, imageops};
use moments_console::Output;
use moments_library::{Corpus, Library};
use moments_library_search::{Exact, LibrarySearcher, exact_frame};
use moments_search::{
    GameEvidence, Match, Picture, PlaceEvidence, Query, QueryPicture, Results, Selection,
};
use moments_tree::MomentId;
use moments_vision::{Edges, decode, resize, whole};

use crate::{
    cases::Case,
    photograph,
    places::{SAME_VIEW, SHARED_SCREEN, likeness_when_scrolled},
};

/// A place is left out only if this share of its game's moments remains to tell the game by.
const LEAST_REMAINING: f32 = 0.3;

/// Nor is it if its views still turn up after so many searches.
const MAX_ROUNDS: usize = 2;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Task {
    /// Frames of other play, with their place indexed, with it left out, and with their game left out
    Kinds,
    /// Simulated photographs of those frames
    Photographs,
    /// Frames between moments, through H.264
    Exact,
}

/// What one query came to.
#[derive(Default)]
pub struct Outcome {
    pub measures: Vec<(&'static str, bool)>,
    pub seconds: f64,
    /// The evidence whose truth is known, with that truth.
    pub places: Vec<(PlaceEvidence, bool)>,
    pub games: Vec<(GameEvidence, bool)>,
}

pub struct Trial<'a> {
    pub library: &'a Library,
    pub corpora: &'a [Corpus],
    pub searcher: LibrarySearcher,
    pub misses: Option<PathBuf>,
}

impl Trial<'_> {
    pub fn run(&mut self, task: Task, game: &str, case: &Case) -> Result<Vec<Outcome>> {
        let outcomes = match task {
            Task::Kinds => vec![
                self.indexed(game, case)?,
                self.left_out(game, case)?,
                Some(self.absent(game, case)?),
            ],
            Task::Photographs => vec![self.photograph(game, case)?],
            Task::Exact => vec![Some(self.exact(case)?)],
        };
        Ok(outcomes.into_iter().flatten().collect())
    }

    fn indexed(&mut self, game: &str, case: &Case) -> Result<Option<Outcome>> {
        if !case.is_indexed {
            return Ok(None);
        }
        let (results, mut outcome) = self.ask(game, &case.query, None)?;
        for (id, evidence) in self.place_evidence().into_iter().take(1) {
            if id.game == game && self.is_same_view(&id, case)? {
                outcome.places.push((evidence, true));
            }
        }
        let is_found = results.matched.is_confident() && first(&results)?.game == game;
        self.note(
            &mut outcome,
            "indexed places called frame or place",
            is_found,
            (case, &case.query),
            &results,
        )?;
        Ok(Some(outcome))
    }

    fn left_out(&mut self, game: &str, case: &Case) -> Result<Option<Outcome>> {
        let moments = Vec::from_iter(case.place.iter().flatten());
        if (moments.iter().filter(|is_of| !***is_of).count() as f32)
            < LEAST_REMAINING * moments.len() as f32
        {
            return Ok(None);
        }
        let mut selection = self.without(game);
        let own = self
            .corpora
            .iter()
            .filter(|corpus| corpus.game().name() == game);
        selection.extend(
            own.zip(&case.place)
                .map(|(corpus, place)| (corpus.id(), place.iter().map(|is_of| !is_of).collect())),
        );
        // Scrolled views of the place are too slow to seek among all moments, so they are left out
        // as they turn up.
        let (clean, mut rounds) = (decode(&case.clean)?, 0);
        let (results, mut outcome) = loop {
            let answer = self.ask(game, &case.query, Some(selection.clone()))?;
            let mut is_clear = true;
            for (id, _) in self
                .place_evidence()
                .iter()
                .filter(|(id, _)| id.game == game)
            {
                if likeness_when_scrolled(&clean, &self.corpus(id)?.picture(id.number)?)
                    >= case.same_from
                {
                    selection.entry(id.corpus_id()).or_default()[id.number.index()] = false;
                    is_clear = false;
                }
            }
            rounds += 1;
            match is_clear {
                true => break answer,
                false if rounds == MAX_ROUNDS => return Ok(None),
                false => {}
            }
        };
        outcome.places.extend(
            self.place_evidence()
                .into_iter()
                .map(|(_, evidence)| (evidence, false)),
        );
        let (query, is_named) = (
            (case, &case.query[..]),
            results.matched > Match::None && first(&results)?.game == game,
        );
        self.note(
            &mut outcome,
            "left-out places not called frame or place",
            !results.matched.is_confident(),
            query,
            &results,
        )?;
        self.note(
            &mut outcome,
            "left-out places with their game named",
            is_named,
            query,
            &results,
        )?;
        Ok(Some(outcome))
    }

    fn absent(&mut self, game: &str, case: &Case) -> Result<Outcome> {
        let (results, mut outcome) = self.ask(game, &case.query, Some(self.without(game)))?;
        outcome.places.extend(
            self.place_evidence()
                .into_iter()
                .take(1)
                .map(|(_, evidence)| (evidence, false)),
        );
        self.note(
            &mut outcome,
            "absent games called none",
            results.matched == Match::None,
            (case, &case.query),
            &results,
        )?;
        Ok(outcome)
    }

    fn photograph(&mut self, game: &str, case: &Case) -> Result<Option<Outcome>> {
        if !case.is_indexed {
            return Ok(None);
        }
        let file =
            photograph::simulate(&decode(&case.clean)?, case.seed ^ case.clean.len() as u64)?;
        let (results, mut outcome) = self.ask(game, &file, None)?;
        let is_found =
            first(&results)?.game == game && self.is_same_view(first(&results)?, case)?;
        self.note(
            &mut outcome,
            "photographs with their place first",
            is_found,
            (case, &file),
            &results,
        )?;
        if is_found {
            self.note(
                &mut outcome,
                "those called frame or place",
                results.matched.is_confident(),
                (case, &file),
                &results,
            )?;
        }
        Ok(Some(outcome))
    }

    fn exact(&mut self, case: &Case) -> Result<Outcome> {
        let (toward, frame) = case.position.as_ref().context("the case has a frame")?;
        let (results, mut outcome) = self.ask(&toward.game, &case.query, None)?;
        let start = ThreadTime::now();
        let exact = results
            .lead
            .as_ref()
            .map(|lead| exact_frame(self.library, lead))
            .transpose()?
            .flatten();
        outcome.seconds += start.elapsed().as_secs_f64();
        let is_found = match exact {
            Some(exact)
                if exact.id.corpus_id() == toward.corpus_id()
                    && exact.frame.abs_diff(*frame) <= 1 =>
            {
                true
            }
            Some(exact) => self.picture_at(&exact)? == decode(&case.clean)?,
            None => false,
        };
        self.note(
            &mut outcome,
            "found to within one frame, or identical",
            is_found,
            (case, &case.query),
            &results,
        )?;
        Ok(outcome)
    }

    /// This holds for a movie, in which a moment has one child.
    fn picture_at(&self, Exact { id, after, .. }: &Exact) -> Result<RgbImage> {
        let corpus = self.corpus(id)?;
        let mut console = corpus.replay(id.number)?;
        if let Some(next) = corpus
            .tree()
            .moments()
            .iter()
            .find(|of| of.parent == Some(id.number) && *after > 0)
        {
            next.inputs.slice(0..*after).play(
                &mut *console,
                Output {
                    picture: true,
                    sound: false,
                },
            );
        }
        Ok(console.picture())
    }

    fn ask(
        &mut self,
        game: &str,
        file: &[u8],
        selection: Option<Selection>,
    ) -> Result<(Results, Outcome)> {
        let picture = QueryPicture {
            name: game.into(),
            picture: Picture::File(file.into()),
            outline: None,
        };
        let (query, start) = (
            Query {
                pictures: vec![picture],
                ..Query::default()
            },
            ThreadTime::now(),
        );
        let results = match selection {
            Some(selection) => self.searcher.search_among(query, selection)?,
            None => self.searcher.search(query)?,
        };
        let games = self
            .searcher
            .last()
            .into_iter()
            .flat_map(|search| search.game_evidence());
        let games = games
            .map(|(id, evidence)| (*evidence, id.game == game))
            .collect();
        Ok((
            results,
            Outcome {
                games,
                seconds: start.elapsed().as_secs_f64(),
                ..Outcome::default()
            },
        ))
    }

    fn place_evidence(&self) -> Vec<(MomentId, PlaceEvidence)> {
        self.searcher
            .last()
            .map(|search| search.place_evidence().to_vec())
            .unwrap_or_default()
    }

    fn without(&self, game: &str) -> Selection {
        let others = self
            .corpora
            .iter()
            .filter(|corpus| corpus.game().name() != game);
        others
            .map(|corpus| (corpus.id(), vec![true; corpus.tree().moments().len()]))
            .collect()
    }

    fn corpus(&self, id: &MomentId) -> Result<&Corpus> {
        self.corpora
            .iter()
            .find(|corpus| corpus.id() == id.corpus_id())
            .context("a result has a corpus")
    }

    fn is_same_view(&self, id: &MomentId, case: &Case) -> Result<bool> {
        let theirs = self.corpus(id)?.picture(id.number)?;
        let own = self.corpora.iter().filter(|of| of.game().name() == id.game);
        let is_of_place = |(corpus, place): (&Corpus, &Vec<bool>)| {
            corpus.id() == id.corpus_id() && place.get(id.number.index()) == Some(&true)
        };
        let least = match case.same_from == SHARED_SCREEN && own.zip(&case.place).any(is_of_place) {
            true => SAME_VIEW,
            false => Edges::SAME_PLACE,
        };
        Ok(likeness_when_scrolled(&decode(&case.clean)?, &theirs) >= least)
    }

    fn note(
        &self,
        outcome: &mut Outcome,
        measure: &'static str,
        is_met: bool,
        (case, query): (&Case, &[u8]),
        results: &Results,
    ) -> Result<()> {
        outcome.measures.push((measure, is_met));
        let Some(folder) = self
            .misses
            .as_ref()
            .filter(|_| !is_met)
            .map(|of| of.join(measure))
        else {
            return Ok(());
        };
        let (id, mut pair) = (first(results)?, RgbImage::new(512, 224));
        for (left, picture) in [
            (0, decode(query)?),
            (256, self.corpus(id)?.picture(id.number)?),
        ] {
            imageops::replace(
                &mut pair,
                &resize(&picture, whole(&picture), 256, 224),
                left,
                0,
            );
        }
        fs::create_dir_all(&folder)?;
        let path = folder.join(format!(
            "{}-{}-{:x}.png",
            id.game,
            results.matched.name(),
            case.seed
        ));
        let search = self.searcher.last().context("there was a search")?;
        let places = search
            .place_evidence()
            .iter()
            .map(|(id, of)| format!("place {id} {of:.2?}\n"));
        let games = search
            .game_evidence()
            .iter()
            .map(|(id, of)| format!("game {id} {of:.2?}\n"));
        fs::write(
            path.with_extension("txt"),
            String::from_iter(places.chain(games)),
        )?;
        Ok(pair.save(path)?)
    }
}

fn first(results: &Results) -> Result<&MomentId> {
    Ok(&results
        .scenes
        .first()
        .context("a search has results")?
        .best
        .moment)
}
