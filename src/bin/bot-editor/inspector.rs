//! The fields of the state or the edge that is selected.

use leptos::prelude::*;
use moments_app::ui::choices::{choice, guarded, keyed};
use moments_app::ui::{
    browser,
    parts::{button, group, live, note, toggle},
};
use moments_bot::{Action, Edit, Part, State, press_text, pressed};
use moments_console::Buttons;

use crate::{
    controls::{Commit, field},
    diagram::CANVAS,
    editor::Editor,
    running,
};

/// Tests that need no knowledge of a game, in words and as a filter.
const TESTS: [(&str, &str); 11] = [
    ("Half a second has passed in this state", "time > 30"),
    ("The sequence or the machine has finished", "done"),
    ("By chance, about once a second", "chance < 0.017"),
    (
        "The picture has stood still for half a second",
        "still > 30",
    ),
    ("Most of the picture has just changed", "change > 50"),
    ("The pad is seen to move something", "player"),
    ("The player is not moving sideways", "player.dx == 0"),
    ("The player is falling", "player.dy > 0"),
    ("Something that moves is near", "near.distance < 48"),
    ("The nearest thing is to the right", "near.x > 0"),
    ("The screen scrolls to the right", "scroll.x > 0"),
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Press,
    Sequence,
    Machine,
}

pub fn inspector() -> AnyView {
    let editor = expect_context::<Editor>();
    keyed(
        move || (editor.selected.get(), editor.path.get()),
        move |(selected, _)| {
            let (part, mut parts) = match selected {
                Some(part @ Part::State(at)) => (part, state(editor, at)),
                Some(part @ Part::Edge(at)) => (part, edge(editor, at)),
                _ => return ().into_any(),
            };
            let fault = live(move || {
                editor
                    .fault_of(part)
                    .map(|cause| note("fault", format!("Not ready: {cause}.")))
            });
            parts.insert(
                parts.len() - 1,
                view! { <div role="status">{fault}</div> }.into_any(),
            );
            group("inspector", parts)
        },
    )
}

/// The button that made this edit goes, so the focus returns to the diagram.
fn remove(editor: Editor, edit: Edit) {
    browser::focus(CANVAS);
    editor.edit(edit);
}

fn state(editor: Editor, at: usize) -> Vec<AnyView> {
    let state = Memo::new(move |_| {
        editor
            .machine
            .read()
            .states
            .get(at)
            .cloned()
            .unwrap_or_default()
    });
    let kind = move || match state.read().action {
        Action::Unset | Action::Press(_) => Kind::Press,
        Action::Sequence(_) => Kind::Sequence,
        Action::Machine(_) => Kind::Machine,
    };
    let tab = move |label, own: Kind| {
        let choose = move || match (own, state.get_untracked().action) {
            _ if untrack(kind) == own => {}
            (Kind::Machine, _) => editor.edit(Edit::Wrap(at)),
            (Kind::Sequence, Action::Press(text)) => editor.edit(Edit::SetAction(
                at,
                Action::Sequence(format!("{text} 10, 10").trim().into()),
            )),
            (Kind::Sequence, _) => {
                editor.edit(Edit::SetAction(at, Action::Sequence("b 10, 10".into())))
            }
            (Kind::Press, _) => editor.edit(Edit::SetAction(at, Action::Press(String::new()))),
        };
        toggle("plain", "", label, move || kind() == own, choose)
    };
    let rename = move |name: String| editor.edit(Edit::Rename(at, name.trim().into()));
    let connect = move || {
        editor.connecting.set(Some(at));
        browser::reveal(".state[aria-pressed=true]");
    };
    let others = move || {
        let states = editor
            .machine
            .get()
            .states
            .into_iter()
            .enumerate()
            .filter(|(other, _)| *other != at);
        states
            .map(|(other, state)| (other, state.name))
            .unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let nest = keyed(others, move |(places, names)| {
        let into = move |place: usize| remove(editor, Edit::Nest(at, places[place]));
        (!names.is_empty())
            .then(|| choice("Nest it in", names, None.into(), into))
            .into_any()
    });
    let actions = vec![
        button("primary", "next", "Connect", connect),
        guarded(
            ("", "", "Start here"),
            move || editor.machine.read().start != Some(at),
            move || editor.edit(Edit::SetStart(at)),
        ),
        button("", "close", "Delete", move || {
            remove(editor, Edit::RemoveState(at))
        }),
    ];
    vec![
        group(
            "pair",
            vec![
                field(
                    ("State's name", ""),
                    Commit::AtEnd,
                    move || state.get().name,
                    rename,
                ),
                nest,
            ],
        ),
        group(
            "actions",
            vec![
                tab("Hold buttons", Kind::Press),
                tab("Sequence", Kind::Sequence),
                tab("Machine", Kind::Machine),
            ],
        ),
        keyed(kind, move |kind| action(editor, at, kind, state)),
        group("actions", actions),
    ]
}

fn action(editor: Editor, at: usize, kind: Kind, state: Memo<State>) -> AnyView {
    let text = move || match state.get().action {
        Action::Press(text) | Action::Sequence(text) => text,
        _ => String::new(),
    };
    match kind {
        Kind::Press => {
            let held = move || pressed(&text()).unwrap_or_default();
            let key = move |own: Buttons| {
                let flip = move || {
                    editor.edit(Edit::SetAction(
                        at,
                        Action::Press(press_text(untrack(held) ^ own)),
                    ))
                };
                toggle("", "", &press_text(own), move || held().contains(own), flip)
            };
            let all = move || {
                editor
                    .game
                    .read()
                    .as_ref()
                    .map_or(Buttons::all(), |game| game.platform.buttons())
            };
            let keys = keyed(all, move |all| {
                let directions = Buttons::LEFT | Buttons::RIGHT | Buttons::UP | Buttons::DOWN;
                group(
                    "actions",
                    (all & directions)
                        .iter()
                        .chain((all - directions).iter())
                        .map(key)
                        .collect(),
                )
            });
            let set = move |text| editor.type_in(Edit::SetAction(at, Action::Press(text)));
            vec![
                keys,
                field(("Buttons", "right b"), Commit::AtEachKey, text, set),
            ]
            .into_any()
        }
        Kind::Sequence => {
            let set = move |text| editor.type_in(Edit::SetAction(at, Action::Sequence(text)));
            let label = ("Holds, each with its frames", "right b 20, right 10, 5");
            group(
                "entry",
                vec![
                    field(label, Commit::AtEachKey, text, set),
                    running::recorder(editor, at),
                ],
            )
        }
        Kind::Machine => {
            let open = move || {
                browser::focus(CANVAS);
                editor.show([editor.path.get_untracked(), vec![at]].concat(), None);
            };
            let unnest = button("", "", "Take its states out", move || {
                remove(editor, Edit::Unnest(at))
            });
            group(
                "actions",
                vec![button("", "expand", "Open it", open), unnest],
            )
        }
    }
}

fn edge(editor: Editor, at: usize) -> Vec<AnyView> {
    let edge = Memo::new(move |_| {
        editor
            .machine
            .read()
            .edges
            .get(at)
            .cloned()
            .unwrap_or_default()
    });
    let heading = live(move || {
        let (machine, edge) = (editor.machine.read(), edge.read());
        note(
            "eyebrow",
            format!(
                "From {} to {}",
                machine.names(&[edge.from]),
                machine.names(&[edge.to])
            ),
        )
    });
    let all_tests = move || {
        let mut tests =
            Vec::from(TESTS.map(|(words, filter)| (words.to_owned(), filter.to_owned())));
        for name in editor
            .game
            .read()
            .iter()
            .flat_map(|game| &game.variables)
            .map(|of| &of.name)
        {
            let name = if name == "time" { "game.time" } else { name };
            let is_word = name
                .chars()
                .all(|c| c.is_alphanumeric() || "_.".contains(c));
            let quoted = |name: &str| {
                if is_word {
                    name.to_owned()
                } else {
                    format!("`{name}`")
                }
            };
            tests.push((
                format!("{name} is above a number"),
                format!("{} > 0", quoted(name)),
            ));
            tests.push((
                format!("{name} has fallen in this state"),
                format!("{} < 0", quoted(&format!("gain.{name}"))),
            ));
        }
        tests.into_iter().unzip::<_, _, Vec<_>, Vec<_>>()
    };
    let tests = keyed(all_tests, move |(words, filters)| {
        choice("Add a test", words, None.into(), move |place| {
            let when = edge.get_untracked().when;
            let and = if when.trim().is_empty() { "" } else { " and " };
            editor.edit(Edit::SetWhen(
                at,
                format!("{}{and}{}", when.trim(), filters[place]),
            ));
        })
    });
    let when = field(
        ("When", "always"),
        Commit::AtEachKey,
        move || edge.get().when,
        move |when| editor.type_in(Edit::SetWhen(at, when)),
    );
    let actions = vec![
        guarded(
            ("", "", "Try it earlier"),
            move || editor.machine.read().edge_before(at).is_some(),
            move || remove(editor, Edit::Prefer(at)),
        ),
        button("", "close", "Delete", move || {
            remove(editor, Edit::RemoveEdge(at))
        }),
    ];
    vec![
        heading,
        group("pair", vec![when, tests]),
        group("actions", actions),
    ]
}
