//! From scored moments to scenes with thumbnails.

use std::collections::BTreeSet;
use std::sync::Arc;

use moments_index::{Member, SearchIndex, ThumbnailPack};
use moments_stored::Part;

use crate::budget::{Downloads, StepBudget};
use crate::error::{Halt, SearchError};
use crate::feedback::QueryVector;
use crate::files::Files;
use crate::query::{Hit, Scene};
use crate::scope::{OpenShard, Scope};

/// Moments of one game at least this alike are one scene, wherever they come from.
const SAME_SCENE: f32 = 0.92;
/// Moments of one corpus are one scene at this likeness if they are also close in time.
const SAME_SCENE_IF_CLOSE: f32 = 0.8;
/// Three seconds.
const CLOSE_FRAMES: u32 = 180;
/// How many moments a scene lists after its best.
const MAX_OTHERS: usize = 11;
/// How many of those may have one thumbnail.
const MAX_SAME_FRAME: usize = 3;
/// What the vector and the pack's colours each count for in a shortlist by palette.
const VECTOR_SHARE: f32 = 0.2;
const PALETTE_SHARE: f32 = 0.8;

/// A moment with a score.
#[derive(Clone)]
pub(crate) struct Scored {
    pub open: Arc<OpenShard>,
    pub member: Member,
    pub score: f32,
    pub altered: bool,
}

impl Scored {
    pub fn new(open: Arc<OpenShard>, member: Member, score: f32) -> Self {
        Self {
            altered: open.is_altered(&member),
            open,
            member,
            score,
        }
    }

    pub fn row(&self) -> usize {
        self.member.row as usize
    }

    /// The pack with this moment's thumbnail.
    pub fn pack(&self) -> Part {
        self.open.shard.pack_of(self.row()).0.file
    }

    /// The pack with this moment's thumbnail, and the thumbnail's position in it.
    pub fn thumbnail(&self, files: &mut Files) -> Result<(Arc<ThumbnailPack>, usize), Halt> {
        let (entry, position) = self.open.shard.pack_of(self.row());
        let pack = files.get::<ThumbnailPack>(entry.file)?;
        if position >= pack.0.len() {
            return Err(SearchError::Mismatch(entry.file.file).into());
        }
        Ok((pack, position))
    }

    pub fn hit(&self, index: &SearchIndex, files: &mut Files) -> Result<Hit, Halt> {
        let corpus = self.open.at.corpus;
        let (pack, position) = self.thumbnail(files)?;
        Ok(Hit {
            moment: corpus.id(index).moment(self.member.number),
            frame: self.member.frame,
            altered: self.altered,
            score: self.score.clamp(0.0, 1.0),
            thumbnail: Some(pack.0[position].clone()),
            text: None,
            landmark: self.open.shard.pack_of(self.row()).0.landmark,
        })
    }

    pub fn is_same_scene(&self, other: &Self, index: &SearchIndex) -> bool {
        let (ours, theirs) = (self.open.at.corpus, other.open.at.corpus);
        if ours != theirs
            && !ours
                .game(index)
                .edition
                .is_same_game(&theirs.game(index).edition)
        {
            return false;
        }
        let is_close =
            ours == theirs && self.member.frame.abs_diff(other.member.frame) <= CLOSE_FRAMES;
        self.likeness(other)
            >= if is_close {
                SAME_SCENE_IF_CLOSE
            } else {
                SAME_SCENE
            }
    }

    /// The cosine between the two screens.
    pub fn likeness(&self, other: &Self) -> f32 {
        (self.open.shard.vectors).cosine(self.row(), &other.open.shard.vectors, other.row())
    }

    pub fn is_same_frame(&self, other: &Self) -> bool {
        self.open.at == other.open.at && self.member.row == other.member.row
    }
}

/// Best first. Among equals, unaltered moments, and then those that take least play to reach.
pub(crate) fn sort(moments: &mut [Scored]) {
    let order = |of: &Scored| (of.altered, of.member.frame, of.open.at, of.member.number);
    moments.sort_unstable_by(|a, b| {
        b.score
            .total_cmp(&a.score)
            .then_with(|| order(a).cmp(&order(b)))
    });
}

/// One moment for each unique frame in some shards, by the cosine of its screen, best first.
pub(crate) fn rank_frames(shards: Vec<OpenShard>, screen: &[f32]) -> Vec<Scored> {
    rank_rows(shards, |open| open.vectors().cosines(screen))
}

/// The same, mostly by the colours of each frame's pack.
pub(crate) fn rank_by_palette(
    scope: &Scope,
    shards: Vec<OpenShard>,
    screen: &[f32],
    palette: &[f32],
) -> Vec<Scored> {
    rank_rows(shards, |open| {
        let mut scores = open.vectors().cosines(screen);
        let mut start = 0;
        for (pack, colours) in open
            .shard
            .packs
            .iter()
            .zip(scope.pack_colours(open, palette))
        {
            scores[start..pack.end as usize]
                .iter_mut()
                .for_each(|score| *score = VECTOR_SHARE * *score + PALETTE_SHARE * colours);
            start = pack.end as usize;
        }
        scores
    })
}

fn rank_rows(shards: Vec<OpenShard>, scores: impl Fn(&OpenShard) -> Vec<f32>) -> Vec<Scored> {
    let mut frames = Vec::new();
    for open in shards.into_iter().map(Arc::new) {
        let firsts = open
            .shard
            .members
            .chunk_by(|a, b| a.row == b.row)
            .map(|run| open.admitted(run).next());
        frames.extend(
            firsts
                .zip(scores(&open))
                .filter_map(|(member, score)| Some(Scored::new(open.clone(), *member?, score))),
        );
    }
    sort(&mut frames);
    frames
}

/// Every moment in some shards, by screen and memory together, best first.
pub(crate) fn rank_moments(
    scope: &Scope,
    files: &mut Files,
    shards: Vec<OpenShard>,
    query: &QueryVector,
) -> Result<Vec<Scored>, Halt> {
    let game = |open: &OpenShard| &open.at.corpus.game(&scope.index).name;
    let with_memory: Vec<&OpenShard> = shards
        .iter()
        .filter(|open| query.memory.contains_key(game(open)))
        .collect();
    let mut memories = scope.memories(files, &with_memory)?.into_iter();
    let mut moments = Vec::new();
    for open in shards.into_iter().map(Arc::new) {
        let (screen_weight, memory_weight) = query.weights(game(&open));
        let screen = open.vectors().cosines(&query.screen);
        let memory = query
            .memory
            .get(game(&open))
            .and_then(|query| Some(memories.next()?.cosines(query)));
        moments.extend(
            open.shard
                .members
                .iter()
                .enumerate()
                .filter(|(_, member)| open.admits(member))
                .map(|(position, &member)| {
                    let memory = memory.as_ref().map_or(0.0, |cosines| cosines[position]);
                    let score =
                        screen_weight * screen[member.row as usize] + memory_weight * memory;
                    Scored::new(open.clone(), member, score)
                }),
        );
    }
    sort(&mut moments);
    Ok(moments)
}

/// Gathers ranked moments into at most `top` scenes, each led by its best.
fn group<'a>(index: &SearchIndex, ranked: &'a [Scored], top: usize) -> Vec<Vec<&'a Scored>> {
    let mut scenes: Vec<Vec<&Scored>> = Vec::new();
    for moment in ranked {
        let is_full = scenes.len() == top;
        match scenes
            .iter_mut()
            .find(|scene| scene[0].is_same_scene(moment, index))
        {
            Some(scene) if scene.len() > MAX_OTHERS => {}
            Some(scene)
                if scene
                    .iter()
                    .filter(|other| other.is_same_frame(moment))
                    .count()
                    == MAX_SAME_FRAME => {}
            Some(scene) => scene.push(moment),
            None if is_full => {}
            None => scenes.push(vec![moment]),
        }
    }
    scenes
}

/// The moments that lead the first `top` scenes.
pub(crate) fn leaders<'a>(
    index: &SearchIndex,
    ranked: &'a [Scored],
    top: usize,
) -> Vec<&'a Scored> {
    let mut leaders: Vec<&Scored> = Vec::new();
    for moment in ranked {
        if leaders.len() == top {
            break;
        }
        if !leaders
            .iter()
            .any(|leader| leader.is_same_scene(moment, index))
        {
            leaders.push(moment);
        }
    }
    leaders
}

/// Keeps the ranked moments whose thumbnails the budget pays for: the packs of the first `top`
/// scenes, then the best of the others. Asks for those packs.
pub(crate) fn shortlist(
    index: &SearchIndex,
    files: &Files,
    mut ranked: Vec<Scored>,
    top: usize,
    downloads: &mut Downloads,
    budget: StepBudget,
) -> Result<Vec<Scored>, Halt> {
    let mut bytes = budget.pack_bytes;
    downloads.narrow(&mut ranked, Scored::pack, &mut bytes);
    let mut packs = BTreeSet::new();
    for leader in leaders(index, &ranked, top) {
        // A preview may come with fewer scenes than were asked for; an answer may not.
        if downloads.take(
            leader.pack(),
            &mut bytes,
            packs.is_empty() || budget.thumbnails > 0,
        ) {
            packs.insert(leader.pack());
        }
    }
    let mut thumbnails = 0;
    for moment in &ranked {
        if thumbnails >= budget.thumbnails {
            break;
        }
        let (entry, position) = moment.open.shard.pack_of(moment.row());
        if !packs.contains(&entry.file) && downloads.take(entry.file, &mut bytes, false) {
            packs.insert(entry.file);
            thumbnails += entry.end as usize - (moment.row() - position);
        }
    }
    ranked.retain(|moment| packs.contains(&moment.pack()));
    files.require(packs)?;
    Ok(ranked)
}

/// The first `top` scenes among ranked moments whose packs are at hand.
pub(crate) fn scenes(
    index: &SearchIndex,
    files: &mut Files,
    ranked: &[Scored],
    top: usize,
) -> Result<Vec<Scene>, Halt> {
    let mut scenes = Vec::new();
    for moments in group(index, ranked, top) {
        let best = moments[0].hit(index, files)?;
        let others = moments[1..]
            .iter()
            .map(|moment| moment.hit(index, files))
            .collect::<Result<_, _>>()?;
        scenes.push(Scene { best, others });
    }
    Ok(scenes)
}

/// Ranked unique frames, each with a few more moments that share it.
pub(crate) fn with_repeats(frames: &[Scored]) -> Vec<Scored> {
    let mut moments = Vec::new();
    for frame in frames {
        let members = &frame.open.shard.members[frame.open.shard.members_of(frame.row())];
        let members = frame.open.admitted(members).take(MAX_SAME_FRAME);
        moments.extend(members.map(|&member| Scored::new(frame.open.clone(), member, frame.score)));
    }
    // One frame's altered repeats must not come before another's unaltered moments.
    moments.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.altered.cmp(&b.altered)));
    moments
}
