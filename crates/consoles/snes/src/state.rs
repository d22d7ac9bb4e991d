//! How a console's state becomes bytes and back.
//!
//! ```text
//! "SNES" | encoding u8 | registers | additions | coprocessor | work RAM | cartridge RAM | VRAM | sound RAM
//! ```
//!
//! The additions are the registers that revision 1 has no use for. `snes-1` leaves them out.

use crate::revision::{Quirks, REVISIONS};

pub(crate) const MAGIC_LENGTH: usize = 5;

/// A layout of saved states.
#[derive(Clone, Copy)]
pub(crate) struct Encoding {
    pub name: &'static str,
    pub magic: &'static [u8; MAGIC_LENGTH],
    pub has_additions: bool,
}

impl Encoding {
    pub fn of(quirks: Quirks) -> Self {
        if quirks == REVISIONS[0] {
            Self {
                name: "snes-1",
                magic: b"SNES\x01",
                has_additions: false,
            }
        } else {
            Self {
                name: "snes-2",
                magic: b"SNES\x02",
                has_additions: true,
            }
        }
    }
}

const _: () = assert!(
    cfg!(target_endian = "little"),
    "VRAM is stored as it lies in memory"
);

/// Why a saved state was refused. The console is left as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    /// The bytes do not start as this console's states do.
    #[error("not a SNES state in the encoding {expected}")]
    Encoding {
        /// The name of this console's encoding.
        expected: &'static str,
    },
    /// The state is cut short, or belongs to a cartridge with another amount of RAM.
    #[error("the SNES state has {found} bytes; this cartridge's states have {expected}")]
    Length {
        /// The length of this console's states.
        expected: usize,
        /// The length given.
        found: usize,
    },
}
