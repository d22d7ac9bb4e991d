//! What the explorer makes of each step that it has played.

use moments_console::Input;

use super::allocation::Activity;
use super::cell::Visit;
use super::counters::Circumstances;
use super::memory::changed_addresses;
use super::play::{ActionHints, Style};
use super::{Cut, Explorer, Intent, Knowledge, Stage, Trail};
use crate::coarse::CoarsePicture;
use crate::strategy::{Candidate, Decision};
use crate::views::View;

/// After this long without input, the game may be playing itself.
const ATTRACT_AFTER_FRAMES: u32 = 480;
/// It takes this many steps of play to trust the state again.
const ATTRACT_STEPS: u8 = 40;
/// Reaching a new area counts as much as this novelty of a picture.
const NEW_AREA_NOVELTY: f32 = 2.0;
/// A step is a cut if it changes this many times the usual number of bytes, and this many more.
const CUT_FACTOR: f32 = 3.0;
const CUT_MARGIN: f32 = 20.0;
/// The usual number is an average over about this many steps.
const USUAL_STEPS: f32 = 32.0;

/// The rollout whose observations are coming in.
#[derive(Default)]
pub(super) struct CurrentRollout {
    intent: Intent,
    last_coarse: Option<CoarsePicture>,
    has_moved: bool,
    has_changed: bool,
}

impl CurrentRollout {
    pub fn new(intent: Intent) -> Self {
        Self {
            intent,
            ..Self::default()
        }
    }

    fn style(&self) -> Option<Style> {
        match self.intent {
            Intent::Play { style, .. } | Intent::LongPlay(style) => Some(style),
            _ => None,
        }
    }
}

impl Explorer {
    /// Whether the steps that are coming in lead into a new stage.
    pub fn is_warping(&self) -> bool {
        matches!(self.current.intent, Intent::Warp(..))
    }

    /// Whether the step that is coming in is a passage.
    pub fn is_passing(&self) -> bool {
        matches!(self.current.intent, Intent::Passage)
    }

    pub(super) fn learn(&mut self, candidate: &Candidate) -> Decision {
        if candidate.in_prefix {
            self.current = CurrentRollout::default();
        }
        let (knowledge, current) = (&mut self.knowledge, &mut self.current);
        let (coarse, ram) = (
            &candidate.observation.coarse,
            &candidate.observation.snapshot.ram,
        );
        let mut trail = knowledge.trails[candidate.from.index()];
        match current.intent {
            Intent::Transition => {
                knowledge.trails.push(trail);
                return Decision::IfUnseen;
            }
            Intent::Passage => {
                knowledge.trails.push(trail);
                return Decision::Remember;
            }
            Intent::Warp(stage) if candidate.is_last => {
                trail = Trail {
                    stage,
                    ..Trail::default()
                };
            }
            // The way in may show the level's title.
            Intent::Warp(..) => {
                knowledge.trails.push(trail);
                return if knowledge.details.novelty(coarse) > 0.0 {
                    Decision::IfUnseen
                } else {
                    Decision::Skip
                };
            }
            _ => {}
        }
        let stage = &mut knowledge.stages[trail.stage.0 as usize];
        // The game was lost and has begun again, in a level that other stages explore.
        if stage
            .level
            .is_some_and(|(address, level)| ram[address as usize] < level)
        {
            match current.intent {
                Intent::LongPlay(_) => stage.long_play.head = None,
                Intent::LongIdle => stage.long_idle.head = None,
                _ => {}
            }
            knowledge.trails.push(trail);
            return Decision::Skip;
        }

        // A pause screen is a view, but no place to roam from.
        let may_be_paused = candidate.is_last
            && matches!(
                current.intent,
                Intent::Play {
                    is_interrupted: true,
                    ..
                }
            );
        let view = knowledge.views.classify(coarse);
        let waited = stage.long_idle.head.map_or(0, |head| head.length);
        trail.attract_steps = match current.intent {
            Intent::LongIdle if waited >= ATTRACT_AFTER_FRAMES => ATTRACT_STEPS,
            Intent::LongIdle | Intent::Rest => trail.attract_steps,
            _ => trail.attract_steps.saturating_sub(1),
        };
        let is_play = trail.attract_steps == 0 && !may_be_paused;
        let reading = knowledge.memory.read(candidate.ram_before, ram, is_play);
        for stage in knowledge
            .stages
            .iter_mut()
            .filter(|_| !reading.retired.is_empty())
        {
            stage.inventories.forget(reading.retired);
        }
        knowledge.follow(&mut trail, candidate, view, reading.new_values);
        knowledge.trails.push(trail);
        let is_still =
            (current.last_coarse.replace(coarse.clone())).map(|last| last.is_like(coarse));
        current.has_moved |= trail.has_moved;
        current.has_changed |= is_still == Some(false);

        let novelty = knowledge.details.novelty(coarse);
        let visit = Visit {
            waypoint: candidate.waypoint,
            frame: candidate.frame,
            stage: trail.stage,
            zone: trail.zone.unwrap_or_default(),
            view: view.number,
            square: knowledge.position.square(ram).filter(|_| !may_be_paused),
            hints: ActionHints::new(current.style(), trail.has_moved, is_still == Some(true)),
            attract_steps: trail.attract_steps,
            reading,
            is_novel: knowledge.allocation.is_novel(novelty),
        };
        knowledge.reward(current.intent, &visit, novelty, is_play);

        let stage = &mut knowledge.stages[trail.stage.0 as usize];
        stage.new_views += u32::from(view.is_new);
        let is_furthest = trail.progress > 0 && Some(trail.progress.into()) > stage.ladder.top();
        stage.rungs_since_new_view = if view.is_new && trail.progress == trail.peak {
            0
        } else {
            stage.rungs_since_new_view + u32::from(is_furthest)
        };
        let is_news = view.is_new || visit.is_novel || is_furthest;
        if is_news {
            knowledge.rollouts_since_news = 0;
        }
        let mut may_return = knowledge.archive.arrive(&visit, knowledge.memory.worth());
        may_return |=
            is_play && trail.progress > 0 && stage.ladder.arrive(trail.progress.into(), &visit);
        may_return |= is_play && stage.inventories.arrive(&visit, knowledge.memory.worth());
        may_return |= is_play && stage.pursuits.arrive(&visit, candidate.ram_before, ram);
        may_return |= match current.intent {
            Intent::Play {
                from: Some(from), ..
            } if candidate.is_last => {
                (knowledge.archive).review(from, &visit, current.has_moved, current.has_changed)
            }
            Intent::LongPlay(_) => stage.long_play.follow(&visit, is_news, candidate.is_last),
            Intent::LongIdle => stage.long_idle.follow(&visit, is_news, candidate.is_last),
            _ => false,
        };
        let is_arrival = matches!(current.intent, Intent::Warp(..));
        let (is_on_ladder, is_achievement) = self.pursue_goals(candidate, &visit, is_play);

        // A movie's own corpus has the pictures of the prefix.
        let is_kept = self
            .knowledge
            .selection
            .takes(&visit, coarse, is_achievement || is_arrival);
        match (
            is_achievement || is_kept && !candidate.in_prefix,
            may_return || is_on_ladder,
        ) {
            (true, _) => Decision::Keep,
            (false, true) => Decision::Remember,
            (false, false) => Decision::Skip,
        }
    }

    /// Whether a goal's ladder takes the state, and whether it is the best so far or ends the crawl.
    fn pursue_goals(
        &mut self,
        candidate: &Candidate,
        visit: &Visit,
        is_play: bool,
    ) -> (bool, bool) {
        let (knowledge, observation) = (&mut self.knowledge, candidate.observation);
        let ram = &observation.snapshot.ram;
        let (mut is_taken, mut is_achievement) = (false, false);
        for (goal, height) in knowledge
            .goals
            .iter_mut()
            .zip(self.steering.heights(&observation.point, ram))
        {
            match (goal.as_mut(), height) {
                (None, _) => {}
                (Some(_), None) => (*goal, is_achievement) = (None, true),
                (Some(ladder), Some(height)) if is_play => {
                    is_achievement |= Some(height) > ladder.top();
                    is_taken |= ladder.arrive(height, visit);
                }
                (Some(_), Some(_)) => {}
            }
        }
        let until = self
            .steering
            .until
            .as_ref()
            .filter(|_| !knowledge.is_finished);
        let has_ended = until.is_some_and(|(condition, _)| condition.matches_ram(ram));
        knowledge.is_finished |= has_ended;
        (is_taken, is_achievement || has_ended)
    }
}

impl Knowledge {
    /// Takes a trail one step on, and learns from the step's changes of RAM.
    fn follow(&mut self, trail: &mut Trail, candidate: &Candidate, view: View, new_values: u32) {
        let (before, observation) = (candidate.ram_before, candidate.observation);
        let after = &observation.snapshot.ram;
        let zone = self.zone_in(trail.stage, view.zone);
        let zone_before = trail.zone.replace(zone).filter(|before| *before != zone);
        if let Some(zone_before) = zone_before {
            (self.transitions).note([zone_before, zone], candidate.from, &observation.inputs);
        }
        let changed = Vec::from_iter(changed_addresses(before, after));
        let most_changes = CUT_FACTOR * self.usual_changes + CUT_MARGIN;
        self.usual_changes +=
            (most_changes.min(changed.len() as f32) - self.usual_changes) / USUAL_STEPS;
        let was_blank = trail.cut == Cut::Blank;
        trail.cut = match () {
            () if observation.coarse.is_blank() => Cut::Blank,
            () if changed.len() as f32 > most_changes => Cut::Memory,
            () if zone_before.is_some() => Cut::Colours,
            () => Cut::None,
        };
        let is_cut = trail.cut != Cut::None || was_blank;
        trail.has_moved = self.position.watch(before, after);

        let is_idle = observation
            .inputs
            .runs()
            .iter()
            .all(|run| run.input == Input::default());
        let is_idle = std::mem::replace(&mut trail.is_idle, is_idle) && is_idle;
        if trail.attract_steps > 0 {
            (trail.progress, trail.peak) = (0, 0);
            return;
        }
        let movement =
            self.counters
                .read(before, after, &changed, Circumstances { is_idle, is_cut });
        trail.advance(movement, was_blank, new_values);
    }

    fn zone_in(&mut self, stage: Stage, zone: u32) -> u32 {
        let next = self.zones.len() as u32;
        *self.zones.entry((stage, zone)).or_insert(next)
    }

    /// Tells the allocation what a step has yielded.
    fn reward(&mut self, intent: Intent, visit: &Visit, novelty: f32, is_play: bool) {
        let activity = match intent {
            Intent::Play {
                from: Some(from), ..
            } => Activity::Archive(self.archive.cell(from).key.kind()),
            Intent::LongPlay(_) => Activity::LongPlay,
            Intent::LongIdle => Activity::LongIdle,
            _ => return,
        };
        let is_new_area = is_play && self.archive.is_new_area(visit);
        let reward = novelty + if is_new_area { NEW_AREA_NOVELTY } else { 0.0 };
        self.allocation.record(activity, reward);
    }
}
