//! Patches, which make a hack or a translation of a game.

mod beat;
mod ips;

use serde::{Deserialize, Serialize};

use crate::{
    dump::{Dump, DumpHash, RomHash},
    error::{MAX_ROM_BYTES, RomError},
    wrapping::Wrapping,
};

/// Why a patch cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatchError {
    /// Some other kind of file.
    #[error("not an .ips, .bps or .ups patch")]
    NotAPatch,
    /// It breaks its format's rules, in this way.
    #[error("the patch is damaged: {0}")]
    Damaged(&'static str),
    /// What it makes is past the limit for a ROM.
    #[error("the patch makes a file of more than {} MiB", MAX_ROM_BYTES >> 20)]
    TooLarge,
    /// What it makes is no game.
    #[error("the patched file cannot be run: {0}")]
    Result(RomError),
    /// It names another file.
    #[error(
        "the patch is for another ROM or revision: one of {bytes} bytes with the CRC-32 {wanted:08x}, \
         where this one's is {found:08x}"
    )]
    WrongBase {
        /// The size of that file.
        bytes: usize,
        /// Its CRC-32.
        wanted: u32,
        /// That of the game at hand.
        found: u32,
    },
}

type Result<T> = std::result::Result<T, PatchError>;

/// The file of a patch, which is sound as far as it can tell without its base.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch(#[serde(with = "serde_bytes")] Vec<u8>);

impl Patch {
    /// The endings of patches' names.
    pub const EXTENSIONS: [&str; 3] = ["ips", "bps", "ups"];

    /// The limit on its file, which may bring a whole ROM of new bytes.
    pub const MAX_BYTES: usize = MAX_ROM_BYTES;

    /// Tells the format by content.
    pub fn read(file: &[u8]) -> Result<Self> {
        if file.starts_with(ips::MAGIC) {
            ips::Records::read(file)?;
        } else {
            beat::Beat::read(file)?;
        }
        Ok(Self(file.into()))
    }

    /// Whether it has a checksum of its base. An `.ips` has none.
    pub fn names_its_base(&self) -> bool {
        !self.0.starts_with(ips::MAGIC)
    }

    /// The form of a game that it was made for, with or without a header.
    fn form_of(&self, base: &Dump) -> Result<Vec<u8>> {
        let (clean, given) = (base.file(), base.given());
        let headered = base
            .platform()
            .copier_header
            .map(|bytes| [&vec![0; bytes], clean].concat());
        if !self.names_its_base() {
            let records = ips::Records::read(&self.0)?;
            let is_headered = |headered: &Vec<u8>| {
                (records.has_header(clean, headered)).unwrap_or(!given.starts_with(clean))
            };
            return Ok(headered.filter(is_headered).unwrap_or_else(|| clean.into()));
        }
        let beat = beat::Beat::read(&self.0)?;
        let forms = [clean, given, base.headerless()]
            .into_iter()
            .chain(headered.as_deref());
        let found = forms.into_iter().find(|form| beat.is_for(form));
        found.map(Vec::from).ok_or_else(|| beat.wrong_base(clean))
    }

    fn apply(&self, source: &[u8]) -> Result<Vec<u8>> {
        match self.names_its_base() {
            true => beat::Beat::read(&self.0)?.apply(source),
            false => Ok(ips::Records::read(&self.0)?.apply(source)),
        }
    }

    /// Whether it names this game as its base.
    pub fn is_for(&self, base: &Dump) -> bool {
        self.names_its_base() && self.form_of(base).is_ok()
    }
}

/// How a game is made from another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hack {
    /// The other game.
    pub base: Base,
    /// What the patch expects around the base's body.
    wrapping: Wrapping,
    /// What goes before the result, if the patch knows nothing of a header that the core needs.
    header: Vec<u8>,
    patch: Patch,
}

/// The game that a hack is made from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base {
    /// Its identity.
    pub rom: RomHash,
    /// The SHA-256 of its ordinary dump.
    pub dump_sha256: DumpHash,
    /// The stem of its file.
    pub name: String,
}

impl Hack {
    /// Fails if the patch names another game.
    pub fn new(base: &Dump, name: &str, patch: Patch) -> Result<Self> {
        let form = patch.form_of(base)?;
        let is_headerless = form == base.headerless();
        Ok(Self {
            base: Base {
                rom: base.hash(),
                dump_sha256: base.sha256(),
                name: name.into(),
            },
            wrapping: Wrapping::around_body(&form, base).ok_or(PatchError::Damaged(
                "it was made for a dump whose parts are out of order",
            ))?,
            header: if is_headerless {
                base.margins().0.into()
            } else {
                Vec::new()
            },
            patch,
        })
    }

    /// The hack, which is the same whichever copy of the base is given.
    pub fn make(&self, base: &Dump) -> Result<Dump> {
        let source = self.wrapping.around(base).ok_or(PatchError::TooLarge)?;
        let file = [&self.header[..], &self.patch.apply(&source)?].concat();
        let mut dump = Dump::load_unpacked(&file).map_err(PatchError::Result)?;
        (base.firmware().iter()).for_each(|firmware| dump.add_firmware(firmware.clone()));
        Ok(dump)
    }
}
