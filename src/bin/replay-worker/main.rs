//! The replay worker: everything that reads a moment tree or runs a console. Each console's core
//! and the lab's computation are modules that it loads.

mod bots;
mod built;
mod clip;
mod cores;
mod corpora;
mod facts;
mod job;
mod lab;
mod offer;
mod pinpoint;
mod playback;
mod playthrough;
mod quoting;
mod roms;
mod saved;
mod session;
mod stages;
mod variables;

use std::cell::Cell;

use futures::lock::{MappedMutexGuard, Mutex, MutexGuard};
use moments_app::{
    collection,
    failure::{Result, fail_for_now},
    messages::{
        GivenFile, Reply,
        replay::{self, AddedRom, Facts, Frame, Request, Source},
    },
    site::{Need, Site},
    worker::{Caller, Service, serve},
};
use moments_exhibit::Entry;

use crate::{
    bots::Measurer, cores::Core, corpora::Corpora, job::Job, pinpoint::Pinpointer, roms::Roms,
    session::Session,
};

fn main() {
    serve::<ReplayWorker>();
}

struct ReplayWorker {
    corpora: Corpora,
    roms: Roms,
    pinpointer: Pinpointer,
    measurer: Measurer,
    session: Mutex<Option<Session>>,
    /// Counts the moments opened and closed, so that work on an earlier one can stop.
    generation: Cell<u32>,
}

impl Service for ReplayWorker {
    type Request = Request;

    fn new(site: &'static Site) -> Self {
        Self {
            corpora: Corpora { site },
            roms: Roms::new(site),
            pinpointer: Pinpointer::default(),
            measurer: Measurer::default(),
            session: Mutex::new(None),
            generation: Cell::new(0),
        }
    }

    async fn handle(&'static self, request: Request, caller: Caller) -> Result<Reply> {
        if matches!(request, Request::Open(..) | Request::Close(..)) {
            self.generation.set(self.generation.get().wrapping_add(1));
        }
        let (corpora, job) = (
            &self.corpora,
            &Job::new(caller, self.corpora.site, &self.generation),
        );
        match request {
            Request::Open(replay::Open(source, site), reply) => {
                reply.with(&self.open(source, site, job).await?)
            }
            Request::Close(_, reply) => reply.with(&self.close(job).await?),
            Request::Rebuild(_, reply) => reply.with(&self.rebuild(job).await?),
            Request::Variables(_, reply) => {
                reply.with(&self.session(job).await?.stored_variables(job).await?)
            }
            Request::Go(go, reply) => reply.with(&self.session(job).await?.go(go, job).await?),
            Request::Lab(replay::Lab(request), reply) => {
                reply.with(&self.session(job).await?.lab(request, caller).await?)
            }
            Request::Describe(_, reply) => reply.with(&self.session(job).await?.game()),
            Request::SetTeam(replay::SetTeam(bots), reply) => {
                reply.with(&self.session(job).await?.set_team(&bots)?)
            }
            Request::Pressed(replay::Pressed(since), reply) => {
                reply.with(&self.session(job).await?.pressed(since)?)
            }
            Request::Measure(call, reply) => {
                let game = self.session(job).await?.game();
                reply.with(
                    &self
                        .measurer
                        .measure(call, game, corpora, &self.roms, job)
                        .await?,
                )
            }
            Request::Pinpoint(replay::Pinpoint(lead), reply) => {
                reply.with(&self.pinpointer.find(lead, corpora, &self.roms, job).await?)
            }
            Request::Locate(_, reply) => reply.with(&self.session(job).await?.locate().await?),
            Request::Export(replay::Export(kind), reply) => {
                let mut session = self.session(job).await?;
                reply.with(&session.export(kind, corpora, caller).await?.into())
            }
            Request::Save(_, reply) => {
                let moment = self.session(job).await?.saved_moment()?;
                reply.with(&saved::keep(&moment).await?)
            }
            Request::Import(replay::Import(GivenFile(file)), reply) => {
                reply.with(&saved::import(&file).await?)
            }
            Request::ListSaved(_, reply) => reply.with(&saved::list().await?),
            Request::ListVariables(_, reply) => reply.with(&variables::list().await?),
            Request::AddRom(call, reply) => reply.with(&self.add_rom(call, job).await?),
            Request::RemoveRom(replay::RemoveRom(hash), reply) => {
                reply.with(&self.roms.remove(&hash).await?)
            }
            Request::Picture(replay::Picture { id, essential }, reply) => {
                let need = match essential {
                    true => Need::Essential,
                    false => Need::Incidental,
                };
                reply.with(&corpora.still(&id, need, caller).await?)
            }
            Request::Thumbnail(replay::Thumbnail(id), reply) => {
                reply.with(&corpora.thumbnail(&id, caller).await?)
            }
            Request::Collect(replay::Collect(link), reply) => {
                reply.with(&collection::change(|own| Ok(own.add(Entry::of(link))?)).await?)
            }
            Request::Clip(call, reply) => {
                let take = self.session(job).await?.take()?;
                reply.with(&clip::record(take, call, job).await?)
            }
            Request::Tree(replay::Tree(corpus), reply) => {
                reply.with(&corpora.tree_chart(&corpus, caller).await?)
            }
            Request::Map(replay::Map(corpus), reply) => {
                reply.with(&corpora.map(corpus.as_ref(), caller).await?)
            }
        }
    }
}

type OpenSession<'a> = MappedMutexGuard<'a, Option<Session>, Session>;

impl ReplayWorker {
    async fn open(&self, source: Source, site: String, job: &Job) -> Result<Facts> {
        self.close(job).await?;
        let (session, facts) = Session::open(&self.corpora, source, site, job.caller).await?;
        let mut slot = self.session.lock().await;
        job.still_wanted()?;
        *slot = Some(session);
        Ok(facts)
    }

    async fn rebuild(&self, job: &Job) -> Result<std::result::Result<Frame, replay::Missing>> {
        let mut session = self.session(job).await?;
        let play = session.playthrough();
        // The core is of no use without the ROM, so it comes early only when that is certain.
        if play.stage.is_some() || self.roms.is_published(play.script.rom()) {
            Core::prefetch(play.script.setup());
        }
        let Some(dump) = self.roms.of(play, job.caller).await? else {
            return Ok(Err(self.roms.missing(play.script.rom()).await));
        };
        if let Some(id) = play.script.setup().missing_firmware(&dump) {
            return Ok(Err(replay::Missing::Firmware(id.name.clone())));
        }
        session.rebuild(dump, job).await.map(Ok)
    }

    async fn add_rom(&self, call: replay::AddRom, job: &Job) -> Result<AddedRom> {
        let session = match call.for_open_moment {
            true => Some(self.session(job).await?),
            false => None,
        };
        let wanted = session.as_deref().map(Session::playthrough);
        self.roms.add(&call.file.0, wanted, job.caller).await
    }

    async fn close(&self, job: &Job) -> Result<()> {
        let mut slot = self.session.lock().await;
        job.still_wanted()?;
        if let Some(mut session) = slot.take() {
            // Every pause has autosaved and reported any failure; this adds only the last seconds.
            let _ = session.autosave().await;
        }
        Ok(())
    }

    async fn session(&self, job: &Job) -> Result<OpenSession<'_>> {
        let slot = self.session.lock().await;
        job.still_wanted()?;
        if slot.is_none() {
            return fail_for_now("No moment is open. Reload the page.");
        }
        Ok(MutexGuard::map(slot, |slot| {
            slot.as_mut().expect("it was just seen to be there")
        }))
    }
}
