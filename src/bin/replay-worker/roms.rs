//! Finding a game's ROM: the site's copy, or the visitor's, which never leaves their browser.

use std::cell::RefCell;

use js_sys::Uint8Array;
use moments_app::{
    database::Store,
    failure::{Failure, Result, fail},
    files,
    messages::replay::{AddedRom, FIRMWARE_KEY},
    site::Site,
    worker::Caller,
};
use moments_console::{Dump, Firmware, FirmwareId, RomError, RomHash};
use moments_site::{GameEntry, RomFile};
use web_sys::File;

use crate::{playthrough::Playthrough, stages};

pub struct Roms {
    site: &'static Site,
    /// The last one used. It also serves a visitor whose storage is full.
    last: RefCell<Option<Dump>>,
    last_firmware: RefCell<Option<Firmware>>,
}

impl Roms {
    pub fn new(site: &'static Site) -> Self {
        Self {
            site,
            last: RefCell::default(),
            last_firmware: RefCell::default(),
        }
    }

    /// A stage's ROM is made, and any other is found.
    pub async fn of(&self, play: &Playthrough, caller: Caller) -> Result<Option<Dump>> {
        let Some(stage) = &play.stage else {
            return self.find(play.script.rom(), caller).await;
        };
        let rom = stages::cartridge(stage, caller).await?;
        self.last.replace(Some(rom.clone()));
        Ok(Some(rom))
    }

    async fn find_alone(&self, hash: RomHash, caller: Caller) -> Result<Option<Dump>> {
        if let Some(rom) = self.last.borrow().as_ref().filter(|rom| rom.hash() == hash) {
            return Ok(Some(rom.clone()));
        }
        // Without storage, or with a damaged copy in it, the visitor is asked for the ROM again.
        let stored = Store::Roms.bytes(&hash.to_string()).await.ok().flatten();
        let mut rom = stored.and_then(|file| Dump::load(&file).ok());
        let parts = self.game(hash).map_or(&[][..], |game| &game.rom);
        if rom.is_none() && !parts.is_empty() {
            let mut whole = Vec::new();
            for &part in parts {
                let file = files::fetch_for(caller, part).await?;
                whole.extend(moments_stored::decode::<RomFile>(&file)?.0);
            }
            rom = Some(Dump::load(&whole)?);
        }
        let rom = rom.filter(|rom| rom.hash() == hash);
        if rom.is_some() {
            self.last.replace(rom.clone());
        }
        Ok(rom)
    }

    /// The game's ROM, with all the visitor's firmware at hand.
    pub async fn find(&self, hash: RomHash, caller: Caller) -> Result<Option<Dump>> {
        let Some(mut rom) = self.find_alone(hash, caller).await? else {
            return Ok(None);
        };
        if let Some(last) = self.last_firmware.borrow().clone() {
            rom.add_firmware(last);
        }
        let keys = Store::Roms.keys().await.unwrap_or_default();
        for key in keys.iter().filter(|key| key.starts_with(FIRMWARE_KEY)) {
            if let Ok(Some(bytes)) = Store::Roms.bytes(key).await {
                rom.add_firmware(Firmware::new(&bytes));
            }
        }
        Ok(Some(rom))
    }

    async fn add_firmware(&self, firmware: Firmware, id: &FirmwareId) -> AddedRom {
        let bytes = Uint8Array::from(firmware.bytes());
        let key = format!("{FIRMWARE_KEY}{}", id.hash);
        let stored = Store::Roms.put(&key, &bytes).await;
        self.last_firmware.replace(Some(firmware));
        AddedRom {
            title: id.name.clone(),
            unsaved: stored.err().map(|failure| failure.text),
        }
    }

    /// Whether the site has a copy for every visitor.
    pub fn is_published(&self, hash: RomHash) -> bool {
        self.game(hash).is_some_and(|game| !game.rom.is_empty())
    }

    /// Takes the ROM that `wanted` runs on or, without one, that of any game of the site.
    pub async fn add(&self, file: &File, wanted: Option<&Playthrough>) -> Result<AddedRom> {
        let name = file.name();
        let bytes = files::read(file).await?;
        let rom = Dump::load(&bytes);
        if let Some(id) = wanted.and_then(|play| play.script.setup().firmware.as_ref()) {
            let firmware = Firmware::new(&bytes);
            if firmware.hash() == id.hash {
                return Ok(self.add_firmware(firmware, id).await);
            } else if matches!(rom, Err(RomError::NotARom)) {
                return fail(format!("{name} is neither a ROM nor {id}."));
            }
        }
        let rom = rom.map_err(|error| Failure::from(error).about(&name))?;
        let title = match (wanted, self.game(rom.hash())) {
            (Some(play), _) if play.script.rom() == rom.hash() => play.title.clone(),
            (Some(play), game) => {
                let found = game.map_or("another game or revision", |game| &game.title);
                let (kind, needed, given) = match play.dump_sha256 {
                    Some(needed) => ("SHA-256", needed.to_string(), rom.sha256().to_string()),
                    None => (
                        "hash without header or padding",
                        play.script.rom().to_string(),
                        rom.hash().to_string(),
                    ),
                };
                return fail(format!(
                    "{name} is {found}. This moment needs \"{}\", whose {kind} begins \
                     {needed:.12}; that of your file begins {given:.12}.",
                    play.source_name,
                ));
            }
            (None, Some(game)) => game.title.clone(),
            (None, None) => {
                let text = format!("{name} is not the ROM of any game on this site.");
                return Err(Failure::not_in_catalog(text));
            }
        };
        let stored = Store::Roms
            .put(&rom.hash().to_string(), &Uint8Array::from(rom.file()))
            .await;
        self.last.replace(Some(rom));
        Ok(AddedRom {
            title,
            unsaved: stored.err().map(|failure| failure.text),
        })
    }

    pub async fn remove(&self, hash: &str) -> Result<()> {
        self.last.take();
        self.last_firmware.take();
        Store::Roms.delete(hash).await
    }

    fn game(&self, hash: RomHash) -> Option<&'static GameEntry> {
        self.site
            .catalog()
            .games
            .iter()
            .find(|game| game.rom_hash == hash)
    }
}
