//! What a round of the explorer plays, and from where.

use moments_console::{Input, Inputs};

use super::archive::{CellNumber, CellWeights};
use super::cell::Departure;
use super::play::{self, Style};
use super::{Explorer, Intent, Stage, StageKnowledge, position};
use crate::rng::SeededRng;
use crate::rollout::{HeldByte, Rollout, RolloutKind, STEP_FRAMES, Start, hold, staggered_steps};
use crate::waypoints::Waypoint;

const ROLLOUT_FRAMES: u32 = 4 * STEP_FRAMES;
/// After this many rollouts without anything new, the idle trajectory runs in every round.
const IDLE_AFTER_ROLLOUTS: u32 = 40;
/// The share of roaming rollouts from the archive that end by pressing Start or Select.
const INTERRUPTED: f32 = 0.1;
/// The share of roaming rollouts that a bot plays instead, if there is a shelf.
const BOT_SHARE: f32 = 0.4;
/// The share of rollouts that pursue a goal of the steering.
const GOAL_SHARE: f32 = 0.7;
/// The share of the others that start from the ladder of progress: the least, and what is added
/// to it after a new top rung. That addition halves in so many tries, or in so many rungs that
/// show no new view, as when a score can be raised for ever.
const LEAST_LADDER_SHARE: f32 = 0.15;
const ADDED_LADDER_SHARE: f32 = 0.55;
const TRIES_OF_A_TOP_RUNG: f32 = 300.0;
const RUNGS_OF_A_VIEW: f32 = 50.0;
/// With this many areas the whole share is halved. In a wide world, getting somewhere new is the
/// better measure, and counters only lead to its trinkets.
const AREAS_OF_A_WORLD: f32 = 600.0;
/// The share of the rest that start from the pursuits or the inventories, in a world far wider than that.
const INVENTORY_SHARE: f32 = 0.8;
/// There is a rest in every round at first, and later in one of so many.
const ROUNDS_WITH_RESTS: u32 = 30;
const ROUNDS_PER_REST: u32 = 3;

type Planned = (Rollout, Intent);

impl Explorer {
    /// A round within one stage.
    pub fn plan_round(
        &mut self,
        stage: Stage,
        frames_spent: u64,
        rng: &mut SeededRng,
    ) -> Vec<Rollout> {
        let knowledge = &mut self.knowledge;
        knowledge.rounds += 1;
        knowledge.counters.review();
        (knowledge.stages[stage.0 as usize].inventories).review(knowledge.memory.worth());
        let mut weights =
            (knowledge.archive).weights(stage, knowledge.memory.worth(), &knowledge.allocation);
        let mut shape = (knowledge.allocation).shape(frames_spent, weights.multiplier, rng);
        if knowledge.rollouts_since_news > IDLE_AFTER_ROLLOUTS && shape.long_idle == 0 {
            (shape.long_idle, shape.slots) = (1, shape.slots - 1);
        }
        let has_probe = shape.slots > 1 && knowledge.position.takes_probe();
        let has_rest = shape.slots > 1
            && (knowledge.rounds < ROUNDS_WITH_RESTS
                || knowledge.rounds.is_multiple_of(ROUNDS_PER_REST));

        // The longest come first, so that the threads finish together.
        let mut draw =
            |explorer: &mut Self, rng: &mut SeededRng| explorer.draw(stage, &mut weights, rng);
        let (start, _) = draw(self, rng);
        let mut round = vec![self.plan_long_play(stage, start, shape.long_play, rng)];
        if shape.long_idle > 0 {
            let (start, _) = draw(self, rng);
            round.push(self.plan_long_idle(stage, start, shape.long_idle, rng));
        }
        for _ in u32::from(has_probe)..shape.slots {
            let (start, cell) = draw(self, rng);
            round.push(self.plan_play(start, cell, rng));
        }
        if has_rest {
            let start = Start::From(draw(self, rng).0.waypoint);
            round.push((
                Rollout::play(start, &hold(Input::default(), ROLLOUT_FRAMES)),
                Intent::Rest,
            ));
        }
        if has_probe {
            let start = Start::From(draw(self, rng).0.waypoint);
            let frames = position::probe_frames(self.player.pad);
            let kind = RolloutKind::Probe { frames };
            round.push((Rollout { start, kind }, Intent::Watch));
        }
        let transition = self.knowledge.transitions.replay(frames_spent, rng);
        round.extend(transition.map(|rollout| (rollout, Intent::Transition)));
        let (rollouts, intents): (_, Vec<_>) = round.into_iter().unzip();
        self.knowledge.intents.extend(intents);
        rollouts
    }

    /// The way into a new stage: `inputs` write to RAM, and end in the level.
    pub fn plan_warp(
        &mut self,
        from: Waypoint,
        inputs: &Inputs,
        level: Option<HeldByte>,
    ) -> Rollout {
        let knowledge = &mut self.knowledge;
        let stage = Stage(knowledge.stages.len() as u32);
        let mut known = StageKnowledge {
            level,
            ..StageKnowledge::default()
        };
        (known.long_play.has_begun, known.long_idle.has_begun) = (true, true);
        knowledge.stages.push(known);
        knowledge.intents.push_back(Intent::Warp(stage));
        Rollout::play(Start::From(from), inputs)
    }

    /// Play of which nothing is learned or stored.
    pub fn plan_passage(&mut self, from: Waypoint, inputs: Inputs) -> Rollout {
        self.knowledge.intents.push_back(Intent::Passage);
        Rollout {
            start: Start::From(from),
            kind: RolloutKind::Play(vec![inputs]),
        }
    }

    /// A state to go on from, with its cell if it is the archive's.
    fn draw(
        &mut self,
        stage: Stage,
        weights: &mut CellWeights,
        rng: &mut SeededRng,
    ) -> (Departure, Option<CellNumber>) {
        let knowledge = &mut self.knowledge;
        let mut goals = Vec::from_iter(knowledge.goals.iter_mut().flatten());
        let StageKnowledge {
            ladder,
            inventories,
            pursuits,
            rungs_since_new_view,
            ..
        } = &mut knowledge.stages[stage.0 as usize];
        let staleness = ladder.tries_at_top as f32 / TRIES_OF_A_TOP_RUNG
            + *rungs_since_new_view as f32 / RUNGS_OF_A_VIEW;
        let eagerness = 1.0 / (1.0 + staleness);
        let narrowness = 1.0 / (1.0 + (weights.areas() as f32 / AREAS_OF_A_WORLD).powi(2));
        let climbed = if !goals.is_empty() && rng.happens(GOAL_SHARE) {
            goals.swap_remove(rng.below(goals.len())).draw(rng)
        } else if rng.happens((LEAST_LADDER_SHARE + ADDED_LADDER_SHARE * eagerness) * narrowness) {
            ladder.draw(rng)
        } else if rng.happens(INVENTORY_SHARE * (1.0 - narrowness)) {
            pursuits.draw(rng).or_else(|| inventories.draw(rng))
        } else {
            None
        };
        if let Some(departure) = climbed {
            return (departure, None);
        }
        let cell = weights.draw(rng);
        let departure = cell.map(|cell| knowledge.archive.cell(cell).departure());
        (departure.unwrap_or_default(), cell)
    }

    fn plan_long_play(
        &mut self,
        stage: Stage,
        start: Departure,
        lengths: u32,
        rng: &mut SeededRng,
    ) -> Planned {
        let knowledge = &mut self.knowledge;
        let head = knowledge.stages[stage.0 as usize]
            .long_play
            .resume(start, rng);
        let jump_buttons = knowledge.position.jump_buttons();
        let (mut inputs, mut style) = (Inputs::new(), Style::Tap);
        for _ in 0..lengths {
            style = play::choose_style(head.at.hints, rng);
            inputs.extend(&self.player.play(style, jump_buttons, ROLLOUT_FRAMES, rng));
        }
        let rollout = Rollout {
            start: Start::From(head.at.waypoint),
            kind: RolloutKind::Play(staggered_steps(&inputs, rng)),
        };
        (rollout, Intent::LongPlay(style))
    }

    fn plan_long_idle(
        &mut self,
        stage: Stage,
        start: Departure,
        lengths: u32,
        rng: &mut SeededRng,
    ) -> Planned {
        let long_idle = &mut self.knowledge.stages[stage.0 as usize].long_idle;
        // The first one waits at power-on, for the game's own demonstration.
        let start = if long_idle.has_begun {
            start
        } else {
            Departure::default()
        };
        let start = Start::From(long_idle.resume(start, rng).at.waypoint);
        let inputs = hold(Input::default(), lengths * ROLLOUT_FRAMES);
        (Rollout::play(start, &inputs), Intent::LongIdle)
    }

    fn plan_play(
        &self,
        start: Departure,
        from: Option<CellNumber>,
        rng: &mut SeededRng,
    ) -> Planned {
        let style = play::choose_style(start.hints, rng);
        let jump_buttons = self.knowledge.position.jump_buttons();
        let inputs = self.player.play(style, jump_buttons, ROLLOUT_FRAMES, rng);
        let mut steps = staggered_steps(&inputs, rng);
        let shelf = &self.steering.shelf;
        if !shelf.is_empty() && style != Style::Tap && rng.happens(BOT_SHARE) {
            let (bot, seed) = (rng.below(shelf.len()), rng.below(1 << 31) as u64);
            let kind = RolloutKind::Bot {
                bot,
                seed,
                steps: steps.iter().map(Inputs::frames).collect(),
            };
            let rollout = Rollout {
                start: Start::From(start.waypoint),
                kind,
            };
            return (
                rollout,
                Intent::Play {
                    from,
                    style,
                    is_interrupted: false,
                },
            );
        }
        // Only at the end, where a pause costs no more than the one look.
        let is_interrupted = from.is_some() && style != Style::Tap && rng.happens(INTERRUPTED);
        if is_interrupted && let Some(last) = steps.last_mut() {
            *last = play::interruption(last.frames(), rng);
        }
        let rollout = Rollout {
            start: Start::From(start.waypoint),
            kind: RolloutKind::Play(steps),
        };
        (
            rollout,
            Intent::Play {
                from,
                style,
                is_interrupted,
            },
        )
    }
}
