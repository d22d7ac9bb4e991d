//! Large bots that are put together at random from small ones, as the paper filled its case base.

use std::ops::RangeInclusive;

use moments_bot::{Action, Bot, Edge, State};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

/// The sizes of the paper's.
const STATES: RangeInclusive<usize> = 14..=35;

/// In each, the states of the outermost machine are bots of the shelf. They form a ring with some
/// further edges, whose conditions are the shelf's too.
pub fn compositions(shelf: &[(String, Bot)], count: usize, seed: u64) -> Vec<Bot> {
    let (mut rng, conditions) = (ChaCha8Rng::seed_from_u64(seed), conditions(shelf));
    let fits = |(_, bot): &&(String, Bot)| bot.root.state_count() < *STATES.end() - *STATES.start();
    let parts = Vec::from_iter(shelf.iter().filter(fits));
    let compose = |_| {
        let (mut bot, size) = (Bot::default(), rng.random_range(STATES));
        while let Some((name, part)) = parts.choose(&mut rng) {
            if bot.root.state_count() + part.root.state_count() >= size.max(*STATES.start())
                && bot.root.state_count() >= *STATES.start()
            {
                break;
            }
            let name = bot.root.free_name(name);
            bot.root.states.push(State {
                name,
                action: Action::Machine(part.root.clone()),
                at: None,
            });
        }
        let roles = bot.root.states.len();
        for edge in 0..roles + roles / 2 {
            let to = if edge < roles {
                (edge + 1) % roles
            } else {
                rng.random_range(0..roles)
            };
            let when = conditions.choose(&mut rng).cloned().unwrap_or_default();
            bot.root.edges.push(Edge {
                from: edge % roles,
                to,
                when,
            });
        }
        bot.root.start = (roles > 0).then_some(0);
        bot
    };
    (0..count).map(compose).collect()
}

/// Those of every edge of the shelf.
pub(super) fn conditions(shelf: &[(String, Bot)]) -> Vec<String> {
    let machines = shelf.iter().flat_map(|(_, bot)| bot.root.all());
    machines
        .flat_map(|(_, machine)| machine.edges.iter().map(|edge| edge.when.clone()))
        .collect()
}
