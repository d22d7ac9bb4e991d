//! Simulates a person who draws a bot: in a random order, with other names, and with wrong turns.

use moments_bot::{Action, Bot, Edge, Machine, State};
use rand::{RngExt, rngs::ChaCha8Rng, seq::IndexedRandom};

/// A wrong turn is undone after up to so many other steps.
const LONGEST_DETOUR: usize = 3;

/// A state of the target, by the states that lead to it and its own index.
type Path = Vec<usize>;

/// One thing that the target has. An edge is named by its machine's path and its index.
#[derive(Clone, PartialEq)]
enum Step {
    State(Path),
    Name(Path),
    Action(Path),
    Start(Path),
    Edge(Path, usize),
    Condition(Path, usize),
}

/// What wrong turns are drawn from.
pub struct Mistakes {
    pub actions: Vec<Action>,
    pub conditions: Vec<String>,
}

/// Numbers that choose a wrong turn anew in each sketch while it stands.
type WrongTurn = [usize; 4];

/// The sketch after each editing step. The last is the target, but for the names of its states.
pub fn trace(target: &Bot, mistakes: &Mistakes, rng: &mut ChaCha8Rng) -> Vec<Bot> {
    let (mut left, mut done) = (steps(target), Vec::new());
    // Each wrong turn takes two steps, so this makes them a third of all.
    let count = left.len() / 4 + usize::from(rng.random_range(0..4) < left.len() % 4);
    let turns_after = Vec::from_iter((0..count).map(|_| rng.random_range(1..=left.len())));
    let (mut standing, mut sketches) = (Vec::<(usize, WrongTurn)>::new(), Vec::new());
    while !left.is_empty() {
        let ready =
            Vec::from_iter((0..left.len()).filter(|at| is_ready(&left[*at], &done, target)));
        done.push(left.swap_remove(*ready.choose(rng).expect("a step needs only earlier ones")));
        let mut draw = |standing: &[(usize, WrongTurn)]| {
            let mut sketch = Bot {
                about: String::new(),
                root: machine(&target.root, &[], &done),
            };
            standing
                .iter()
                .for_each(|(_, turn)| go_wrong(&mut sketch.root, *turn, mistakes));
            sketches.push(sketch);
        };
        draw(&standing);
        for _ in turns_after.iter().filter(|after| **after == done.len()) {
            standing.push((
                done.len() + rng.random_range(0..=LONGEST_DETOUR),
                [(); 4].map(|()| rng.random_range(0..1 << 20)),
            ));
            draw(&standing);
        }
        while let Some(due) = standing
            .iter()
            .position(|(until, _)| *until <= done.len() || left.is_empty())
        {
            standing.remove(due);
            draw(&standing);
        }
    }
    sketches
}

fn steps(target: &Bot) -> Vec<Step> {
    let mut steps = Vec::new();
    for (path, machine) in target.root.all() {
        let of = |state: usize| [&path[..], &[state]].concat();
        steps.extend(
            (0..machine.states.len())
                .flat_map(|at| [Step::State, Step::Name, Step::Action].map(|step| step(of(at)))),
        );
        steps.extend(machine.start.map(|start| Step::Start(of(start))));
        for (at, edge) in machine.edges.iter().enumerate() {
            steps.push(Step::Edge(path.clone(), at));
            steps.extend((!edge.when.is_empty()).then(|| Step::Condition(path.clone(), at)));
        }
    }
    steps
}

fn is_ready(step: &Step, done: &[Step], target: &Bot) -> bool {
    match step {
        Step::State(path) => {
            path.len() == 1 || done.contains(&Step::Action(path[..path.len() - 1].into()))
        }
        Step::Name(path) | Step::Action(path) | Step::Start(path) => {
            done.contains(&Step::State(path.clone()))
        }
        Step::Edge(path, at) => {
            let ends = target
                .root
                .at(path)
                .map(|machine| [machine.edges[*at].from, machine.edges[*at].to]);
            ends.iter()
                .flatten()
                .all(|end| done.contains(&Step::State([&path[..], &[*end]].concat())))
        }
        Step::Condition(path, at) => done.contains(&Step::Edge(path.clone(), *at)),
    }
}

/// What has been drawn of one of the target's machines, in the order that it was drawn in.
fn machine(target: &Machine, path: &[usize], done: &[Step]) -> Machine {
    let (mut sketch, mut places) = (Machine::default(), vec![0; target.states.len()]);
    let own = |state: &Path| {
        state
            .split_last()
            .filter(|(_, outer)| *outer == path)
            .map(|(at, _)| *at)
    };
    for step in done {
        match step {
            Step::State(state) => {
                let Some(at) = own(state) else { continue };
                places[at] = sketch.states.len();
                let word = if done.contains(&Step::Name(state.clone())) {
                    "mine"
                } else {
                    "state"
                };
                let action = match &target.states[at].action {
                    _ if !done.contains(&Step::Action(state.clone())) => Action::Unset,
                    Action::Machine(inner) => Action::Machine(machine(inner, state, done)),
                    action => action.clone(),
                };
                sketch.states.push(State {
                    name: format!("{word} {}", places[at]),
                    action,
                    at: None,
                });
            }
            Step::Start(state) => sketch.start = own(state).map(|at| places[at]).or(sketch.start),
            Step::Edge(of, at) if of == path => {
                let Edge { from, to, when } = &target.edges[*at];
                let when = if done.contains(&Step::Condition(of.clone(), *at)) {
                    when.clone()
                } else {
                    String::new()
                };
                sketch.edges.push(Edge {
                    from: places[*from],
                    to: places[*to],
                    when,
                });
            }
            _ => {}
        }
    }
    sketch
}

/// A stray state, a stray edge, or another bot's action or condition, in the outermost machine.
fn go_wrong(sketch: &mut Machine, [kind, a, b, choice]: WrongTurn, mistakes: &Mistakes) {
    let (states, edges) = (sketch.states.len(), sketch.edges.len());
    match kind % 4 {
        0 => sketch.edges.push(Edge {
            from: a % states,
            to: b % states,
            when: String::new(),
        }),
        1 if edges > 0 && !mistakes.conditions.is_empty() => {
            sketch.edges[a % edges]
                .when
                .clone_from(&mistakes.conditions[choice % mistakes.conditions.len()]);
        }
        2 if sketch.states[a % states].machine().is_none() => {
            sketch.states[a % states].action =
                mistakes.actions[choice % mistakes.actions.len()].clone();
        }
        _ => sketch.states.push(State {
            name: format!("state {states}"),
            ..State::default()
        }),
    }
}

#[cfg(test)]
mod tests {
    use moments_bot::{CaseBase, Source, shipped};
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_trace_ends_in_its_target_under_other_names_and_a_third_of_it_is_detours() {
        let mistakes = Mistakes {
            actions: vec![Action::Press("l".into())],
            conditions: vec!["done".into()],
        };
        let (mut rng, mut taken, mut needed) = (ChaCha8Rng::seed_from_u64(1), 0, 0);
        for file in shipped() {
            let (target, mut cases) = (Source::read(&file.text).unwrap().bot, CaseBase::default());
            let sketches = trace(&target, &mistakes, &mut rng);
            cases.add(&target);
            let per_state = cases.nearest(sketches.last().unwrap(), 1)[0].distance
                / target.root.state_count() as f32;
            assert!(
                (per_state - 0.02).abs() < 1e-3,
                "{}: {per_state}",
                file.name
            );
            (taken, needed) = (taken + sketches.len(), needed + steps(&target).len());
        }
        assert!((1.46..1.54).contains(&(taken as f32 / needed as f32)));
    }
}
