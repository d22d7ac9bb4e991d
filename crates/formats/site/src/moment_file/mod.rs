//! A moment that needs no site: as a file to hand around, and as a browser keeps it.

mod v1;

use moments_console::{Inputs, RomHash, Setup, StateHash};
use moments_stored::{Invalid, Kind, Stored, Upgrade, ensure};
use moments_tree::MomentId;
use serde::{Deserialize, Serialize};

/// The longest play that a link or a moment file may ask for: 48 hours.
const MAX_FRAMES: u32 = 48 * 60 * 60 * 60;

/// All that it takes, beside the ROM, to rebuild one state from power-on: a `.moment` file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MomentFile {
    /// The game's title.
    pub title: String,
    /// The name of the ROM's file where it was crawled, which often tells its revision.
    pub source_name: String,
    /// The game.
    pub rom: RomHash,
    /// The console, with the core's name and revision.
    pub setup: Setup,
    /// The play from power-on.
    pub inputs: Inputs,
    /// The state that it reaches.
    pub state: StateHash,
    /// That state's picture, as PNG.
    #[serde(with = "serde_bytes")]
    pub picture: Vec<u8>,
    /// The last moment of a corpus that the play passes through.
    pub landmark: Option<Landmark>,
    /// The stage that the ROM is made from, as a link has it, if it is one's cartridge.
    pub stage: Option<String>,
}

/// A moment of a corpus, as a point in a longer play.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landmark {
    /// The moment.
    pub id: MomentId,
    /// Frames since power-on.
    pub frame: u32,
    /// Its state.
    pub state: StateHash,
}

/// A moment in a browser's storage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedMoment {
    /// The moment.
    pub file: MomentFile,
    /// A state from shortly before it, which spares the replay from power-on.
    pub shortcut: Option<Shortcut>,
}

/// A saved console state part of the way through a play. It is a cache.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shortcut {
    /// Frames since power-on.
    pub frame: u32,
    /// The state's layout. A release with another one replays instead.
    pub encoding: String,
    /// What the console saved.
    #[serde(with = "serde_bytes")]
    pub state: Vec<u8>,
}

pub(crate) fn check_length(inputs: &Inputs) -> Result<(), Invalid> {
    ensure(
        inputs.frames() <= MAX_FRAMES,
        "its play is longer than 48 hours",
    )
}

impl Stored for MomentFile {
    const KIND: Kind = Kind {
        version: 2,
        ..v1::MomentFile::KIND
    };
    const UPGRADE: Option<Upgrade<Self>> = Some(Upgrade::from::<v1::MomentFile>());

    fn validate(&self) -> Result<(), Invalid> {
        if self
            .landmark
            .as_ref()
            .is_some_and(|landmark| landmark.frame > self.inputs.frames())
        {
            return Err(Invalid::new(
                "its play ends before the moment that it names",
            ));
        }
        check_length(&self.inputs)
    }
}

impl Stored for SavedMoment {
    const KIND: Kind = Kind {
        version: 2,
        ..v1::SavedMoment::KIND
    };
    const UPGRADE: Option<Upgrade<Self>> = Some(Upgrade::from::<v1::SavedMoment>());

    fn validate(&self) -> Result<(), Invalid> {
        self.file.validate()
    }
}

#[cfg(test)]
mod tests {
    use moments_console::{
        Buttons, CartridgeRam, Device, Input, Platform, RamFill, Region, Reset, Wrapping,
    };
    use moments_stored::{decode, encode};

    use super::*;

    const FIRST_FILE: &str = "\
        4d4d4e54010086000000350c1c54da374ad663714fcc4de505110a1aaea545f905a99a8c0400034b727e512a\
        98c5c0c018d500a24080090db030333333330aa727e6a6eaa75614e4e417a5ea1a241a26e99bdbb0a00100";
    const FIRST_SAVED: &str = "\
        4d53415601009100000024018422c8052fe963714fcc4de505110a1aaea545f905a99a8c0400034b727e512a\
        98c5c0c018d500a24080090db030333333330aa727e6a6eaa75614e4e417a5ea1a241a26e99bdbb0a0014639\
        e6c4bc4a165656565600";

    fn sample(frames: u32) -> MomentFile {
        let mut inputs = Inputs::new();
        inputs.push(Input::pad(Buttons::A), frames);
        MomentFile {
            title: "Game".into(),
            source_name: "Game (Europe)".into(),
            rom: RomHash([1; 32]),
            setup: Setup {
                platform: Platform::Snes,
                core: "core".into(),
                revision: 1,
                region: Region::Pal,
                ports: [Device::Pad; 2],
                ram_fill: RamFill::Zeros,
                cartridge_ram: CartridgeRam::default(),
                firmware: None,
                wrapping: Wrapping::default(),
            },
            inputs,
            state: StateHash([2; 16]),
            picture: vec![3; 4],
            landmark: Some(Landmark {
                id: "game/explore-0a1b/7".parse().unwrap(),
                frame: 60,
                state: StateHash([4; 16]),
            }),
            stage: None,
        }
    }

    #[test]
    fn files_in_the_first_format_still_open() {
        let shortcut = Shortcut {
            frame: 30,
            encoding: "any".into(),
            state: vec![5; 4],
        };
        let saved = SavedMoment {
            file: sample(90),
            shortcut: Some(shortcut),
        };
        assert_eq!(decode(&hex::decode(FIRST_FILE).unwrap()), Ok(sample(90)));
        assert_eq!(decode(&hex::decode(FIRST_SAVED).unwrap()), Ok(saved));
    }

    #[test]
    fn saved_ram_a_multitaps_pads_and_a_stage_are_stored() {
        let (mut file, mut input) = (sample(90), Input::default());
        (input.tapped[1][2], input.reset) = (Buttons::X, Reset::Power);
        file.inputs.push(input, 3);
        file.stage = Some("AA".into());
        (file.setup.ram_fill, file.setup.ports[1]) = (RamFill::Ones, Device::Multitap);
        file.setup.cartridge_ram = CartridgeRam::new(&[1, 2, 3], 3);
        assert_eq!(decode(&encode(&file)), Ok(file));
    }

    #[test]
    fn impossible_play_is_refused() {
        let error = |frames| {
            decode::<MomentFile>(&encode(&sample(frames)))
                .unwrap_err()
                .to_string()
        };
        assert!(error(59).contains("ends before"));
        assert!(error(MAX_FRAMES + 1).contains("longer than 48 hours"));
    }
}
