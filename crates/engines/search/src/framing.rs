//! Where is the game in the frames of a video?
//!
//! It seldom moves. Once a few matches agree, later frames are spared the search for it.

use std::collections::VecDeque;

use crate::query::{Detected, Match, Outline};

/// How many matches must agree, and how much their areas must then overlap.
const AGREEING: usize = 3;
const LEAST_OVERLAP: f32 = 0.9;
/// Every so many frames one is searched in full, to notice a change of layout.
const CHECK_EVERY: usize = 16;

#[derive(Default)]
pub(crate) struct Framing {
    /// The last sure matches of frames that were searched in full.
    recent: VecDeque<Detected>,
    /// How many of the next frames may go by those.
    trusted: usize,
}

impl Framing {
    /// For the next frame.
    pub fn outline(&self) -> Option<Outline> {
        // A match that has scrolled finds margins where there are none, so the largest is right.
        let largest = self.recent.iter().max_by_key(|of| of.area.pixels())?;
        let agrees = |of: &Detected| {
            !of.mirrored && of.corners.is_none() && of.area.overlap(largest.area) >= LEAST_OVERLAP
        };
        (self.trusted > 0 && self.recent.len() == AGREEING && self.recent.iter().all(agrees))
            .then_some(Outline::Steady(largest.area))
    }

    /// Takes what was found in that frame.
    pub fn push(&mut self, matched: Match, detected: Option<Detected>) {
        if self.outline().is_some() {
            self.trusted = if matched == Match::None {
                0
            } else {
                self.trusted - 1
            };
        } else if let Some(detected) = detected.filter(|_| matched.is_confident()) {
            self.recent.push_front(detected);
            self.recent.truncate(AGREEING);
            self.trusted = CHECK_EVERY - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use moments_vision::Area;

    use super::*;

    #[test]
    fn an_area_is_kept_while_matches_agree_and_given_up_when_the_game_moves() {
        let at = |x| Detected {
            width: 640,
            height: 360,
            area: Area {
                x,
                ..Area::of_size(400, 360)
            },
            mirrored: false,
            corners: None,
        };
        let mut framing = Framing::default();
        let mut show = |matched, x| {
            framing.push(matched, Some(at(x)));
            framing.outline()
        };
        let steady = |x| Some(Outline::Steady(at(x).area));
        assert_eq!(
            [(); 3].map(|()| show(Match::Place, 120)),
            [None, None, steady(120)]
        );
        let kept = (0..)
            .take_while(|_| show(Match::Game, 120).is_some())
            .count();
        assert_eq!(kept, CHECK_EVERY - 2);
        assert_eq!(show(Match::Place, 120), steady(120));
        assert_eq!(show(Match::None, 120), None);
        assert_eq!(
            [(); 3].map(|()| show(Match::Place, 0)),
            [None, None, steady(0)]
        );
    }
}
