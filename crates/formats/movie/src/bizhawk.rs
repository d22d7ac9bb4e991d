//! BizHawk's sync settings: what they say is plugged in, and which ones play a `.bk2` of ours.

use moments_console::{Device, MAX_PORTS, MULTITAP_PADS, Platform, Region, Setup};
use serde_json::Value;

/// The pads and multitaps behind so many players, who are numbered through the ports in order.
///
/// Old versions have columns for four players whatever is plugged in. Those beyond the second
/// then get no pad.
pub(crate) fn ports_for(players: usize, platform: Platform, settings: &str) -> [Device; MAX_PORTS] {
    use Device::{Multitap, None, Pad};
    // Every SNES core has 0 for nothing and 1 for a pad. They differ in the rest.
    let settings: Value = serde_json::from_str(settings).unwrap_or_default();
    let left = settings["o"]["LeftPort"].as_u64().unwrap_or(1);
    match (players.checked_sub(MULTITAP_PADS), left) {
        _ if players < 2 => [Pad, None],
        _ if !platform.takes(Multitap) => [Pad, Pad],
        (Some(0), 0) => [None, Multitap],
        (Some(0), 2..) => [Multitap, None],
        (Some(1), 2..) => [Multitap, Pad],
        (Some(1), _) => [Pad, Multitap],
        (Some(MULTITAP_PADS), _) => [Multitap, Multitap],
        _ => [Pad, Pad],
    }
}

/// A core's name in the header, and the one line of `SyncSettings.json`. Settings that are left
/// out keep BizHawk's defaults.
pub(crate) fn core_for(setup: &Setup) -> Option<(&'static str, String)> {
    let (core, class, settings) = match setup.platform.id {
        "snes" => (
            "BSNESv115+",
            "BSNES.BsnesCore+SnesSyncSettings",
            bsnes(setup),
        ),
        "nes" => ("NesHawk", "NES.NES+NESSyncSettings", neshawk(setup)),
        _ => return None,
    };
    let class = format!("BizHawk.Emulation.Cores.Nintendo.{class}, BizHawk.Emulation.Cores");
    let region = match setup.region {
        Region::Ntsc => 1,
        Region::Pal => 2,
        Region::Dendy => 3,
    };
    let object = format!(r#""$type":"{class}","RegionOverride":{region},{settings}"#);
    Some((core, format!("{{\"o\":{{{object}}}}}\n")))
}

/// BizHawk numbers players by the devices that are plugged in, so the second port is `P2` only
/// if the first holds something.
fn ports(setup: &Setup) -> [Device; MAX_PORTS] {
    match setup.ports {
        [Device::None, second @ (Device::Pad | Device::Mouse)] => [Device::Pad, second],
        ports => ports,
    }
}

/// By default the core limits a mouse to ten steps a frame, and starts with random RAM.
fn bsnes(setup: &Setup) -> String {
    let [left, right] = ports(setup).map(|device| match device {
        Device::None => 0,
        Device::Pad => 1,
        Device::Mouse => 3,
        Device::Multitap => 4,
    });
    format!(
        r#""LeftPort":{left},"RightPort":{right},"LimitAnalogChangeSensitivity":false,"Entropy":0"#
    )
}

fn neshawk(setup: &Setup) -> String {
    /// Every fill repeats after this many bytes.
    const PATTERN_BYTES: usize = 8;
    let [left, right] = ports(setup).map(|device| match device {
        Device::Pad => "ControllerNES",
        _ => "UnpluggedNES",
    });
    let controls = format!(r#""Famicom":false,"NesLeftPort":"{left}","NesRightPort":"{right}""#);
    let pattern: [u8; PATTERN_BYTES] = std::array::from_fn(|at| setup.ram_fill.byte(at));
    format!(r#""Controls":{{{controls}}},"InitialWRamStatePattern":{pattern:?}"#)
}
