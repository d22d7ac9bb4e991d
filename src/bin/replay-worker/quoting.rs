//! The texts that quote a state.

use moments_app::{messages::Rows, ui::words};
use moments_site::{
    Identity,
    citation::Citation,
    reference::Reference,
    route::{MomentLink, Route},
};

use crate::playthrough::Playthrough;

/// The site, as citations name it.
#[derive(Default)]
pub struct Archive {
    pub identity: Identity,
    /// The page's own, which links begin with unless the site has a public one.
    pub address: String,
}

impl Archive {
    /// Each form with its name. Those that are no more than a link need one.
    pub fn forms(
        &self,
        play: &Playthrough,
        citation: &Citation,
        link: Option<&MomentLink>,
    ) -> Rows {
        let site = self.identity.url.as_ref().unwrap_or(&self.address);
        let address = |route: fn(MomentLink) -> Route| {
            link.map(|link| format!("{site}{}", route(link.clone())))
        };
        let (url, corpus) = (address(Route::Moment), play.corpus.as_ref());
        let reference = Reference {
            citation,
            credit: &corpus.map(|of| of.game.credit.clone()).unwrap_or_default(),
            // A moment file from elsewhere is not this archive's.
            archive: if link.is_some() {
                &self.identity
            } else {
                &Identity::default()
            },
            origin: corpus.map(|of| &of.entry.origin),
            is_played_on: link.is_some_and(|link| !link.play.is_empty()),
            url: url.as_deref(),
            accessed: &words::today(),
        };
        let forms = [
            ("Link", url.clone()),
            ("Citation", Some(reference.text())),
            ("BibTeX", Some(reference.bibtex())),
            ("CSL-JSON", Some(reference.csl())),
            (
                "Embed",
                address(Route::Embed).map(|url| reference.iframe(&url)),
            ),
        ];
        (forms
            .into_iter()
            .filter_map(|(name, text)| Some((name.into(), text?))))
        .collect()
    }
}
