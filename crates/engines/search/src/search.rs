//! One query on its way to an answer.

use moments_index::{MemoryModel, mean_direction};
use moments_text::Words;
use moments_tree::{CorpusId, MomentId};
use moments_vision::MemoryEncoder;

use crate::budget::Downloads;
use crate::error::{Halt, SearchError};
use crate::feedback::QueryVector;
use crate::files::Files;
use crate::judging::{GameEvidence, Judging, PlaceEvidence};
use crate::lookup;
use crate::marks::Marks;
use crate::matching::Matching;
use crate::position::{CorpusAt, ShardAt};
use crate::query::{Hit, MAX_PICTURES, MAX_SCENES, Match, Query, Results, TimelinePoint};
use crate::ranking::{Scored, rank_frames, rank_moments, scenes, shortlist, with_repeats};
use crate::scope::{Scope, Selection};
use crate::scoring::{Features, Scoring};
use crate::screenshot::Screenshot;
use crate::text;
use crate::verification::{Case, Verification};

/// A query that a [`crate::Searcher`] is answering.
pub struct Search {
    /// Without its pictures.
    query: Query,
    scope: Scope,
    scoring: Scoring,
    judging: Judging,
    words: Option<Words>,
    screenshots: Vec<Screenshot>,
    matching: Option<Matching>,
    verification: Verification,
}

impl Search {
    pub(crate) fn new(
        shared: &Scope,
        (scoring, judging): (Scoring, Judging),
        mut query: Query,
        selection: Option<Selection>,
    ) -> Result<Self, SearchError> {
        if query.pictures.len() > MAX_PICTURES {
            return Err(SearchError::TooManyPictures(query.pictures.len()));
        }
        let mut screenshots = Vec::new();
        for picture in std::mem::take(&mut query.pictures) {
            let name = picture.name.clone();
            screenshots.push(
                Screenshot::new(picture).map_err(|cause| SearchError::Picture { name, cause })?,
            );
        }
        let named = named_moments(&query);
        let is_empty =
            screenshots.is_empty() && named.len() == query.less.len() && query.ram.is_none();
        let words =
            (query.words.as_deref()).map(|words| Words::new(words).ok_or(SearchError::Words));
        let words = words.transpose()?;
        if words.is_some() && !(is_empty && named.is_empty()) {
            return Err(SearchError::WordsAlone);
        }
        if is_empty && words.is_none() && selection.is_none() {
            return Err(SearchError::EmptyQuery);
        }
        if query
            .analogy
            .as_ref()
            .is_some_and(|analogy| !(-100.0..=100.0).contains(&analogy.alpha))
        {
            return Err(SearchError::Alpha);
        }
        let mut scope = shared.within(&query.scope, &named)?;
        if let Some(selection) = selection {
            scope.select(selection)?;
        }
        match &query.ram {
            Some(ram) if ram.is_empty() => return Err(SearchError::EmptyRam),
            Some(_) if scope.only_game().is_none() => return Err(SearchError::RamNeedsGame),
            _ => {}
        }
        query.top = query.top.clamp(1, MAX_SCENES);
        Ok(Self {
            query,
            scope,
            scoring,
            judging,
            words,
            screenshots,
            matching: None,
            verification: Verification::default(),
        })
    }

    /// The moments whose full pictures would make its last results surer. Give each to
    /// [`Self::show`], and advance again.
    pub fn wanted(&self) -> Vec<MomentId> {
        self.verification.wanted.clone()
    }

    /// Takes a wanted moment's picture as a PNG file, or that it has none.
    pub fn show(&mut self, moment: &MomentId, png: Option<&[u8]>) {
        let picture = png.and_then(|png| moments_vision::decode(png).ok());
        self.verification.show(moment, picture);
    }

    /// What its last results' match rested on, for each frame that may have been the place.
    pub fn place_evidence(&self) -> &[(MomentId, PlaceEvidence)] {
        &self.verification.places
    }

    /// The same for the best frame of each game that the picture may have been from.
    pub fn game_evidence(&self) -> &[(MomentId, GameEvidence)] {
        &self.verification.games
    }

    fn is_pictures_only(&self) -> bool {
        named_moments(&self.query).is_empty() && self.query.ram.is_none()
    }

    fn embed_pictures(&mut self, files: &mut Files) -> Result<(), Halt> {
        self.scope.load(files)?;
        if self.matching.is_none() && !self.screenshots.is_empty() {
            self.matching = Some(Matching::new(
                &self.scope,
                files,
                &self.screenshots,
                self.scoring,
            )?);
        }
        Ok(())
    }

    pub(crate) fn preview(&mut self, files: &mut Files) -> Result<Option<Results>, Halt> {
        if self.words.is_some() {
            return Ok(None);
        }
        self.embed_pictures(files)?;
        (self.matching.as_ref())
            .filter(|_| self.is_pictures_only())
            .map(|matching| preview(&self.scope, files, matching, self.query.top))
            .transpose()
    }

    pub(crate) fn advance(&mut self, files: &mut Files) -> Result<Results, Halt> {
        if let Some(words) = &self.words {
            return text::find(&self.scope, files, words, self.query.top);
        }
        self.embed_pictures(files)?;
        let Query {
            top,
            ref moments,
            ref analogy,
            ref ram,
            ref more,
            ref less,
            ..
        } = self.query;
        if let Some(matching) = &mut self.matching {
            matching.run(&self.scope, files, &self.screenshots[0], top + less.len())?;
        }
        let marks = Marks::of(&self.scope, files, &self.query)?;
        let matching = self.matching.as_ref();
        let by_pictures =
            matching.filter(|_| moments.is_empty() && analogy.is_none() && ram.is_none());
        let mut ranked = match by_pictures {
            Some(matching) if more.is_empty() => {
                marks.thin(&self.scope, with_repeats(&matching.ranked()))
            }
            _ => self.rank_by_vector(files, &marks, by_pictures.and_then(Matching::matched))?,
        };
        let (mut matched, mut lead) = (Match::Place, None);
        if let Some(matching) = matching {
            let own = by_pictures.is_none().then(|| matching.ranked());
            let verdict = self.verification.judge(&Case {
                index: &self.scope.index,
                matching,
                ranked: own.as_deref().unwrap_or(&ranked),
                scoring: &self.scoring,
                judging: &self.judging,
            });
            matched = verdict.matched;
            if own.is_none() && !ranked.is_empty() {
                ranked[verdict.rank].score = ranked[0].score;
                ranked[..=verdict.rank].rotate_right(1);
                lead = verdict.lead.filter(|_| self.screenshots.len() == 1);
            }
        }
        Ok(Results {
            matched,
            lead,
            scenes: scenes(&self.scope.index, files, &ranked, top)?,
            pictures: matching.map(Matching::detected).unwrap_or_default(),
        })
    }

    fn rank_by_vector(
        &self,
        files: &mut Files,
        marks: &Marks,
        matched: Option<Scored>,
    ) -> Result<Vec<Scored>, Halt> {
        let (scope, vector) = (&self.scope, self.vector(files)?);
        let budget = scope.budget();
        let mut downloads = Downloads::new(budget);
        let shards = scope.route(files, &vector.screen, &mut downloads, budget.first)?;
        let mut ranked = rank_moments(scope, files, shards, &vector)?;
        ranked.retain(|moment| !marks.rejects(scope, moment));
        if let Some(matched) = matched {
            marks.lead_with(scope, &matched, &mut ranked);
        }
        let top = self.query.top;
        shortlist(
            &scope.index,
            files,
            ranked,
            top,
            &mut downloads,
            budget.first,
        )
    }

    pub(crate) fn comparisons(&self, files: &mut Files) -> Result<Vec<(Hit, Features)>, Halt> {
        (self.matching.iter().flat_map(Matching::compared))
            .map(|of| Ok((of.frame.hit(&self.scope.index, files)?, of.features)))
            .collect()
    }

    pub(crate) fn timeline(
        &self,
        files: &mut Files,
        id: &CorpusId,
    ) -> Result<Vec<TimelinePoint>, Halt> {
        let corpus = CorpusAt::find(&self.scope.index, id)?;
        if self.scope.own_corpus().is_some_and(|own| own != corpus) {
            return Err(SearchError::UnknownCorpus(id.clone()).into());
        }
        let vector = self.vector(files)?;
        let shards = self.scope.open(
            files,
            &corpus.shards(&self.scope.index).collect::<Vec<ShardAt>>(),
        )?;
        let mut points: Vec<TimelinePoint> = rank_moments(&self.scope, files, shards, &vector)?
            .into_iter()
            .map(|moment| TimelinePoint {
                number: moment.member.number,
                frame: moment.member.frame,
                score: moment.score,
            })
            .collect();
        points.sort_by_key(|point| (point.frame, point.number));
        Ok(points)
    }

    /// All parts of the query as one vector.
    fn vector(&self, files: &mut Files) -> Result<QueryVector, Halt> {
        let query = &self.query;
        let mut named = lookup::vectors(&self.scope, files, &named_moments(query))?.into_iter();
        let mut take = |count| named.by_ref().take(count).collect::<Vec<_>>();
        let (mut parts, more, less) = (
            take(query.moments.len()),
            take(query.more.len()),
            take(query.less.len()),
        );
        if let (Some(analogy), [a, b, c]) = (&query.analogy, &take(3)[..]) {
            let place = files.embedder(self.scope.model())?.place_dimensions();
            parts.push(QueryVector::analogy([a, b, c], analogy.alpha, place));
        }
        if let Some(matching) = &self.matching {
            // The frame that a picture matched stands in for what alignment knew and vectors do not.
            let matched = (matching.matched())
                .filter(|_| self.screenshots.len() == 1)
                .map(|frame| frame.open.vectors().row(frame.row()));
            let screen = mean_direction([matching.vector()].into_iter().chain(matched.as_deref()));
            parts.push(QueryVector::of_screen(screen));
        }
        if let (Some(ram), Some(game)) = (&query.ram, self.scope.only_game()) {
            let memory = match &*files.get::<MemoryModel>(game.memory_model)? {
                MemoryModel::Projection(projection) => projection.embed(ram),
                MemoryModel::Onnx(model) => MemoryEncoder::from_onnx(model)?.embed(ram)?,
            };
            parts.push(QueryVector {
                screen: Vec::new(),
                memory: [(game.name.clone(), memory)].into(),
            });
        }
        Ok(QueryVector::mean(&parts).rocchio(&more, &less))
    }
}

/// The query's moments, then its feedback, then its analogy.
fn named_moments(query: &Query) -> Vec<&MomentId> {
    let analogy = query
        .analogy
        .iter()
        .flat_map(|analogy| [&analogy.a, &analogy.b, &analogy.c]);
    query
        .moments
        .iter()
        .chain(&query.more)
        .chain(&query.less)
        .chain(analogy)
        .collect()
}

fn preview(
    scope: &Scope,
    files: &mut Files,
    matching: &Matching,
    top: usize,
) -> Result<Results, Halt> {
    let budget = scope.budget();
    let mut downloads = Downloads::new(budget);
    let shards = scope.route(files, matching.vector(), &mut downloads, budget.preview)?;
    let ranked = shortlist(
        &scope.index,
        files,
        rank_frames(shards, matching.vector()),
        top,
        &mut downloads,
        budget.preview,
    )?;
    Ok(Results {
        matched: Match::None,
        lead: None,
        scenes: scenes(&scope.index, files, &ranked, top)?,
        pictures: matching.detected(),
    })
}
