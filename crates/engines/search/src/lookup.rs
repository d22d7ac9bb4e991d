//! Finding moments by id, not by likeness.

use std::sync::Arc;

use moments_index::dot;
use moments_stored::Address;
use moments_tree::{CorpusId, MomentId};

use crate::error::{Halt, SearchError};
use crate::feedback::QueryVector;
use crate::files::Files;
use crate::position::{CorpusAt, ShardAt};
use crate::query::Hit;
use crate::ranking::Scored;
use crate::scope::{OpenShard, Scope};
use crate::text;

/// Each moment's shard, and its position among that shard's members.
fn locate(
    scope: &Scope,
    files: &mut Files,
    moments: &[&MomentId],
) -> Result<Vec<(OpenShard, usize)>, Halt> {
    let unknown = |moment: &MomentId| SearchError::UnknownMoment(moment.clone());
    let find = |moment: &&MomentId| {
        CorpusAt::find(&scope.index, &moment.corpus_id()).map_err(|_| unknown(moment))
    };
    let corpora = moments.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    files.require(
        corpora
            .iter()
            .map(|corpus| corpus.corpus(&scope.index).directory),
    )?;
    let mut shards = Vec::new();
    for (moment, corpus) in moments.iter().zip(corpora) {
        let directory = corpus.directory(&scope.index, files)?;
        let shard = directory
            .shard_of
            .get(moment.number.index())
            .ok_or_else(|| unknown(moment))?;
        shards.push(ShardAt {
            corpus,
            shard: *shard as usize,
        });
    }
    let position = |(open, moment): (OpenShard, &&MomentId)| {
        let position = open
            .shard
            .members
            .iter()
            .position(|member| member.number == moment.number);
        Ok((open, position.ok_or_else(|| unknown(moment))?))
    };
    scope
        .open(files, &shards)?
        .into_iter()
        .zip(moments)
        .map(position)
        .collect()
}

/// The screen and memory vector of each moment.
pub(crate) fn vectors(
    scope: &Scope,
    files: &mut Files,
    moments: &[&MomentId],
) -> Result<Vec<QueryVector>, Halt> {
    let located = locate(scope, files, moments)?;
    let shards: Vec<&OpenShard> = located.iter().map(|(open, _)| open).collect();
    let memories = scope.memories(files, &shards)?;
    let vectors =
        located
            .iter()
            .zip(memories)
            .zip(moments)
            .map(|(((open, position), memory), moment)| QueryVector {
                screen: open
                    .vectors()
                    .row(open.shard.members[*position].row as usize),
                memory: [(moment.game.clone(), memory.row(*position))].into(),
            });
    Ok(vectors.collect())
}

/// Each moment, with a score of zero.
pub(crate) fn unscored(
    scope: &Scope,
    files: &mut Files,
    moments: &[MomentId],
) -> Result<Vec<Scored>, Halt> {
    let located = locate(scope, files, &moments.iter().collect::<Vec<_>>())?;
    let unscored = |(open, position): (OpenShard, usize)| {
        let member = open.shard.members[position];
        Scored::new(Arc::new(open), member, 0.0)
    };
    Ok(located.into_iter().map(unscored).collect())
}

pub(crate) fn hits(
    scope: &Scope,
    files: &mut Files,
    moments: &[MomentId],
) -> Result<Vec<Hit>, Halt> {
    let moments = unscored(scope, files, moments)?;
    files.require(moments.iter().map(Scored::pack))?;
    moments
        .iter()
        .map(|moment| moment.hit(&scope.index, files))
        .collect()
}

/// Up to `count` landmarks of a corpus, each as unlike those before it as can be, by frame.
pub(crate) fn browse(
    scope: &Scope,
    files: &mut Files,
    corpus: &CorpusId,
    count: usize,
) -> Result<Vec<Hit>, Halt> {
    let shards: Vec<ShardAt> = CorpusAt::find(&scope.index, corpus)?
        .shards(&scope.index)
        .collect();
    let mut landmarks = Vec::new();
    for open in scope.open(files, &shards)? {
        let shard = &open.shard;
        let is_landmark = |number| shard.packs.iter().any(|pack| pack.landmark == number);
        let members = (shard.members.iter()).filter(|member| is_landmark(member.number));
        landmarks.extend(members.map(|member| {
            (
                -1.0f32,
                member.number,
                shard.vectors.row(member.row as usize),
            )
        }));
    }
    let mut chosen = Vec::new();
    while chosen.len() < count {
        let farthest =
            (0..landmarks.len()).min_by(|&a, &b| landmarks[a].0.total_cmp(&landmarks[b].0));
        let Some(farthest) = farthest else { break };
        let (_, number, vector) = landmarks.swap_remove(farthest);
        chosen.push(corpus.moment(number));
        for (nearness, _, other) in &mut landmarks {
            *nearness = nearness.max(dot(&vector, other));
        }
    }
    let mut hits = hits(scope, files, &chosen)?;
    hits.sort_by_key(|hit| (hit.frame, hit.moment.number));
    Ok(hits)
}

/// Every file that searching a game can ask for, and the maps.
pub(crate) fn game_files(
    scope: &Scope,
    files: &mut Files,
    name: &str,
) -> Result<Vec<Address>, Halt> {
    let index = &scope.index;
    let game = index
        .game(name)
        .ok_or_else(|| SearchError::UnknownGame(name.to_owned()))?;
    files.require(game.corpora.iter().map(|corpus| corpus.directory))?;
    let mut all = vec![index.model, game.memory_model.file];
    all.extend(index.map);
    all.extend(text::game_files(index, files, game)?);
    for corpus in &game.corpora {
        all.extend(corpus.files(&*files.get(corpus.directory)?));
    }
    all.sort_unstable();
    all.dedup();
    Ok(all)
}
