//! Fetching what a search asks for.

use futures::future::try_join_all;
use moments_app::{
    failure::Result,
    files,
    site::{Need, Site},
    worker::Caller,
};
use moments_search::{Search, SearchError, Searcher, Step};
use moments_stored::Address;

/// Repeats a searcher's `step`, fetching what it needs, until it is done.
pub async fn finish<T>(
    searcher: &mut Searcher,
    caller: Caller,
    mut step: impl FnMut(&mut Searcher) -> std::result::Result<Step<T>, SearchError>,
) -> Result<T> {
    loop {
        match step(searcher)? {
            Step::Done(value) => return Ok(value),
            Step::Need(addresses) => supply(searcher, caller, &addresses).await?,
        }
    }
}

/// Gives a searcher the files that it has asked for.
pub async fn supply(searcher: &mut Searcher, caller: Caller, addresses: &[Address]) -> Result<()> {
    let files = files::fetch_all(addresses, &|progress| caller.progress(progress)).await?;
    for (address, file) in addresses.iter().zip(files) {
        searcher.supply(*address, &file)?;
    }
    Ok(())
}

/// Gives a search the full pictures that it wants, as far as they are worth their download.
pub async fn show(site: &Site, search: &mut Search, caller: Caller) -> Result<()> {
    let wanted = search.wanted();
    let pictures = wanted
        .iter()
        .map(|id| site.picture(id, Need::Incidental, caller));
    for (id, png) in wanted.iter().zip(try_join_all(pictures).await?) {
        search.show(id, png.as_deref());
    }
    Ok(())
}
