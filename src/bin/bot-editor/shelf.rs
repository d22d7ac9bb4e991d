//! The bots that can be suggested: the shipped ones, the site's and the visitor's.

use std::sync::Arc;

use leptos::prelude::*;
use moments_app::{
    failure::Result,
    files,
    tool::{Page, Request, Subject},
    ui::{latest::Latest, slices::turn},
};
use moments_bot::{Bot, BotFile, CaseBase, Measurements, SiteBots, Source, shipped};
use moments_stored::Address;

use crate::{
    document::{DOCUMENT, STORED},
    storage,
};

/// So many bots are read in one task.
const BATCH: usize = 20;

#[derive(PartialEq)]
pub struct Entry {
    pub name: String,
    /// Whose it is, in words.
    pub owner: &'static str,
    pub bot: Bot,
    pub fingerprint: u64,
}

#[derive(Default)]
pub struct Bots {
    pub entries: Vec<Arc<Entry>>,
    cases: CaseBase,
}

impl Bots {
    /// A bot that could run in no game is of no use as a suggestion.
    async fn add(&mut self, files: Vec<BotFile>, owner: &'static str) {
        for (place, BotFile { name, text }) in files.into_iter().enumerate() {
            if place.is_multiple_of(BATCH) {
                turn().await;
            }
            if let Some(Source { bot, .. }) = Source::read(&text)
                .ok()
                .filter(|of| of.bot.faults().is_empty())
            {
                self.cases.add(&bot);
                self.entries.push(Arc::new(Entry {
                    name,
                    owner,
                    fingerprint: bot.fingerprint(),
                    bot,
                }));
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Shelf {
    /// None until the site's have come.
    common: RwSignal<Option<Bots>>,
    /// The visitor's, other than the one that is open.
    own: RwSignal<Bots>,
    pub measurements: RwSignal<Vec<Measurements>>,
}

impl Shelf {
    pub fn new(page: &Page) -> Self {
        let shelf = Self {
            common: RwSignal::default(),
            own: RwSignal::default(),
            measurements: RwSignal::default(),
        };
        let (subject, page) = (page.subject, page.clone());
        let site = Memo::new(move |_| match subject.get() {
            Some(Subject::Bots { site, .. }) => Some(site),
            _ => None,
        });
        let (loading, listing) = (Latest::default(), Latest::default());
        Effect::new(move || {
            site.get()
                .into_iter()
                .for_each(|site| loading.run(shelf.load(site, page.clone())))
        });
        Effect::new(move || {
            STORED.with(Track::track);
            listing.run(shelf.load_own());
        });
        shelf
    }

    async fn load(self, site: Option<Address>, page: Page) {
        let site = download(site).await.unwrap_or_else(|failure| {
            page.send(&Request::Warn(
                failure.about("This site's own bots are left out").text,
            ));
            SiteBots::default()
        });
        let (mut bots, mut shipped) = (Bots::default(), shipped());
        shipped.retain(|file| site.bots.iter().all(|other| other.name != file.name));
        bots.add(shipped, "Moments").await;
        bots.add(site.bots, "This site").await;
        self.measurements.set(site.measurements);
        self.common.set(Some(bots));
    }

    /// Storage that cannot be read says so in the list of the visitor's bots.
    async fn load_own(self) {
        let open = DOCUMENT
            .with(|of| of.read_untracked().slot.clone())
            .key()
            .await;
        let others = storage::list()
            .await
            .unwrap_or_default()
            .into_iter()
            .filter(|(key, _)| Some(key) != open.as_ref());
        let shelved =
            others.filter_map(|(_, record)| record.ok().filter(|record| record.is_shelved));
        let mut bots = Bots::default();
        bots.add(shelved.map(|record| record.file).collect(), "Yours")
            .await;
        self.own.set(bots);
    }

    pub fn is_ready(self) -> bool {
        self.common.read().is_some()
    }

    pub fn entries(self) -> Vec<Arc<Entry>> {
        let (own, common) = (self.own.read(), self.common.read());
        [&*own]
            .into_iter()
            .chain(&*common)
            .flat_map(|bots| bots.entries.clone())
            .collect()
    }

    /// The nearest bots to a sketch, with their distances.
    pub fn nearest(self, sketch: &Bot, count: usize) -> Vec<(Arc<Entry>, f32)> {
        let (own, common, mut found) = (self.own.read(), self.common.read(), Vec::new());
        for bots in [&*own].into_iter().chain(&*common) {
            found.extend(
                bots.cases
                    .nearest(sketch, count)
                    .iter()
                    .map(|of| (bots.entries[of.bot].clone(), of.distance)),
            );
        }
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        found.truncate(count);
        found
    }
}

async fn download(site: Option<Address>) -> Result<SiteBots> {
    match site {
        Some(address) => Ok(moments_stored::decode(
            &files::fetch(address, &|_| {}).await?,
        )?),
        None => Ok(SiteBots::default()),
    }
}
