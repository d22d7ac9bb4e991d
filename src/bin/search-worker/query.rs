//! From a link to what the searcher takes.

use futures::{StreamExt, TryStreamExt, stream};
use moments_app::{
    failure::{Failure, Result, fail},
    files::PARALLEL_DOWNLOADS,
    site::{Site, entry},
    worker::Caller,
};
use moments_index::{Analogy, CorpusRef, MomentRef, Query};
use moments_search::Selection;
use moments_site::{Catalog, CorpusEntry, GameEntry, route::SearchLink};
use moments_tree::{Filter, FilterError, MomentId};

/// A link's query, but for its pictures and its filter.
pub fn of(catalog: &'static Catalog, link: &SearchLink) -> Result<Query> {
    let reference = |id: &MomentId| -> Result<MomentRef> {
        let (game, corpus) = entry(catalog, &id.game, &id.corpus)?;
        Ok(MomentRef {
            game: game.name.clone(),
            corpus: corpus.name.clone(),
            number: id.number.0,
        })
    };
    let moments = |ids: &[MomentId]| ids.iter().map(reference).collect::<Result<Vec<_>>>();
    let analogy = match &link.analogy {
        None => None,
        Some(([a, b, c], hundredths)) => Some(Analogy {
            a: reference(a)?,
            b: reference(b)?,
            c: reference(c)?,
            alpha: *hundredths as f32 / 100.0,
        }),
    };
    let mut scope = Vec::new();
    for name in &link.scope {
        let (game, corpus) = name.split_once('/').unwrap_or((name, ""));
        let before = scope.len();
        if let Some(game) = catalog.game(game) {
            let chosen = (game.corpora.iter()).filter(|of| corpus.is_empty() || of.name == corpus);
            scope.extend(chosen.map(|corpus| name_of(game, corpus)));
        }
        if scope.len() == before {
            return fail(format!(
                "This site has nothing called \"{name}\" to search in."
            ));
        }
    }
    Ok(Query {
        moments: moments(&link.like)?,
        more: moments(&link.more)?,
        less: moments(&link.less)?,
        analogy,
        scope,
        ..Query::default()
    })
}

/// The moments within `scope` that pass a filter, or none if there is no filter.
pub async fn select(
    site: &Site,
    filter: &str,
    scope: &[CorpusRef],
    caller: Caller,
) -> Result<Option<Selection>> {
    if filter.is_empty() {
        return Ok(None);
    }
    let wrong = |error: FilterError| Failure::from(error).about("The filter cannot be used");
    let filter: Filter = filter.parse().map_err(wrong)?;
    let corpora: Vec<_> = (site.catalog.games.iter())
        .flat_map(|game| game.corpora.iter().map(move |corpus| (game, corpus)))
        .filter(|(game, corpus)| scope.is_empty() || scope.contains(&name_of(game, corpus)))
        .collect();
    let variables = corpora.iter().map(|(game, _)| &game.variables[..]);
    let conditions = filter.bind_each(variables).map_err(wrong)?;
    let bound = (corpora.into_iter().zip(conditions))
        .filter_map(|(entries, condition)| Some((entries, condition?)));
    let selected = stream::iter(bound).map(|((game, corpus), condition)| async move {
        let columns = site.columns(corpus, caller).await?;
        let count = corpus.moments as usize;
        let is_whole = columns.0.len() == game.variables.len()
            && columns.0.iter().all(|column| column.len() == count);
        if !is_whole {
            return fail(format!("The variables of {} are damaged.", game.title));
        }
        let passes = |moment: usize| condition.matches(|column| columns.0[column][moment]);
        Ok((name_of(game, corpus), (0..count).map(passes).collect()))
    });
    let selection = selected.buffered(PARALLEL_DOWNLOADS).try_collect();
    selection.await.map(Some)
}

fn name_of(game: &GameEntry, corpus: &CorpusEntry) -> CorpusRef {
    CorpusRef {
        game: game.name.clone(),
        corpus: corpus.name.clone(),
    }
}
