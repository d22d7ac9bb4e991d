//! From a link to what the searcher takes.

use futures::{StreamExt, TryStreamExt, stream};
use moments_app::{
    failure::{Failure, Result, fail},
    files::PARALLEL_DOWNLOADS,
    site::{Site, entry},
    worker::Caller,
};
use moments_search::{Analogy, Query, Selection};
use moments_site::{Catalog, CorpusEntry, GameEntry, route::SearchLink};
use moments_tree::{CorpusId, Filter, FilterError, MomentId};

/// A link's query, but for its pictures and its filter.
pub fn of(catalog: &'static Catalog, link: &SearchLink) -> Result<Query> {
    // A link may know a game by a former name, which the index does not.
    let current = |id: &MomentId| -> Result<MomentId> {
        let (game, corpus) = entry(catalog, &id.corpus_id())?;
        Ok(id_of(game, corpus).moment(id.number))
    };
    let moments = |ids: &[MomentId]| ids.iter().map(current).collect::<Result<Vec<_>>>();
    let analogy = match &link.analogy {
        None => None,
        Some(([a, b, c], hundredths)) => Some(Analogy {
            a: current(a)?,
            b: current(b)?,
            c: current(c)?,
            alpha: *hundredths as f32 / 100.0,
        }),
    };
    let mut scope = Vec::new();
    for name in &link.scope {
        let (game, corpus) = name.split_once('/').unwrap_or((name, ""));
        let before = scope.len();
        if let Some(game) = catalog.game(game) {
            let chosen = (game.corpora.iter()).filter(|of| corpus.is_empty() || of.name == corpus);
            scope.extend(chosen.map(|corpus| id_of(game, corpus)));
        }
        if scope.len() == before {
            return Err(Failure::not_in_catalog(format!(
                "This site has nothing called \"{name}\" to search in."
            )));
        }
    }
    Ok(Query {
        moments: moments(&link.like)?,
        more: moments(&link.more)?,
        less: moments(&link.less)?,
        words: Some(link.words.clone()).filter(|words| !words.is_empty()),
        analogy,
        scope,
        ..Query::default()
    })
}

/// The moments within `scope` that pass a filter, or none if there is no filter.
pub async fn select(
    site: &Site,
    filter: &str,
    scope: &[CorpusId],
    caller: Caller,
) -> Result<Option<Selection>> {
    if filter.is_empty() {
        return Ok(None);
    }
    let wrong = |error: FilterError| Failure::from(error).about("The filter cannot be used");
    let filter: Filter = filter.parse().map_err(wrong)?;
    let corpora = (site.catalog().games.iter())
        .flat_map(|game| game.corpora.iter().map(move |corpus| (game, corpus)))
        .filter(|(game, corpus)| scope.is_empty() || scope.contains(&id_of(game, corpus)))
        .map(|(game, corpus)| ((game, corpus), game.platform, &game.variables[..]));
    let bound = moments_site::select(&filter, corpora).map_err(wrong)?;
    let selected = stream::iter(bound).map(|((game, corpus), selector)| async move {
        if let Err(cause) = selector.check_published() {
            return fail(format!(
                "The filter cannot be used on {}: {cause}.",
                game.title
            ));
        }
        let columns = site.columns(corpus, caller).await?;
        match selector.apply(&columns, corpus.moments as usize) {
            Ok(passes) => Ok((id_of(game, corpus), passes)),
            Err(_) => fail(format!("The variables of {} are damaged.", game.title)),
        }
    });
    let selection = selected.buffered(PARALLEL_DOWNLOADS).try_collect();
    selection.await.map(Some)
}

fn id_of(game: &GameEntry, corpus: &CorpusEntry) -> CorpusId {
    CorpusId::new(&game.name, &corpus.name)
}
