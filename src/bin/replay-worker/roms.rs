//! Finding a game's ROM: the site's copy, or the visitor's, which never leaves their browser.

use std::cell::RefCell;

use js_sys::Uint8Array;
use moments_app::{
    database::Store,
    failure::{Failure, Result},
    files,
    messages::replay::{AddedRom, FIRMWARE_KEY, Missing},
    site::Site,
    worker::Caller,
};
use moments_console::{Dump, Firmware, Rom, RomError, RomHash};
use moments_site::{GameEntry, HackEntry, HackFile, RomFile};
use moments_stored::Address;
use web_sys::File;

use crate::{offer::Offer, playthrough::Playthrough, stages};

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

    /// A game that the visitor has given or that the site holds.
    async fn find_whole(&self, hash: RomHash, caller: Caller) -> Result<Option<Dump>> {
        if let Some(rom) = self.given(hash).await {
            return Ok(Some(rom));
        }
        let file = fetch_whole(self.game(hash).map_or(&[], |game| &game.rom), caller).await?;
        let rom = file.map(|file| Dump::load_as_it_lies(&file)).transpose()?;
        Ok(rom.filter(|rom| rom.hash() == hash))
    }

    async fn given(&self, hash: RomHash) -> Option<Dump> {
        if let Some(rom) = self.last.borrow().as_ref().filter(|rom| rom.hash() == hash) {
            return Some(rom.clone());
        }
        // Without storage, or with a damaged copy in it, the visitor is asked for the ROM again.
        let stored = Store::Roms.bytes(&hash.to_string()).await.ok()??;
        Dump::load_as_it_lies(&stored)
            .ok()
            .filter(|rom| rom.hash() == hash)
    }

    /// The same, or a hack that the site's patch makes from such a game.
    async fn find_alone(&self, hash: RomHash, caller: Caller) -> Result<Option<Dump>> {
        let mut rom = self.find_whole(hash, caller).await?;
        if rom.is_none()
            && let Some(hack) = self
                .site
                .catalog()
                .hack(hash)
                .filter(|of| !of.patch.is_empty())
            && let Some(base) = self.find_whole(hack.base.rom, caller).await?
            && let Some(file) = fetch_whole(&hack.patch, caller).await?
        {
            let HackFile(hack) = moments_stored::decode(&file)?;
            rom = Some(hack.make(&base)?).filter(|rom| rom.hash() == hash);
        }
        if rom.is_some() {
            self.last.replace(rom.clone());
        }
        Ok(rom)
    }

    /// What to ask the visitor for, when a game is not found.
    pub async fn missing(&self, hash: RomHash) -> Missing {
        match self.site.catalog().hack(hash) {
            Some(HackEntry { base, .. })
                if self.is_published(base.rom) || self.given(base.rom).await.is_some() =>
            {
                Missing::Patch
            }
            Some(hack) => Missing::Base(hack.base.name.clone()),
            None => Missing::Rom,
        }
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

    /// Gives why it is kept for this visit only, if it is.
    async fn keep_firmware(&self, firmware: Firmware) -> Option<String> {
        let key = format!("{FIRMWARE_KEY}{}", firmware.hash());
        let stored = Store::Roms
            .put(&key, &Uint8Array::from(firmware.bytes()))
            .await;
        self.last_firmware.replace(Some(firmware));
        stored.err().map(|failure| failure.text)
    }

    /// The same for a game, with any firmware that was appended to it.
    async fn keep(&self, rom: Dump) -> Option<String> {
        for firmware in rom.firmware() {
            self.keep_firmware(firmware.clone()).await;
        }
        let stored = Store::Roms
            .put(&rom.hash().to_string(), &Uint8Array::from(rom.file()))
            .await;
        self.last.replace(Some(rom));
        stored.err().map(|failure| failure.text)
    }

    /// Whether the site has a copy for every visitor.
    pub fn is_published(&self, hash: RomHash) -> bool {
        self.game(hash).is_some_and(|game| !game.rom.is_empty())
    }

    /// Takes what `wanted` runs on or, without that, any games of the site, from a file or an archive.
    pub async fn add(
        &self,
        file: &File,
        wanted: Option<&Playthrough>,
        caller: Caller,
    ) -> Result<AddedRom> {
        let (name, catalog) = (file.name(), self.site.catalog());
        let named = |error| Failure::about(error, &name);
        if file.size() > Rom::MAX_ARCHIVE_BYTES as f64 {
            return Err(named(Failure::from(RomError::ArchiveTooLarge)));
        }
        let mut offer = Offer::read(&files::read(file).await?, catalog, wanted)
            .map_err(|error| named(error.into()))?;
        let hack = wanted.and_then(|play| catalog.hack(play.script.rom()));
        if let Some(hack) = hack.filter(|_| !offer.patches.is_empty()) {
            let base = match offer
                .games
                .iter()
                .find(|(rom, _)| rom.hash() == hack.base.rom)
            {
                Some((base, _)) => Some(base.clone()),
                None => self.find_whole(hack.base.rom, caller).await?,
            };
            offer.apply_patches(hack, base.as_ref());
        }
        if offer.games.is_empty() && offer.firmware.is_none() {
            return Err(offer.refusal(&name, catalog, wanted));
        }
        let (mut titles, mut unsaved) = (Vec::new(), None);
        if let Some((firmware, title)) = offer.firmware {
            unsaved = self.keep_firmware(firmware).await;
            titles.push(title);
        }
        for (rom, title) in offer.games {
            unsaved = self.keep(rom).await.or(unsaved);
            titles.push(title);
        }
        let title = match &titles[..] {
            [title] => title.clone(),
            _ => format!("Each of {} files in {name}", titles.len()),
        };
        Ok(AddedRom { title, unsaved })
    }

    pub async fn remove(&self, hash: &str) -> Result<()> {
        self.last.take();
        self.last_firmware.take();
        Store::Roms.delete(hash).await
    }

    fn game(&self, hash: RomHash) -> Option<&'static GameEntry> {
        self.site.catalog().game_with(hash)
    }
}

/// The file that these are the parts of, if there are any.
async fn fetch_whole(parts: &[Address], caller: Caller) -> Result<Option<Vec<u8>>> {
    let mut whole = None::<Vec<u8>>;
    for &part in parts {
        let file = files::fetch_for(caller, part).await?;
        (whole.get_or_insert_default()).extend(moments_stored::decode::<RomFile>(&file)?.0);
    }
    Ok(whole)
}
