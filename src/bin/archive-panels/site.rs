//! What the archive's pages take from the site.

use std::sync::Arc;

use leptos::prelude::*;
use moments_app::{
    failure::{Failure, Result},
    files,
    tool::Page,
    ui::{
        browser,
        parts::{alert, note},
        shape::screen_shape,
        thumb::{framed, thumb},
        words,
    },
};
use moments_site::{
    Catalog,
    route::{MomentLink, Route},
};
use moments_stored::{Address, Stored};
use moments_tree::MomentId;

#[derive(Clone, Copy)]
pub struct Site {
    pub page: StoredValue<Page>,
    pub catalog: StoredValue<Arc<Catalog>>,
}

impl Site {
    /// A link to a state, with its picture. Play that goes on from a moment has that moment's.
    pub fn figure(self, link: &MomentLink) -> AnyView {
        let catalog = self.catalog.get_value();
        let game = link.id().and_then(|id| catalog.game(&id.game));
        let is_here = |id: &&MomentId| {
            let corpus = catalog.corpus(&id.game, &id.corpus);
            corpus.is_some_and(|(_, corpus)| id.number.0 < corpus.moments)
        };
        let (picture, name) = match (link.id(), link.id().filter(is_here).zip(game)) {
            (_, Some((id, game))) => (thumb(self.page, id.clone()), game.title.clone()),
            (Some(id), None) => (
                framed(().into_any()),
                format!("{id}, which this site does not have"),
            ),
            (None, None) => (framed(().into_any()), "A blended level".into()),
        };
        let more = match link.inputs().map_or(0, |play| play.frames()) {
            0 => String::new(),
            frames => format!(
                ", {} of play after this picture",
                words::count(frames, "frame")
            ),
        };
        let (href, shape) = (
            Route::Moment(link.clone()).to_string(),
            screen_shape(game.map(|of| of.platform)),
        );
        view! { <a class="figure" href=href style=shape>{picture}{note("figures", name + &more)}</a> }.into_any()
    }
}

/// Downloads and decodes one of the site's files.
pub async fn load<T: Stored>(address: Address) -> Result<Arc<T>> {
    let value = moments_stored::decode(&files::fetch(address, &|_| {}).await?);
    value
        .map(Arc::new)
        .map_err(|error| Failure::from(error).about(&files::url(address)))
}

/// A page's heading, which names the tab too.
pub fn heading(title: &str) -> AnyView {
    browser::set_title(title);
    view! { <h1>{title.to_owned()}</h1> }.into_any()
}

/// The page for a link that names nothing of this site.
pub fn nowhere(cause: String) -> AnyView {
    vec![heading("This link leads nowhere"), alert(cause, None)].into_any()
}
