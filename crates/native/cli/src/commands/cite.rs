//! `moments cite`: a moment as an entry of a bibliography.

use std::time::SystemTime;

use anyhow::Result;
use moments_console::Inputs;
use moments_site::{
    citation::Citation,
    reference::Reference,
    route::{MomentLink, Route, Start},
};
use moments_tree::MomentId;
use serde_json::json;

use crate::{Context, context::warn};

#[derive(clap::Args)]
pub struct Args {
    /// The moment, as GAME/CORPUS/NUMBER
    id: MomentId,

    /// The form to print
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One paragraph
    Text,
    /// An entry for BibTeX or biblatex
    Bibtex,
    /// CSL-JSON, for Zotero and Pandoc
    #[value(alias = "csl-json")]
    Csl,
}

pub fn run(Args { id, format }: Args, context: &Context) -> Result<()> {
    let library = context.open_library()?;
    let (corpus, archive) = (
        library.corpus(&id.game, &id.corpus)?,
        library.site_settings()?.identity(),
    );
    let (id, moment) = (corpus.id().moment(id.number), corpus.moment(id.number)?);
    let (game, setup) = (corpus.game(), corpus.tree().setup());
    let citation = Citation {
        title: game.title().into(),
        platform: setup.platform.to_string(),
        place: format!("moment {id}"),
        frame: moment.frame,
        rom: game.rom_hash().to_string(),
        dump_sha256: Some(game.rom()?.sha256().to_string()),
        core: setup.core.clone(),
        revision: setup.revision,
        given: setup.given(),
        state: moment.hash.to_string(),
        altered: corpus.tree().is_altered(id.number),
    };
    let route = Route::Moment(MomentLink::exact(
        Start::Moment(id),
        Inputs::new(),
        moment.hash,
    ));
    let url = archive.url.as_ref().map(|site| format!("{site}{route}"));
    if url.is_none() {
        let path = library.site_settings_path();
        warn(format_args!(
            "the citation has no link, as {} gives no `url`",
            path.display()
        ));
    }
    let reference = Reference {
        citation: &citation,
        credit: &game.profile().credit,
        archive: &archive,
        origin: Some(corpus.origin()),
        is_played_on: false,
        url: url.as_deref(),
        accessed: &humantime::format_rfc3339(SystemTime::now()).to_string()[..10],
    };
    let text = match format {
        Format::Text => reference.text(),
        Format::Bibtex => reference.bibtex(),
        Format::Csl => reference.csl(),
    };
    context.report(&json!({ "citation": text }), &text)
}
