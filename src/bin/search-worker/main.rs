//! The search worker: the model and the index, as the command line runs them.

mod blending;
mod offline;
mod pictures;
mod query;
mod replies;
mod steps;
mod video;

use std::cell::{Cell, RefCell};

use futures::lock::{MappedMutexGuard, Mutex, MutexGuard};
use moments_app::{
    failure::{Failure, Result, fail},
    files,
    messages::{
        GivenFile, Replier, Reply,
        search::{
            self as calls, CardDetails, Details, Gather, IsAnimated, Measure, Request, Results,
            Script, Timeline,
        },
    },
    picture::{png_url, thumbnail_url},
    site::{Need, Site},
    worker::{Caller, Service, serve},
};

use moments_search::{Query, Search, SearchError, Searcher, Step};
use moments_site::Atlas;
use moments_stored::Address;

use crate::{
    blending::Blender,
    offline::Download,
    steps::{finish, show, supply},
    video::Watching,
};

fn main() {
    serve::<SearchWorker>();
}

struct SearchWorker {
    site: &'static Site,
    download: Download,
    blender: Blender,
    /// A searcher runs one search at a time.
    engine: Mutex<Option<Engine>>,
    /// Counts searches, so that one can tell that it has been overtaken.
    searches: Cell<u32>,
    /// The filter of the last search.
    filter: RefCell<String>,
    /// The last video.
    video: Mutex<Option<Watching>>,
}

struct Engine {
    /// The root of the index that it searches.
    root: Address,
    searcher: Searcher,
    /// The last search that finished.
    last: Option<Search>,
}

impl Service for SearchWorker {
    type Request = Request;

    fn new(site: &'static Site) -> Self {
        Self {
            site,
            download: Download::default(),
            blender: Blender::default(),
            engine: Mutex::new(None),
            searches: Cell::new(0),
            filter: RefCell::default(),
            video: Mutex::new(None),
        }
    }

    async fn handle(&'static self, request: Request, caller: Caller) -> Result<Reply> {
        match request {
            Request::WarmUp(_, reply) => {
                let searcher = &mut self.engine().await?.searcher;
                reply.with(&finish(searcher, caller, Searcher::warm_up).await?)
            }
            Request::Search(call, reply) => reply.with(&self.search(&call, &reply, caller).await?),
            Request::Timeline(Timeline(corpus), reply) => {
                let Engine { searcher, last, .. } = &mut *self.engine().await?;
                let Some(search) = last else {
                    return fail("There is no search to graph.");
                };
                let step = |searcher: &mut Searcher| searcher.timeline(search, &corpus);
                let points = finish(searcher, caller, step).await?;
                reply.with(&replies::score_graph(corpus, &points))
            }
            Request::Details(call, reply) => reply.with(&self.details(&call, caller).await?),
            Request::Script(Script(name), reply) => {
                let Some(game) = self.site.catalog().game(&name) else {
                    return Err(Failure::not_in_catalog(format!(
                        "This site has no game called \"{name}\"."
                    )));
                };
                let searcher = &mut self.engine().await?.searcher;
                let lines =
                    finish(searcher, caller, |searcher| searcher.script(&game.name)).await?;
                reply.with(&replies::script(game, lines))
            }
            Request::Styles(_, reply) => reply.with(&self.blender.styles(caller).await?),
            Request::Blend(calls::Blend(recipe), reply) => {
                reply.with(&self.blender.blend(&recipe, caller).await?)
            }
            Request::IsAnimated(IsAnimated(GivenFile(file)), reply) => {
                reply.with(&moments_search::is_animated(&files::read(&file).await?))
            }
            Request::Watch(call, reply) => {
                let watching = &mut *self.video.lock().await;
                let searcher = &mut self.engine().await?.searcher;
                reply.with(&video::watch(watching, call, (self.site, searcher), caller).await?)
            }
            Request::Watched(call, reply) => reply.with(&video::timeline(
                self.video.lock().await.as_ref(),
                &call,
                self.site,
            )),
            Request::Measure(Measure(game), reply) => {
                let wanted = self.download.run(self.files(&[game], caller)).await?;
                reply.with(&offline::bytes_missing(wanted).await?)
            }
            Request::Gather(Gather { games, programs }, reply) => {
                let catalog_file = self.site.catalog_file();
                let gather = async {
                    let wanted = self.files(&games, caller).await?;
                    self.download
                        .gather(wanted, programs, catalog_file, caller)
                        .await
                };
                reply.with(&self.download.run(gather).await?)
            }
            Request::CancelDownload(_, reply) => {
                self.download.cancel();
                reply.with(&())
            }
            Request::Keep(_, reply) => reply.with(&self.download.keep().await?),
        }
    }
}

impl SearchWorker {
    async fn engine(&self) -> Result<MappedMutexGuard<'_, Option<Engine>, Engine>> {
        let mut slot = self.engine.lock().await;
        let root = self.site.catalog().search;
        let engine = match slot.take().filter(|engine| engine.root == root) {
            Some(engine) => engine,
            None => Engine {
                root,
                searcher: Searcher::new(&files::fetch(root, &|_| {}).await?)?,
                last: None,
            },
        };
        Ok(MutexGuard::map(slot, |slot| slot.insert(engine)))
    }

    async fn search(
        &self,
        calls::Search {
            link,
            pictures,
            top,
        }: &calls::Search,
        reply: &Replier<calls::Search>,
        caller: Caller,
    ) -> Result<Results> {
        let number = self.searches.get().wrapping_add(1);
        self.searches.set(number);
        self.filter.replace(link.filter.clone());
        let Engine { searcher, last, .. } = &mut *self.engine().await?;
        *last = None;
        let query = Query {
            top: *top as usize,
            pictures: pictures::read(pictures, link).await?,
            ..query::of(self.site.catalog(), link)?
        };
        let mut search = match query::select(self.site, &link.filter, &query.scope, caller).await? {
            Some(selection) => match searcher.start_among(query, selection) {
                Err(SearchError::NothingSelected) => return Ok(Results::default()),
                search => search?,
            },
            None => searcher.start(query)?,
        };
        let step = |searcher: &mut Searcher| searcher.preview(&mut search);
        if let Some(preview) = finish(searcher, caller, step).await? {
            caller.preview(reply.with(&replies::results(preview)?)?);
        }
        while self.searches.get() == number {
            match searcher.advance(&mut search)? {
                Step::Need(addresses) => supply(searcher, caller, &addresses).await?,
                Step::Done(_) if !search.wanted().is_empty() => {
                    show(self.site, &mut search, caller).await?
                }
                Step::Done(results) => {
                    *last = Some(search);
                    return replies::results(results);
                }
            }
        }
        fail("A later search took this one's place.")
    }

    async fn details(
        &self,
        Details { id, is_bare }: &Details,
        caller: Caller,
    ) -> Result<CardDetails> {
        let (site, filter) = (self.site, self.filter.borrow().clone());
        let values = async {
            // A large site's columns are worth their download only to a visitor who filters.
            match site.catalog().bundled && filter.is_empty() {
                true => Ok(Vec::new()),
                false => site.values(id, caller).await,
            }
        };
        let (png, values) = futures::try_join!(site.picture(id, Need::Incidental, caller), values)?;
        let picture = match png {
            None if *is_bare => Some(thumbnail_url(&site.thumbnail(id, caller).await?)?),
            png => png.as_deref().map(png_url),
        };
        Ok(CardDetails {
            picture,
            altered: site.is_altered(id, caller).await?,
            variables: replies::variables(&site.locate(id)?.0.variables, &values, &filter),
        })
    }

    /// Every data file that searching, browsing and replaying these games takes.
    async fn files(&self, games: &[String], caller: Caller) -> Result<Vec<Address>> {
        let catalog = self.site.catalog();
        let mut all = [
            &[catalog.search],
            &catalog.examples[..],
            catalog.bots.as_slice(),
        ]
        .concat();
        all.extend(catalog.identity.files());
        for game in games.iter().filter_map(|name| catalog.game(name)) {
            let step = |searcher: &mut Searcher| searcher.files(&game.name);
            all.extend(finish(&mut self.engine().await?.searcher, caller, step).await?);
            all.extend(catalog.rom_files(game.rom_hash));
            if let Some(file) = game.atlas {
                let atlas: Atlas = self.site.load(file.into(), caller).await?;
                all.extend(atlas.later.into_iter().chain([file]));
            }
            for corpus in &game.corpora {
                all.extend([corpus.manifest, corpus.tree, corpus.columns].map(|part| part.file));
                let manifest = self.site.manifest(corpus, caller).await?;
                all.extend(manifest.parts().map(|part| part.file));
            }
        }
        Ok(all)
    }
}
