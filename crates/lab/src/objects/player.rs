//! Which object does the pad steer?

use moments_console::Buttons;

use super::{plane::Xy, track::Track};

/// Obedience fades by this factor in each frame that tests it.
const MEMORY: f32 = 0.97;
/// By how much a rival must be more obedient to take the player's place.
const LEAD: f32 = 3.0;

/// Credits a track for going where the pad points, and for being what the camera follows.
/// `travel` is its way over the ground in these three frames.
pub(super) fn judge(track: &mut Track, travel: Xy, held: Buttons) {
    let axis = |less, more| i32::from(held.contains(more)) - i32::from(held.contains(less));
    let across = match (axis(Buttons::LEFT, Buttons::RIGHT), travel.x.signum()) {
        (0, 0) => 0.0,
        (0, _) => -0.5,
        (_, 0) => -0.1,
        (pressed, went) => (pressed * went) as f32,
    };
    // Things fall and jump with no direction pressed, so only a pressed one tells anything.
    let down = (axis(Buttons::UP, Buttons::DOWN) * travel.y.signum()) as f32;
    let on_screen = track.shifts[0] + track.shifts[1];
    let is_followed = |went: i32, on_screen: i32| went.abs() >= 2 && on_screen == 0;
    let followed = is_followed(travel.x, on_screen.x) || is_followed(travel.y, on_screen.y);
    let credit = across + down + if followed { 0.75 } else { 0.0 };
    if credit != 0.0 {
        track.obedience = MEMORY * track.obedience + credit;
    }
}

/// The id of the player's track, given that of the frame before.
pub(super) fn choose<'a>(
    tracks: impl Iterator<Item = &'a Track>,
    before: Option<u32>,
) -> Option<u32> {
    let merit = |track: &Track| track.obedience + if Some(track.id) == before { LEAD } else { 0.0 };
    let best = tracks.max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
    (merit(best) > 0.0).then_some(best.id)
}
