//! Which entrance to inquire into next, or where to seek an exit, and when.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::mem;

use serde::{Deserialize, Serialize};

use super::entrance::{Entrance, History, Script, Zones};
use super::exit::ExitSearch;
use super::inquiry::Inquiry;
use super::known::Known;

/// Experiments wait for this much play, which tells the steady bytes from the others.
const FIRST_FRAMES: u64 = 6_000;
/// An entrance that may not lead into play waits for this much more, for each inquiry so far.
const FRAMES_OF_A_DOUBTFUL_ENTRANCE: u64 = 1_000;
/// Experiments get at most this many frames for each of unaltered play.
const EXPERIMENTS_PER_PLAY: u64 = 3;
/// Once levels are reached, they get one frame in this many.
const FRAMES_PER_LATER_EXPERIMENT: u64 = 5;
/// An exit is sought after this many inquiries have failed, or when no entrance is due.
const INQUIRIES_PER_EXIT_SEARCH: u64 = 2;
/// Each waits for this much more play, in which entrances turn up.
const FRAMES_PER_EXIT_SEARCH: u64 = 18_000;
/// So many of one search's entrances are inquired into.
const ENTRANCES_OF_AN_EXIT_SEARCH: usize = 4;

#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    Inquiry(Box<Inquiry>),
    ExitSearch(Box<ExitSearch>),
}

/// Where the frames have gone so far.
#[derive(Clone, Copy)]
pub(super) struct Spending {
    pub unaltered: u64,
    pub experiments: u64,
    pub all: u64,
    pub has_levels: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Agenda {
    /// Those that play has passed through; `None` once inquired into.
    entrances: BTreeMap<Zones, Option<Entrance>>,
    /// Those that follow an exit, with the best last.
    after_exits: Vec<Entrance>,
    /// By zone, and by whether a counter moves in them. Each has the number of times that play was
    /// seen there since the last search.
    scripts: BTreeMap<(Option<u32>, bool), (u32, Script)>,
    /// By the same.
    searches: BTreeMap<(Option<u32>, bool), u32>,
    inquiries: u64,
    has_begun_again: bool,
}

impl Agenda {
    /// Takes in a stretch of unaltered play.
    pub fn note(&mut self, history: &History) {
        let is_wanted = |zones, doubts| match self.entrances.get(&zones) {
            Some(known) => known.as_ref().is_some_and(|known| doubts < known.doubts),
            None => true,
        };
        for (zones, entrance) in history.entrances(is_wanted) {
            self.entrances.insert(zones, Some(entrance));
        }
        if let Some((kind, script)) = history.script() {
            let seen = self.scripts.get(&kind).map_or(0, |(seen, _)| *seen);
            self.scripts.insert(kind, (seen + 1, script));
        }
    }

    pub fn next(&mut self, spent: Spending) -> Option<Task> {
        let inquire = |entrance| Task::Inquiry(Box::new(Inquiry::new(entrance)));
        let has_room = match spent.has_levels {
            true => spent.experiments * FRAMES_PER_LATER_EXPERIMENT < spent.all,
            false => spent.experiments <= spent.unaltered * EXPERIMENTS_PER_PLAY,
        };
        if let Some(entrance) = self.after_exits.pop() {
            self.after_exits.retain(|_| !spent.has_levels);
            return Some(inquire(entrance));
        }
        if spent.unaltered < FIRST_FRAMES || !has_room {
            return None;
        }
        let searches = u64::from(self.searches.values().sum::<u32>());
        let wants_exit =
            !spent.has_levels && spent.unaltered >= FRAMES_PER_EXIT_SEARCH * (1 + searches);
        let is_exits_turn =
            wants_exit && self.inquiries >= INQUIRIES_PER_EXIT_SEARCH * (1 + searches);
        if is_exits_turn && let Some(search) = self.next_exit_search() {
            return Some(search);
        }
        match self.next_entrance(spent.unaltered) {
            Some(entrance) => Some(inquire(entrance)),
            None => wants_exit.then(|| self.next_exit_search()).flatten(),
        }
    }

    fn next_entrance(&mut self, unaltered_frames: u64) -> Option<Entrance> {
        let rank = |entrance: &Entrance| (entrance.doubts, entrance.inputs.frames());
        let waiting = self
            .entrances
            .values_mut()
            .filter(|entrance| entrance.is_some());
        let best = waiting.min_by_key(|entrance| entrance.as_ref().map(rank))?;
        best.take_if(|entrance| {
            let doubt = FRAMES_OF_A_DOUBTFUL_ENTRANCE * entrance.doubts.pow(2);
            unaltered_frames >= FIRST_FRAMES + doubt * (1 + self.inquiries)
        })
    }

    /// A step in which a counter moves is best, since the game then asks whether that was the last.
    fn next_exit_search(&mut self) -> Option<Task> {
        let rank = |kind: &(Option<u32>, bool)| {
            (
                Reverse(self.searches.get(kind).copied()),
                kind.1,
                self.scripts[kind].0,
            )
        };
        let kind = self.scripts.keys().copied().max_by_key(rank)?;
        *self.searches.entry(kind).or_default() += 1;
        let (_, script) = self.scripts.remove(&kind)?;
        Some(Task::ExitSearch(Box::new(ExitSearch::new(script))))
    }

    pub fn finish(&mut self, task: Task, known: &mut Known) {
        // With another test of control, every entrance is worth another inquiry.
        if known.needs_actions() && !mem::replace(&mut self.has_begun_again, true) {
            self.entrances.clear();
        }
        match task {
            Task::Inquiry(inquiry) => self.inquiries += u64::from(inquiry.has_tried_bytes()),
            Task::ExitSearch(search) => {
                let mut entrances = search.finish(known);
                entrances.truncate(ENTRANCES_OF_AN_EXIT_SEARCH);
                self.after_exits.extend(entrances.into_iter().rev());
            }
        }
    }
}
