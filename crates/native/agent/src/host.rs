//! Answers Python's requests about one game.

use std::io::{self, BufRead, Write};
use std::rc::Rc;

use moments_console::{Buttons, MAX_PORTS, Setup};
use moments_tree::{Condition, Variable, ram_offset};
use serde_json::json;

use crate::{
    error::{Refusal, Result},
    session::{DrawnState, Session},
    wire::{self, Reply, Request},
};

/// A game that Python plays.
pub struct Host {
    pub(crate) session: Session,
    pub(crate) starts: Vec<Rc<DrawnState>>,
    pub(crate) setup: Setup,
    pub(crate) variables: Vec<Variable>,
    pub(crate) until: Option<Condition>,
}

impl Host {
    /// Answers requests until Python has gone.
    pub fn serve(&mut self, mut requests: impl BufRead, mut replies: impl Write) -> Result<()> {
        while let Some(request) = wire::read(&mut requests)? {
            match wire::write(&mut replies, self.answer(request)?) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
                written => written?,
            }
        }
        Ok(())
    }

    /// A request that cannot be met is refused, and Python may go on. An error ends the run.
    pub(crate) fn answer(&mut self, request: Request) -> Result<Reply> {
        if let Request::Step { pads, frames } = request {
            self.step(pads, frames)?;
            return Ok(Ok(self.status(false)));
        }
        Ok(self.reply_to(request))
    }

    fn reply_to(&mut self, request: Request) -> Reply {
        let (session, platform) = (&mut self.session, self.setup.platform);
        let offset = |address| ram_offset(platform, address).unwrap_or(address);
        Ok(match request {
            Request::Hello => self.hello().to_string().into(),
            Request::Begin(start) => {
                session.begin(&self.starts[start as usize % self.starts.len()])?;
                self.status(false)
            }
            Request::Ram { address, length } => {
                let (ram, start) = (session.ram(), offset(address) as usize);
                let part = ram.get(start..start.saturating_add(length as usize));
                part.ok_or(Refusal::ReadPastRam(ram.len()))?.into()
            }
            Request::Picture => {
                let picture = session.picture()?;
                let size = [picture.width(), picture.height()].map(u32::to_le_bytes);
                [size.as_flattened(), picture.as_raw()].concat()
            }
            Request::Objects => serde_json::to_vec(&session.motion()?)?,
            Request::Write { address, bytes } => {
                session.write((offset(address)..=u32::MAX).zip(bytes).collect())?;
                Vec::new()
            }
            Request::Set { variable, value } => {
                let variable = self
                    .variables
                    .get(variable as usize)
                    .ok_or(Refusal::NoVariable)?;
                let raw = variable.raw(value).ok_or_else(|| Refusal::OutOfRange {
                    name: variable.name.clone(),
                    value,
                })?;
                session.write(variable.bytes(raw).collect())?;
                Vec::new()
            }
            Request::Save(forgotten) => {
                forgotten.into_iter().for_each(|key| session.forget(key));
                session.save()?.to_le_bytes().into()
            }
            Request::Restore(key) => {
                session.restore(key)?;
                self.status(false)
            }
            Request::Step { .. } | Request::Finish(_) | Request::Fail(_) => {
                return Err(Refusal::NoEpisodes);
            }
        })
    }

    /// Plays up to `frames` frames, and gives how many. It stops where the episode's end is met.
    pub(crate) fn step(&mut self, pads: [Buttons; MAX_PORTS], frames: u32) -> Result<u32> {
        for played in 1..=frames {
            self.session.play(pads, played == frames)?;
            if self.is_at_end() {
                return Ok(played);
            }
        }
        Ok(frames)
    }

    pub(crate) fn is_at_end(&self) -> bool {
        (self.until.as_ref()).is_some_and(|until| until.matches_ram(self.session.ram()))
    }

    /// `frame: u32, over: u8`, then each variable: an `i64` if it is always whole, else an `f64`.
    pub(crate) fn status(&self, is_cut_short: bool) -> Vec<u8> {
        let mut status = Vec::with_capacity(5 + 8 * self.variables.len());
        status.extend_from_slice(&self.session.frame().to_le_bytes());
        status.push((is_cut_short || self.is_at_end()).into());
        for variable in &self.variables {
            let value = variable.value(variable.read(self.session.ram()).unwrap_or(0));
            let bytes = if is_whole(variable) {
                (value as i64).to_le_bytes()
            } else {
                value.to_le_bytes()
            };
            status.extend_from_slice(&bytes);
        }
        status
    }

    /// All that the package knows of a console comes from here.
    fn hello(&self) -> serde_json::Value {
        let platform = self.setup.platform;
        let variables = self.variables.iter().map(|variable| {
            json!({ "name": variable.name, "whole": is_whole(variable), "range": variable.range() })
        });
        let ram_bytes = self.session.ram().len() as u32;
        let regions = platform.ram.iter().chain(platform.cartridge_rams);
        let regions = regions.filter_map(|region| {
            let offset = platform.ram_offset(region.bus_address)?;
            let bytes = region.bytes.min(ram_bytes.saturating_sub(offset));
            (bytes > 0).then_some((region.bus_address, offset, bytes))
        });
        json!({
            "version": wire::VERSION,
            "platform": platform.id,
            "screen": [platform.screen.width, platform.screen.height],
            "ports": platform.ports.len(),
            "buttons": platform.buttons().bits(),
            "frame_rate": self.setup.frame_rate(),
            "ram_bytes": ram_bytes,
            "ram_regions": regions.collect::<Vec<_>>(),
            "starts": self.starts.len(),
            "variables": variables.collect::<Vec<_>>(),
        })
    }
}

fn is_whole(variable: &Variable) -> bool {
    variable.scale.fract() == 0.0 && variable.offset.fract() == 0.0
}
