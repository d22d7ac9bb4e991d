//! The one list of consoles.

use std::{fmt, ops::Deref};

use moments_emulator::{Cartridge, CartridgeError, Core, Description, System};
use serde::{Deserialize, Serialize};

macro_rules! platforms {
    ($($platform:ident => $system:ty,)*) => {
        /// A console that Moments can run. It derefs to its [`Description`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Platform {
            $(#[doc = concat!("See [`", stringify!($system), "`].")] $platform,)*
        }

        impl Platform {
            /// Every console.
            pub const ALL: &[Self] = &[$(Self::$platform),*];

            /// The facts about it.
            pub const fn description(self) -> &'static Description {
                match self {
                    $(Self::$platform => &<$system>::DESCRIPTION,)*
                }
            }

            /// The emulator of a revision. Outside a constant, a call links every console's.
            pub const fn core(self, revision: u32) -> Core {
                match self {
                    $(Self::$platform if self.is_former(revision) => <$system>::FORMER_CORE,)*
                    $(Self::$platform => <$system>::CORE,)*
                }
            }

            pub(crate) fn put_in_order(self, file: &[u8]) -> Option<Vec<u8>> {
                match self {
                    $(Self::$platform => <$system>::put_in_order(file),)*
                }
            }

            pub(crate) fn detect(self, file: &[u8]) -> Result<Option<Cartridge<'_>>, CartridgeError> {
                match self {
                    $(Self::$platform => <$system>::detect(file),)*
                }
            }
        }
    };
}

// Stored files name a console by its place here, so a new one goes last.
platforms! {
    Snes => moments_snes::SnesSystem,
    Nes => moments_nes::NesSystem,
    Gba => moments_gba::GbaSystem,
}

impl Platform {
    const fn is_former(self, revision: u32) -> bool {
        revision <= self.description().former_revisions
    }

    /// Names the emulator of a revision: the console's id, after `former-` for an older one.
    pub fn core_id(self, revision: u32) -> String {
        match self.is_former(revision) {
            true => format!("{}{}", Self::FORMER, self.id),
            false => self.id.into(),
        }
    }

    const FORMER: &str = "former-";

    /// The names of all its emulators, the newest first.
    pub fn core_ids(self) -> Vec<String> {
        let mut ids = vec![self.core_id(self.newest_revision()), self.core_id(1)];
        ids.dedup();
        ids
    }

    /// The emulator of such a name.
    pub const fn core_named(id: &str) -> Option<Core> {
        let (id, revision) = match id.split_at_checked(Self::FORMER.len()) {
            Some((start, rest)) if start.eq_ignore_ascii_case(Self::FORMER) => (rest, 1),
            _ => (id, u32::MAX),
        };
        match Self::from_id(id) {
            Some(platform) => Some(platform.core(revision)),
            None => None,
        }
    }

    /// The console whose [`Description::id`] this is, in either case.
    pub const fn from_id(id: &str) -> Option<Self> {
        let mut rest = Self::ALL;
        while let [platform, later @ ..] = rest {
            if platform.description().id.eq_ignore_ascii_case(id) {
                return Some(*platform);
            }
            rest = later;
        }
        None
    }

    /// All consoles' names for a sentence, such as "SNES or NES".
    pub fn names() -> String {
        let names: Vec<&str> = Self::ALL.iter().map(|platform| platform.name).collect();
        match names.split_last() {
            Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}

impl Deref for Platform {
    type Target = Description;

    fn deref(&self) -> &Description {
        self.description()
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}
