//! Gathers a growing corpus's moments into packs, and writes them without holding up the crawl.

use std::mem;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use moments_site::PicturePack;
use moments_tree::{Keyframe, MomentNumber};
use rayon::prelude::*;

use crate::{
    Result, Snapshot,
    background::{BackgroundTasks, Deferred},
    error::At,
    files,
    pack::{self, Pack, RamPack, StatePack},
    picture,
};

/// If nobody helps, only this many pictures wait uncompressed.
const MOST_CHORES: usize = pack::MOMENTS as usize;

/// The packs of one corpus, on their way to the disk.
///
/// A full set of packs is first encoded as tasks, then written by a thread that mostly waits for
/// the disk. So a failure to write shows in a later call, at the latest in [`Packer::flush`].
pub(crate) struct Packer {
    dir: PathBuf,
    tasks: BackgroundTasks,
    open: OpenPacks,
    encoding: Vec<(PathBuf, Deferred<Vec<u8>>)>,
    writing: Option<JoinHandle<Result<()>>>,
    /// A full pack could not be written, so no tree may ever claim its moments.
    has_lost_pack: bool,
}

/// The packs that the next moment goes into.
struct OpenPacks {
    pictures: PicturePack,
    rams: RamPack,
    states: StatePack,
    later_pictures: Vec<(MomentNumber, Deferred<Vec<u8>>)>,
}

impl OpenPacks {
    fn new(state_encoding: &str) -> Self {
        Self {
            pictures: PicturePack::default(),
            rams: RamPack::default(),
            states: StatePack::new(state_encoding),
            later_pictures: Vec::new(),
        }
    }
}

fn gather_pictures(pack: &mut PicturePack, later: Vec<(MomentNumber, Deferred<Vec<u8>>)>) {
    for (number, png) in later {
        pack.push(number, png.to_vec());
    }
}

impl Packer {
    pub fn new(dir: &Path, state_encoding: &str) -> Self {
        Self {
            dir: dir.into(),
            tasks: BackgroundTasks::default(),
            open: OpenPacks::new(state_encoding),
            encoding: Vec::new(),
            writing: None,
            has_lost_pack: false,
        }
    }

    /// Goes on from the stored packs, with `next` as the next moment. `None` if they are unsound.
    pub fn reopen(&mut self, next: MomentNumber) -> Option<()> {
        if next.0.is_multiple_of(pack::MOMENTS) {
            return Some(());
        }
        let open = &mut self.open;
        (open.pictures, open.rams) = (
            PicturePack::read(&self.dir, next).ok()?,
            RamPack::read(&self.dir, next).ok()?,
        );
        if let Ok(states) = StatePack::read(&self.dir, next)
            && states.encoding == open.states.encoding
        {
            open.states = states;
        }
        open.pictures.cut(next);
        open.rams.0.cut(next);
        open.states.states.cut(next);
        Some(())
    }

    pub fn background_tasks(&self) -> &BackgroundTasks {
        &self.tasks
    }

    /// A moment's keyframe, unless it is still on its way to the disk.
    pub fn keyframe(&self, number: MomentNumber) -> Option<Keyframe> {
        let encoding = &self.open.states.encoding;
        self.open.states.keyframe(number, encoding).or_else(|| {
            let stored = StatePack::read(&self.dir, number).ok()?;
            stored.keyframe(number, encoding)
        })
    }

    /// Moments come in order of number.
    pub fn push(&mut self, number: MomentNumber, snapshot: Snapshot, is_key: bool) -> Result<()> {
        let Self { open, tasks, .. } = self;
        let Snapshot { picture, ram, .. } = snapshot;
        if is_key {
            open.states.states.push(number, snapshot.state);
        }
        open.rams.0.push(number, ram);
        let png = tasks.defer(move || picture::encode(&picture));
        open.later_pictures.push((number, png));
        tasks.work_down_to(MOST_CHORES);

        if (number.0 + 1).is_multiple_of(pack::MOMENTS) {
            self.start_writing()?;
            self.close(number);
        }
        Ok(())
    }

    /// Makes the full packs durable.
    pub fn flush_full(&mut self) -> Result<()> {
        let help = |_| self.tasks.work_down_to(0);
        (0..rayon::current_num_threads())
            .into_par_iter()
            .for_each(help);
        self.start_writing()?;
        self.finish_writing()
    }

    /// Makes every moment up to `last`, the latest pushed, durable.
    pub fn flush(&mut self, last: MomentNumber) -> Result<()> {
        self.flush_full()?;
        if (last.0 + 1).is_multiple_of(pack::MOMENTS) {
            return Ok(());
        }
        let (open, dir) = (&mut self.open, &self.dir);
        gather_pictures(&mut open.pictures, mem::take(&mut open.later_pictures));
        let (states, others) = rayon::join(
            || open.states.write(dir, last),
            || (open.pictures.write(dir, last)).and_then(|()| open.rams.write(dir, last)),
        );
        others.and(states)
    }

    fn close(&mut self, last: MomentNumber) {
        let empty = OpenPacks::new(&self.open.states.encoding);
        let OpenPacks {
            mut pictures,
            rams,
            states,
            later_pictures,
        } = mem::replace(&mut self.open, empty);
        self.encode(last, move || states);
        self.encode(last, move || rams);
        self.encode(last, move || {
            gather_pictures(&mut pictures, later_pictures);
            pictures
        });
    }

    fn encode<P: Pack>(&mut self, last: MomentNumber, pack: impl FnOnce() -> P + Send + 'static) {
        let file = self.tasks.defer(|| moments_stored::encode(&pack()));
        self.encoding.push((P::path(&self.dir, last), file));
    }

    fn start_writing(&mut self) -> Result<()> {
        self.finish_writing()?;
        let encoded = |(path, file): (_, Deferred<Vec<u8>>)| (path, file.to_vec());
        let packs: Vec<(PathBuf, Vec<u8>)> = self.encoding.drain(..).map(encoded).collect();
        if !packs.is_empty() {
            let write =
                move || (packs.iter()).try_for_each(|(path, file)| files::write_bytes(path, file));
            let writing = thread::Builder::new().spawn(write);
            self.has_lost_pack = writing.is_err();
            self.writing = Some(writing.at(&self.dir)?);
        }
        Ok(())
    }

    fn finish_writing(&mut self) -> Result<()> {
        let failure = || Err("a pack could not be written").at(&self.dir);
        let written = match self.writing.take() {
            Some(writing) => writing.join().unwrap_or_else(|_| failure()),
            None if self.has_lost_pack => failure(),
            None => Ok(()),
        };
        self.has_lost_pack = written.is_err();
        written
    }
}

impl Drop for Packer {
    /// Nothing may write once the library's lock is gone. What was not flushed does not count.
    fn drop(&mut self) {
        self.finish_writing().ok();
    }
}
