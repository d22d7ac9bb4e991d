//! The page of the bots' editor, which is a tool, with a console beside it.

use leptos::prelude::*;
use moments_app::{
    messages::replay::Source,
    tool::Subject,
    ui::parts::{group, live},
};
use moments_site::{
    Catalog,
    route::{MomentLink, Route},
};
use moments_tree::{CorpusId, MomentNumber};

use super::{catalog::with_catalog, console::Console, moment, tool::with_subject};
use crate::{app::App, intake::DROPPED, tools::BOT_EDITOR};

pub fn bots_page() -> AnyView {
    with_catalog(editor)
}

fn editor(catalog: &'static Catalog) -> AnyView {
    let app = expect_context::<App>();
    let link = move || match app.route.get() {
        Ok(Route::Bots(link)) => Some(link),
        _ => None,
    };
    let start = move || link()?.from.or_else(|| usual_start(catalog));
    // The console stays as it is until the address names another moment for it.
    let address = Memo::new(move |last: Option<&String>| {
        (start().map(|from| from.to_string()))
            .or(last.cloned())
            .unwrap_or_default()
    });
    let subject = Signal::derive(move || {
        app.dropped_files.track();
        Some(Subject::Bots {
            link: link()?,
            site: catalog.bots,
            dropped: DROPPED.take(),
        })
    });
    live(move || {
        drop(address.get());
        let is_open = untrack(start)
            .map(|from| moment::open(Source::Link(from)))
            .is_some();
        let parts = move || {
            let console = is_open.then(|| Console().into_any());
            group(
                "bots",
                vec![with_subject(BOT_EDITOR, subject), console.into_any()],
            )
        };
        live(move || untrack(parts))
    })
}

/// The cover of the first game that the site has the ROM of, or else of its first game.
fn usual_start(Catalog { games, .. }: &Catalog) -> Option<MomentLink> {
    let game = games
        .iter()
        .find(|game| !game.rom.is_empty())
        .or(games.first())?;
    let (corpus, number) = match &game.cover {
        Some(cover) => (&cover.corpus, cover.number),
        None => (&game.corpora.first()?.name, MomentNumber::ROOT),
    };
    Some(MomentLink::to(
        CorpusId::new(&game.name, corpus).moment(number),
    ))
}
