//! Which of what a visitor's file holds is of use? An archive may hold many games.

use moments_app::failure::Failure;
use moments_console::{
    Dump, Firmware, Hack, Patch, PatchError, RomError, RomHash, is_archive, visit_files,
};
use moments_site::{Catalog, HackEntry};

use crate::playthrough::Playthrough;

#[derive(Default)]
pub struct Offer {
    /// The games that are wanted, each with its title.
    pub games: Vec<(Dump, String)>,
    /// The firmware that is wanted, with its name.
    pub firmware: Option<(Firmware, String)>,
    pub patches: Vec<Patch>,
    /// The first of the other games, and how many they are.
    other: Option<Dump>,
    others: usize,
    fault: Option<String>,
}

/// The title of a game that is of use: the moment's or its base or, with no moment open, any of the site's.
fn title_of(rom: RomHash, catalog: &Catalog, wanted: Option<&Playthrough>) -> Option<String> {
    let mut hacks = catalog
        .hacks
        .iter()
        .filter(|hack| wanted.is_none_or(|play| play.script.rom() == hack.rom));
    let own = match wanted {
        Some(play) => (play.script.rom() == rom).then_some(&play.title),
        None => catalog.game_with(rom).map(|game| &game.title),
    };
    own.or(hacks
        .find(|hack| hack.base.rom == rom)
        .map(|hack| &hack.base.name))
        .cloned()
}

impl Offer {
    pub fn read(
        file: &[u8],
        catalog: &Catalog,
        wanted: Option<&Playthrough>,
    ) -> Result<Self, RomError> {
        let firmware = wanted.and_then(|play| play.script.setup().firmware.as_ref());
        let mut offer = Self::default();
        visit_files(file, |_, bytes| {
            let given = (bytes.len() <= Firmware::MAX_BYTES).then(|| Firmware::new(bytes));
            match (given.zip(firmware), Patch::read(bytes)) {
                (Some((given, id)), _) if given.hash() == id.hash => {
                    offer.firmware = Some((given, id.name.clone()))
                }
                (_, Ok(patch)) => offer.patches.push(patch),
                (_, Err(PatchError::NotAPatch)) => {
                    offer.take_rom(bytes, |rom| title_of(rom, catalog, wanted))
                }
                (_, Err(damage)) => offer.fault = Some(damage.to_string()),
            }
            true
        })?;
        if firmware.is_none() {
            let nothing = if is_archive(file) {
                RomError::NoRomInArchive
            } else {
                RomError::NotARom
            };
            offer.fault.get_or_insert_with(|| {
                if file.is_empty() {
                    RomError::Empty
                } else {
                    nothing
                }
                .to_string()
            });
        }
        Ok(offer)
    }

    fn take_rom(&mut self, bytes: &[u8], title_of: impl Fn(RomHash) -> Option<String>) {
        let rom = match Dump::load_unpacked(bytes) {
            Ok(rom) => rom,
            Err(RomError::Empty | RomError::NotARom) => return,
            Err(fault) => return self.fault = Some(fault.to_string()),
        };
        // A game may have been crawled while its dump was still interleaved.
        let forms = [Ok(rom.clone()), Dump::load_as_it_lies(bytes)]
            .into_iter()
            .flatten();
        match forms
            .filter_map(|rom| Some((title_of(rom.hash())?, rom)))
            .next()
        {
            Some((_, rom)) if self.games.iter().any(|(known, _)| *known == rom) => {}
            Some((title, rom)) => self.games.push((rom, title)),
            None => {
                self.other.get_or_insert(rom);
                self.others += 1;
            }
        }
    }

    /// Adds the hack to its games, if one of its patches makes that of the base.
    pub fn apply_patches(&mut self, wanted: &HackEntry, base: Option<&Dump>) {
        let name = &wanted.base.name;
        let Some(base) = base else {
            return self.fault = Some(format!("a patch needs its ROM; choose {name} first"));
        };
        for patch in std::mem::take(&mut self.patches) {
            match Hack::new(base, name, patch).and_then(|hack| hack.make(base)) {
                Ok(rom) if rom.hash() == wanted.rom => {
                    self.games.push((rom, "The patched ROM".into()))
                }
                Ok(_) => {
                    self.fault =
                        Some("the patch makes another hack, or another version of it".into())
                }
                Err(fault) => self.fault = Some(fault.to_string()),
            }
        }
    }

    /// Why nothing of it is of use.
    pub fn refusal(self, name: &str, catalog: &Catalog, wanted: Option<&Playthrough>) -> Failure {
        let (rom, play) = match (self.other, wanted) {
            (Some(rom), Some(play)) => (rom, play),
            (Some(_), None) => {
                return Failure::not_in_catalog(format!(
                    "{name} is not the ROM of any game on this site."
                ));
            }
            (None, _) => {
                let firmware = wanted.and_then(|play| play.script.setup().firmware.as_ref());
                return match (self.fault, firmware) {
                    (None, Some(id)) => Failure::new(format!("{name} is neither a ROM nor {id}.")),
                    _ if !self.patches.is_empty()
                        && wanted.is_none_or(|play| catalog.hack(play.script.rom()).is_none()) =>
                    {
                        Failure::new(format!(
                            "{name} is a patch. Give it when a moment of its hack asks for it."
                        ))
                    }
                    (fault, _) => Failure::new(format!("{name}: {}.", fault.unwrap_or_default())),
                };
            }
        };
        let base = catalog.hack(play.script.rom()).map(|hack| &hack.base);
        let needed_name = base.map_or(&play.source_name, |base| &base.name);
        let (kind, needed, given) = match base.map(|base| base.dump_sha256).or(play.dump_sha256) {
            Some(needed) => ("SHA-256", needed.to_string(), rom.sha256().to_string()),
            None => (
                "hash without header or padding",
                play.script.rom().to_string(),
                rom.hash().to_string(),
            ),
        };
        let needs =
            format!("This moment needs \"{needed_name}\", whose {kind} begins {needed:.12}");
        let found = catalog
            .game_with(rom.hash())
            .map_or("another game or revision", |game| &game.title);
        Failure::new(match self.others {
            1 => format!("{name} is {found}. {needs}; that of your file begins {given:.12}."),
            count => format!("{name} holds {count} other games. {needs}."),
        })
    }
}
