//! The diagram of one machine, and the buttons above it.

use leptos::{html::Div, prelude::*};
use moments_app::ui::choices::{guarded, keyed};
use moments_app::ui::{
    browser,
    parts::{button, group, live, note},
    words,
};
use moments_bot::{Action, Edit, NODE_SIZE, Part, positions};
use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::{
    document::Document,
    editor::Editor,
    geometry::{Curve, condition, curves},
};

/// A pointer that has gone further than this drags, and an arrow key moves a state this far.
const DRAG_PIXELS: i32 = 5;
const KEY_PIXELS: i32 = 16;
/// No state lies further out, and the diagram goes on this far past the last.
const FARTHEST: i32 = 30_000;
const ROOM: u16 = 40;
pub const CANVAS: &str = ".diagram";

#[derive(Clone, Copy)]
struct Drag {
    state: usize,
    /// Where the pointer went down, and where the state was then.
    from: [i32; 2],
    corner: [u16; 2],
    /// Where it is now, once it has moved.
    at: Option<[u16; 2]>,
}

#[derive(Clone, Copy)]
struct Diagram {
    editor: Editor,
    corners: Memo<Vec<[u16; 2]>>,
    curves: Memo<Vec<Curve>>,
    /// The state of this machine in which the bot is playing.
    active: Memo<Option<usize>>,
    drag: RwSignal<Option<Drag>>,
}

fn moved(corner: [u16; 2], by: [i32; 2]) -> [u16; 2] {
    [0, 1].map(|axis| (i32::from(corner[axis]) + by[axis]).clamp(0, FARTHEST) as u16)
}

pub fn diagram() -> AnyView {
    let (editor, drag) = (expect_context::<Editor>(), RwSignal::new(None::<Drag>));
    let corners = Memo::new(move |_| {
        let mut corners = positions(&editor.machine.read(), editor.width.get());
        if let Some((corner, at)) = drag
            .get()
            .and_then(|drag| corners.get_mut(drag.state).zip(drag.at))
        {
            *corner = at;
        }
        corners
    });
    let active = Memo::new(move |_| {
        editor
            .active()?
            .strip_prefix(&editor.path.read()[..])?
            .first()
            .copied()
    });
    let curves = Memo::new(move |_| curves(&editor.machine.read(), &corners.read()));
    let diagram = Diagram {
        editor,
        corners,
        curves,
        active,
        drag,
    };
    let size = move || {
        let far = |axis: usize| {
            corners
                .read()
                .iter()
                .map(|at| at[axis].saturating_add(NODE_SIZE[axis] + ROOM))
                .max()
        };
        format!(
            "width: {}px; height: {}px",
            far(0).unwrap_or(0),
            far(1).unwrap_or(0)
        )
    };
    let canvas = NodeRef::<Div>::new();
    let measure = move || {
        canvas.get().into_iter().for_each(|of| {
            editor
                .width
                .set(of.client_width().clamp(200, FARTHEST) as u16)
        })
    };
    Effect::new(measure);
    let resizing = window_event_listener(leptos::ev::resize, move |_| untrack(measure));
    on_cleanup(move || resizing.remove());
    let clear = move |click: web_sys::MouseEvent| {
        if event_target::<Element>(&click)
            .closest("button")
            .is_ok_and(|button| button.is_none())
        {
            editor.select(None);
        }
    };
    let counts = move || {
        (
            editor.machine.read().states.len(),
            editor.machine.read().edges.len(),
        )
    };
    let states = keyed(
        move || counts().0,
        move |count| Vec::from_iter((0..count).map(|at| diagram.state(at))).into_any(),
    );
    let labels = keyed(
        move || counts().1,
        move |count| Vec::from_iter((0..count).map(|at| diagram.label(at))).into_any(),
    );
    let arrows = keyed(
        move || counts().1,
        move |count| Vec::from_iter((0..count).map(|at| diagram.arrow(at))).into_any(),
    );
    view! {
        {toolbar(editor)}
        <div
            class="diagram" role="group" aria-label="Diagram" tabindex="-1" node_ref=canvas
            class:connecting=move || editor.connecting.read().is_some() on:click=clear on:keydown=move |key| diagram.press(&key)
        >
            <div style=size>
                <svg aria-hidden="true">
                    <marker id="arrowhead" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5" markerHeight="5" orient="auto">
                        <path d="M0 0 8 4 0 8z" />
                    </marker>
                    {arrows}
                </svg>
                {states}
                {labels}
            </div>
        </div>
        <div role="status">{live(move || hint(editor))}</div>
    }
    .into_any()
}

fn toolbar(editor: Editor) -> AnyView {
    let document = editor.document;
    let crumbs = keyed(
        move || editor.path.get(),
        move |path| {
            let crumb = |depth: usize| {
                let (outer, left) = (path[..depth].to_vec(), Some(Part::State(path[depth])));
                let name = Some(editor.bot.read().root.names(&outer))
                    .filter(|_| depth > 0)
                    .unwrap_or("Whole bot".into());
                button("plain", "previous", name, move || {
                    editor.show(outer.clone(), left);
                    browser::focus(CANVAS);
                })
            };
            let here =
                (!path.is_empty()).then(|| note("eyebrow", editor.bot.read().root.names(&path)));
            ((0..path.len()).map(crumb).collect_view(), here).into_any()
        },
    );
    let parts = vec![
        button("primary", "plus", "Add a state", move || {
            editor.edit(Edit::AddState("state".into()))
        }),
        guarded(
            ("", "", "Undo"),
            move || document.read().can_undo(),
            move || editor.change(Document::undo),
        ),
        guarded(
            ("", "", "Redo"),
            move || document.read().can_redo(),
            move || editor.change(Document::redo),
        ),
        button("", "", "Arrange", move || editor.edit(Edit::Arrange)),
        crumbs,
    ];
    group("actions", parts)
}

fn hint(editor: Editor) -> AnyView {
    match editor.machine.read().states.len() {
        _ if editor.connecting.read().is_some() => {
            note("eyebrow", "Choose the state that the edge leads to.")
        }
        0 => note(
            "hint",
            "Add a state, which holds some buttons. Edges between states say when to change.",
        ),
        _ if editor.fault_of(Part::Start).is_some() => {
            note("fault", "Choose a state, and make it the start.")
        }
        _ => note(
            "hint",
            "Choose a state or an edge to change it. Drag a state, or use the arrow keys, to move it.",
        ),
    }
}

fn summary(action: &Action) -> String {
    match action {
        Action::Press(text) | Action::Sequence(text) if !text.trim().is_empty() => text.clone(),
        Action::Machine(inner) => format!(
            "machine of {}",
            words::count(inner.states.len() as u32, "state")
        ),
        _ => "no button".into(),
    }
}

impl Diagram {
    fn is_selected(self, part: Part) -> bool {
        self.editor.selected.get() == Some(part)
    }

    fn state(self, at: usize) -> AnyView {
        let (editor, drag, part) = (self.editor, self.drag, Part::State(at));
        let state = Memo::new(move |_| {
            editor
                .machine
                .read()
                .states
                .get(at)
                .map(|of| (of.name.clone(), summary(&of.action), of.machine().is_some()))
                .unwrap_or_default()
        });
        let corner = move || self.corners.read().get(at).copied().unwrap_or_default();
        let grab = move |event: PointerEvent| {
            if event.is_primary() && event.button() == 0 {
                let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
                drag.set(Some(Drag {
                    state: at,
                    from: [event.client_x(), event.client_y()],
                    corner: untrack(corner),
                    at: None,
                }));
            }
        };
        let follow = move |event: PointerEvent| {
            let Some(held) = drag.get_untracked().filter(|_| event.is_primary()) else {
                return;
            };
            let by = [
                event.client_x() - held.from[0],
                event.client_y() - held.from[1],
            ];
            if held.at.is_some() || by[0].abs().max(by[1].abs()) > DRAG_PIXELS {
                drag.set(Some(Drag {
                    at: Some(moved(held.corner, by)),
                    ..held
                }));
            }
        };
        let release = move |_| {
            let to = drag.write().take().and_then(|held| held.at);
            to.into_iter()
                .for_each(|to| editor.edit(Edit::Place(at, to)));
        };
        let choose = move |_| match editor.connecting.get_untracked() {
            Some(from) => editor.edit(Edit::AddEdge(from, at)),
            None => editor.select(Some(part)),
        };
        let enter = move |_| {
            if state.read_untracked().2 {
                editor.show([editor.path.get_untracked(), vec![at]].concat(), None);
            }
        };
        view! {
            <button
                type="button" class="state" data-state=move || state.get().0 title=move || editor.fault_of(part)
                class:start=move || editor.machine.read().start == Some(at) class:machine=move || state.read().2
                style=move || format!("left: {}px; top: {}px", corner()[0], corner()[1])
                aria-pressed=move || self.is_selected(part).to_string()
                aria-current=move || (self.active.get() == Some(at)).then_some("step")
                aria-invalid=move || editor.fault_of(part).map(|_| "true")
                on:pointerdown=grab on:pointermove=follow on:pointerup=release on:pointercancel=move |_| drag.set(None)
                on:click=choose on:dblclick=enter
            >
                <b>{move || state.get().0}</b>
                <code>{move || state.get().1}</code>
            </button>
        }
        .into_any()
    }

    fn curve(self, at: usize) -> Curve {
        self.curves.read().get(at).cloned().unwrap_or_default()
    }

    fn arrow(self, at: usize) -> AnyView {
        view! { <path d=move || self.curve(at).path class:chosen=move || self.is_selected(Part::Edge(at)) marker-end="url(#arrowhead)" /> }.into_any()
    }

    fn label(self, at: usize) -> AnyView {
        let (editor, part) = (self.editor, Part::Edge(at));
        let texts = Memo::new(move |_| {
            let machine = editor.machine.read();
            let edge = machine.edges.get(at)?;
            let when = condition(edge);
            Some((
                when.to_owned(),
                format!(
                    "{} to {}: {when}",
                    machine.names(&[edge.from]),
                    machine.names(&[edge.to])
                ),
            ))
        });
        let place = move || {
            let [x, y] = self.curve(at).label;
            format!("left: {x}px; top: {y}px")
        };
        view! {
            <button
                type="button" class="edge" style=place aria-label=move || texts.get().map(|texts| texts.1)
                title=move || editor.fault_of(part).or(texts.get().map(|texts| texts.1))
                aria-pressed=move || self.is_selected(part).to_string()
                aria-invalid=move || editor.fault_of(part).map(|_| "true")
                on:click=move |_| editor.select(Some(part))
            >
                {move || texts.get().map(|texts| texts.0)}
            </button>
        }
        .into_any()
    }

    fn press(self, key: &KeyboardEvent) {
        let editor = self.editor;
        let nudge = |state: usize, by: [i32; 2]| {
            Edit::Place(
                state,
                moved(
                    self.corners.read_untracked()[state],
                    by.map(|by| by * KEY_PIXELS),
                ),
            )
        };
        let edit = match (key.key().as_str(), editor.selected.get_untracked()) {
            ("Escape", _) => return editor.select(None),
            ("Delete" | "Backspace", Some(Part::State(state))) => Edit::RemoveState(state),
            ("Delete" | "Backspace", Some(Part::Edge(edge))) => Edit::RemoveEdge(edge),
            ("ArrowLeft", Some(Part::State(state))) => nudge(state, [-1, 0]),
            ("ArrowRight", Some(Part::State(state))) => nudge(state, [1, 0]),
            ("ArrowUp", Some(Part::State(state))) => nudge(state, [0, -1]),
            ("ArrowDown", Some(Part::State(state))) => nudge(state, [0, 1]),
            _ => return,
        };
        key.prevent_default();
        if !matches!(edit, Edit::Place(..)) {
            browser::focus(CANVAS);
        }
        editor.edit(edit);
    }
}
