//! Some games load a room as soon as its number changes. Which byte is that?

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use moments_console::RamWrite;
use serde::{Deserialize, Serialize};

use super::known::{Known, Way};
use super::look::Look;
use super::poke::Sequel;
use crate::waypoints::Waypoint;

/// A byte is a room's number once this many of its values give new places. So many values beside
/// each are then tried.
const FEWEST_ROOMS: usize = 3;
const ROOMS_BESIDE: u8 = 2;
/// What lies past the end of the map is often drawn with sound tiles, and then passes for a room.
/// So numbers are tried only a little past the one that play has shown to exist.
const ROOMS_PAST_ITS_OWN: u8 = 4;
const LEAST_LAST_ROOM: u8 = 12;

/// By byte, the places that its values lead to, until there are enough to trust it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Rooms(BTreeMap<u32, Vec<Way>>);

impl Rooms {
    /// Takes in the load that a write has caused. True if it is of a new place.
    pub fn take(
        &mut self,
        from: Waypoint,
        write: RamWrite,
        sequel: &Sequel,
        unaltered: &Look,
        known: &mut Known,
    ) -> bool {
        let RamWrite { address, value, .. } = write;
        let rooms = self.0.entry(address).or_default();
        let places = known.places.iter().chain(rooms.iter().map(|way| &way.look));
        let is_new = !sequel.look.is_among(places.chain([unaltered]));
        if is_new {
            rooms.push(Way {
                from,
                inputs: sequel.inputs.clone(),
                level: Some((address, value)),
                look: sequel.look.clone(),
            });
        }
        if rooms.len() >= FEWEST_ROOMS || known.settled.contains(&address) {
            known.accept(rooms.drain(..));
            known.settled.insert(address);
            known.has_levels = true;
        }
        is_new
    }
}

/// The values to try after one that gave a new place. `own` is the byte's value in play.
pub(super) fn beside(value: u8, own: u8, is_trusted: bool) -> RangeInclusive<u8> {
    let reach = if is_trusted { ROOMS_BESIDE } else { 1 };
    let last = LEAST_LAST_ROOM.max(own.saturating_add(ROOMS_PAST_ITS_OWN));
    value.saturating_sub(reach)..=last.min(value.saturating_add(reach))
}
