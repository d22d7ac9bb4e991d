//! The replay worker: the emulators, and everything that reads a moment tree.

mod built;
mod corpora;
mod facts;
mod lab;
mod machine;
mod objects;
mod roms;
mod saved;
mod script;
mod session;
mod variables;

use std::cell::Cell;

use futures::lock::{MappedMutexGuard, Mutex, MutexGuard};
use moments_app::{
    failure::{Result, fail},
    messages::{GivenFile, Payload, replay::Request},
    site::Need,
    worker::{Caller, Service, serve},
};
use moments_site::Catalog;
use serde_bytes::ByteBuf;

use crate::{corpora::Corpora, lab::Lab, machine::Errand, roms::Roms, session::Session};

fn main() {
    serve::<ReplayWorker>();
}

struct ReplayWorker {
    corpora: Corpora,
    roms: Roms,
    session: Mutex<Option<Session>>,
    lab: Mutex<Lab>,
    /// Counts the moments opened and closed, so that work on an earlier one can stop.
    turn: Cell<u32>,
}

impl Service for ReplayWorker {
    type Request = Request;

    fn new(catalog: &'static Catalog, _: &'static [u8]) -> Self {
        Self {
            corpora: Corpora::new(catalog),
            roms: Roms::new(catalog),
            session: Mutex::new(None),
            lab: Mutex::default(),
            turn: Cell::new(0),
        }
    }

    async fn handle(&'static self, request: Request, caller: Caller) -> Result<Payload> {
        if matches!(request, Request::Open(_) | Request::Close) {
            self.turn.set(self.turn.get().wrapping_add(1));
        }
        let errand = Errand::new(caller, &self.corpora.site, &self.turn);
        match request {
            Request::Open(source) => {
                self.close(&errand).await?;
                let (session, facts) = Session::open(&self.corpora, source, caller).await?;
                let mut slot = self.session.lock().await;
                errand.still_wanted()?;
                *slot = Some(session);
                Payload::of(&facts)
            }
            Request::Close => Payload::of(&self.close(&errand).await?),
            Request::Import(GivenFile(file)) => Payload::of(&saved::import(&file).await?),
            Request::ListSaved => Payload::of(&saved::list().await?),
            Request::AddRom {
                file: GivenFile(file),
                for_open_moment: true,
            } => {
                let session = self.session(&errand).await?;
                Payload::of(&self.roms.add(&file, Some(session.script())).await?)
            }
            Request::AddRom {
                file: GivenFile(file),
                ..
            } => Payload::of(&self.roms.add(&file, None).await?),
            Request::RemoveRom(hash) => Payload::of(&self.roms.remove(&hash).await?),
            Request::Rebuild => {
                let mut session = self.session(&errand).await?;
                let frame = match self.roms.find(session.script().rom, &errand).await? {
                    Some(rom) => Some(session.rebuild(rom, &errand).await?),
                    None => None,
                };
                Payload::of(&frame)
            }
            Request::Variables => {
                let session = self.session(&errand).await?;
                Payload::of(&session.stored_variables(&errand).await?)
            }
            Request::Go {
                motion,
                objects,
                spare,
            } => {
                let mut session = self.session(&errand).await?;
                Payload::of(&session.go(motion, objects, spare, &errand).await?)
            }
            Request::Lab(request) => {
                let mut session = self.session(&errand).await?;
                Payload::of(&self.lab.lock().await.handle(request, &mut session).await?)
            }
            Request::Picture { id, essential } => {
                let need = if essential {
                    Need::Essential
                } else {
                    Need::Incidental
                };
                Payload::of(&self.corpora.picture_url(&id, need, caller).await?)
            }
            Request::Locate => Payload::of(&self.session(&errand).await?.locate().await?),
            Request::Export(kind) => {
                let mut session = self.session(&errand).await?;
                let file = session.export(kind, &self.corpora, caller).await?;
                Payload::of(&ByteBuf::from(file))
            }
            Request::Save => {
                let moment = self.session(&errand).await?.saved_moment()?;
                Payload::of(&saved::keep(&moment).await?)
            }
            Request::Gallery { corpus, count } => {
                Payload::of(&self.corpora.gallery(&corpus, count, caller).await?)
            }
            Request::Tree(corpus) => Payload::of(&self.corpora.tree_chart(&corpus, caller).await?),
            Request::Map(corpus) => {
                Payload::of(&self.corpora.map(corpus.as_deref(), caller).await?)
            }
        }
    }
}

type OpenSession<'a> = MappedMutexGuard<'a, Option<Session>, Session>;

impl ReplayWorker {
    async fn close(&self, errand: &Errand) -> Result<()> {
        let mut slot = self.session.lock().await;
        errand.still_wanted()?;
        if let Some(mut session) = slot.take() {
            // Every pause has autosaved and reported any failure; this adds only the last seconds.
            let _ = session.autosave().await;
        }
        Ok(())
    }

    async fn session(&self, errand: &Errand) -> Result<OpenSession<'_>> {
        let slot = self.session.lock().await;
        errand.still_wanted()?;
        if slot.is_none() {
            return fail("No moment is open. Reload the page.");
        }
        Ok(MutexGuard::map(slot, |slot| {
            slot.as_mut().expect("it was just seen to be there")
        }))
    }
}
