//! The graph edit distance from a sketch to one bot.
//!
//! The dearest edit deletes all of the sketch and inserts all of the bot. Each pair of nodes or links
//! that is matched instead saves some of that, so the distance is that cost less the best saving.

use super::graph::{Graph, Labels};
use super::labels::{DELETE, INSERT, RENAME, RENEST, RESTART};

/// Savings that differ by less are equal.
pub const EPSILON: f32 = 1e-4;
/// Matches are swapped only in graphs with at most so many pairs of nodes.
const MOST_SWAPPED_PAIRS: usize = 100;

/// For each of the sketch's nodes, the bot's node that it becomes.
pub type Mapping = Vec<Option<usize>>;

/// What matching each of a sketch's labels with each of the bots' saves.
pub struct Savings {
    /// A row for each of the bots' labels.
    table: Vec<f32>,
    columns: usize,
}

impl Savings {
    pub fn new(sketch: &Labels, bots: &Labels) -> Self {
        let mut table = Vec::with_capacity(sketch.all.len() * bots.all.len());
        for (theirs, is_of_link) in bots.all.iter().zip(&bots.are_of_links) {
            let saving = |(ours, kind): (&super::labels::Label, &bool)| match kind == is_of_link {
                true => DELETE + INSERT - ours.change_to(theirs),
                false => 0.0,
            };
            table.extend(sketch.all.iter().zip(&sketch.are_of_links).map(saving));
        }
        Self {
            table,
            columns: sketch.all.len(),
        }
    }

    fn row(&self, theirs: usize) -> &[f32] {
        &self.table[theirs * self.columns..][..self.columns]
    }
}

pub struct Pair<'a> {
    pub sketch: &'a Graph,
    pub bot: &'a Graph,
    pub savings: &'a Savings,
}

impl Pair<'_> {
    fn dearest(&self) -> f32 {
        DELETE * self.sketch.size() + INSERT * self.bot.size()
    }

    /// No mapping costs less, as this lets each part of either graph have its best match.
    /// `best` is room to work in.
    pub fn lower_bound(&self, best: &mut Vec<f32>) -> f32 {
        best.clear();
        best.resize(self.savings.columns, 0.0);
        let mut by_bot = 0.0;
        for &(theirs, count) in &self.bot.counts {
            let mut most = 0f32;
            for (best, &saving) in best.iter_mut().zip(self.savings.row(theirs)) {
                // Unlike `max`, these need not look for NaN.
                *best = if saving > *best { saving } else { *best };
                most = if saving > most { saving } else { most };
            }
            by_bot += count * most;
        }
        let by_sketch: f32 = self
            .sketch
            .counts
            .iter()
            .map(|&(ours, count)| count * best[ours])
            .sum();
        self.dearest() - by_sketch.min(by_bot)
    }

    pub fn node_saving(&self, ours: usize, theirs: usize) -> f32 {
        let (a, b) = (&self.sketch.nodes[ours], &self.bot.nodes[theirs]);
        let changes = [
            (a.name != b.name, RENAME),
            (a.path.len() != b.path.len(), RENEST),
            (a.is_start != b.is_start, RESTART),
        ];
        self.savings.row(b.label)[a.label]
            - changes
                .map(|(differs, cost)| f32::from(differs) * cost)
                .iter()
                .sum::<f32>()
    }

    fn link_saving(&self, ours: usize, theirs: usize) -> f32 {
        self.savings.row(self.bot.links[theirs].label)[self.sketch.links[ours].label]
    }

    /// The pairs of links that leave a node under a mapping, each with what it saves. Among parallel
    /// links, the likest are paired first.
    pub fn links_from(
        &self,
        node: usize,
        mapping: &[Option<usize>],
        pairs: &mut Vec<(f32, usize, usize)>,
    ) {
        pairs.clear();
        let Some(image) = mapping[node] else { return };
        for &ours in &self.sketch.nodes[node].links[0] {
            let to = mapping
                .get(self.sketch.links[ours].ends[1])
                .copied()
                .flatten();
            let alongside = self.bot.nodes[image].links[0]
                .iter()
                .filter(|of| Some(self.bot.links[**of].ends[1]) == to);
            pairs.extend(alongside.map(|&theirs| (self.link_saving(ours, theirs), ours, theirs)));
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut kept = 0;
        for at in 0..pairs.len() {
            if pairs[..kept]
                .iter()
                .all(|of| of.1 != pairs[at].1 && of.2 != pairs[at].2)
            {
                pairs.swap(kept, at);
                kept += 1;
            }
        }
        pairs.truncate(kept);
    }

    /// The cost of the edits that a mapping implies. Nodes past its end are deleted.
    pub fn cost(&self, mapping: &[Option<usize>]) -> f32 {
        let (mut cost, mut pairs) = (self.dearest(), Vec::new());
        for (ours, theirs) in mapping.iter().enumerate() {
            self.links_from(ours, mapping, &mut pairs);
            cost -= theirs.map_or(0.0, |theirs| self.node_saving(ours, theirs))
                + pairs.iter().map(|pair| pair.0).sum::<f32>();
        }
        if cost < EPSILON { 0.0 } else { cost }
    }

    /// At most what two nodes save with their links, of which each end has half.
    pub fn local_saving(&self, ours: usize, theirs: usize) -> f32 {
        let sides = self.sketch.nodes[ours]
            .links
            .iter()
            .zip(&self.bot.nodes[theirs].links);
        let side = |(ours, theirs): (&Vec<usize>, &Vec<usize>)| {
            let best = |of: &[usize], among: &[usize], saving: &dyn Fn(usize, usize) -> f32| {
                of.iter()
                    .map(|&a| among.iter().map(|&b| saving(a, b)).fold(0.0, f32::max))
                    .sum::<f32>()
            };
            best(ours, theirs, &|a, b| self.link_saving(a, b))
                .min(best(theirs, ours, &|b, a| self.link_saving(a, b)))
        };
        self.node_saving(ours, theirs) + sides.map(side).sum::<f32>() / 2.0
    }

    /// Riesen and Bunke's approximation: nodes are assigned by what they save with their own links,
    /// and the distance is the cost of that mapping. Gives none if it cannot be below `limit`.
    pub fn bipartite(&self, limit: f32) -> Option<(f32, Mapping)> {
        let (rows, columns) = (self.sketch.nodes.len(), self.bot.nodes.len());
        let local = Vec::from_iter(
            (0..rows * columns).map(|at| f64::from(self.local_saving(at / columns, at % columns))),
        );
        let best_of_row = |row: &[f64]| row.iter().copied().fold(0.0, f64::max) as f32;
        if self.dearest() - local.chunks(columns.max(1)).map(best_of_row).sum::<f32>() > limit {
            return None;
        }
        let (ours, theirs) = lsap::solve(rows, columns, &local, true).ok()?;
        let mut mapping = vec![None; rows];
        ours.into_iter()
            .zip(theirs)
            .for_each(|(ours, theirs)| mapping[ours] = Some(theirs));
        let saved = |(ours, theirs): (usize, &Option<usize>)| {
            theirs.map_or(0.0, |theirs| local[ours * columns + theirs] as f32)
        };
        let least = self.dearest() - mapping.iter().enumerate().map(saved).sum::<f32>();
        (least <= limit).then(|| self.improve(mapping, least))
    }

    /// The assignment sees only each node's own links. So nodes are moved to where the links of
    /// their neighbours lead, or in small graphs anywhere, for as long as that costs less.
    fn improve(&self, mut mapping: Mapping, least: f32) -> (f32, Mapping) {
        let is_small = self.sketch.nodes.len() * self.bot.nodes.len() <= MOST_SWAPPED_PAIRS;
        let (mut cost, mut has_fallen) = (self.cost(&mapping), true);
        while std::mem::take(&mut has_fallen) && cost > least + EPSILON {
            for ours in 0..mapping.len() {
                let choices = match is_small {
                    true => (0..self.bot.nodes.len()).collect(),
                    false => self.beside_neighbours(ours, &mapping),
                };
                for theirs in choices {
                    let holder = mapping.iter().position(|of| *of == Some(theirs));
                    let mut tried = mapping.clone();
                    holder.inspect(|holder| tried[*holder] = mapping[ours]);
                    tried[ours] = Some(theirs);
                    let tried_cost = if holder == Some(ours) {
                        cost
                    } else {
                        self.cost(&tried)
                    };
                    if tried_cost < cost - EPSILON {
                        (mapping, cost, has_fallen) = (tried, tried_cost, true);
                    }
                }
            }
        }
        (cost, mapping)
    }

    /// The bot's nodes that would match a link of this one which is not matched now.
    fn beside_neighbours(&self, node: usize, mapping: &Mapping) -> Vec<usize> {
        let mut choices = Vec::new();
        for (side, links) in self.sketch.nodes[node].links.iter().enumerate() {
            for neighbour in links
                .iter()
                .filter_map(|link| mapping[self.sketch.links[*link].ends[1 - side]])
            {
                let ends = self.bot.nodes[neighbour].links[1 - side]
                    .iter()
                    .map(|link| self.bot.links[*link].ends[side]);
                if !ends.clone().any(|end| Some(end) == mapping[node]) {
                    choices.extend(ends);
                }
            }
        }
        choices.sort_unstable();
        choices.dedup();
        choices
    }

    /// The true distance, by branch and bound. Its time grows exponentially with the graphs.
    pub fn exact(&self) -> f32 {
        let best_of = |ours| {
            (0..self.bot.nodes.len())
                .map(|theirs| self.local_saving(ours, theirs))
                .fold(0.0, f32::max)
        };
        let hopes = Vec::from_iter((0..self.sketch.nodes.len()).map(best_of));
        let mut best = self
            .bipartite(f32::MAX)
            .map_or(self.dearest(), |found| found.0);
        self.branch(
            &mut Vec::new(),
            self.dearest() - hopes.iter().sum::<f32>(),
            &hopes,
            &mut best,
        );
        best
    }

    /// `bound` is the least that any way of going on from this mapping costs.
    fn branch(&self, mapping: &mut Mapping, bound: f32, hopes: &[f32], best: &mut f32) {
        let ours = mapping.len();
        if bound >= *best - EPSILON {
            return;
        } else if ours == hopes.len() {
            *best = best.min(self.cost(mapping));
            return;
        }
        for theirs in (0..self.bot.nodes.len()).map(Some).chain([None]) {
            if theirs.is_none() || !mapping.contains(&theirs) {
                mapping.push(theirs);
                let saving = theirs.map_or(0.0, |theirs| self.local_saving(ours, theirs));
                self.branch(mapping, bound + hopes[ours] - saving, hopes, best);
                mapping.pop();
            }
        }
    }
}
