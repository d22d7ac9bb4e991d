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

            /// Its emulator. Outside a constant, a call links every console's.
            pub const fn core(self) -> Core {
                match self {
                    $(Self::$platform => <$system>::CORE,)*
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
