//! A small tile editor for an end that is a level.

use leptos::{html::Canvas, prelude::*};
use moments_app::ui::{
    browser::pointer_at,
    parts::{group, note},
};
use moments_level::{Cell, End, Level, ROWS, Tile};
use web_sys::{KeyboardEvent, MouseEvent, PointerEvent};

use crate::{drawing::draw, workbench::Workbench};

const HELP: &str = "Click or drag to paint. With the keyboard, the arrows move and Space paints, as does a tile's symbol.";

#[derive(Clone, Copy)]
struct Painter {
    bench: Workbench,
    side: usize,
    level: Memo<Level>,
    canvas: NodeRef<Canvas>,
    brush: RwSignal<Tile>,
    cursor: RwSignal<Cell>,
}

pub fn painter(bench: Workbench, side: usize) -> AnyView {
    let level = Memo::new(move |_| match &bench.recipe.read().ends[side] {
        End::Level(level) => level.clone(),
        End::Styles(_) => Level::default().part(0, 1),
    });
    let painter = Painter {
        bench,
        side,
        level,
        canvas: NodeRef::new(),
        brush: RwSignal::new(Tile::Solid),
        cursor: RwSignal::new((0, ROWS - 1)),
    };
    let area = Memo::new(move |_| bench.recipe.read().area);
    Effect::new(move || {
        painter
            .canvas
            .get()
            .iter()
            .for_each(|canvas| draw(canvas, &level.read(), area.get()))
    });
    let style = move || {
        let (x, y) = painter.cursor.get();
        format!("--columns:{};--x:{x};--y:{y}", level.read().width())
    };
    // A finger that drags is scrolling, so it paints only with a tap, which comes as a click.
    let drag = move |event: PointerEvent| {
        if event.buttons() == 1 && event.pointer_type() != "touch" {
            painter.paint_at(&event);
        }
    };
    let click = move |event: MouseEvent| {
        painter.paint_at(&event);
        bench.settle();
    };
    let brushes = Tile::all()
        .filter(|&tile| tile != Tile::Path)
        .map(|tile| brush(painter, tile));
    view! {
        <div class="level painted" style=style>
            <div>
                <canvas
                    node_ref=painter.canvas tabindex="0" role="application" aria-label=format!("Tile editor. {HELP}")
                    on:pointerdown=drag on:pointermove=drag on:click=click on:pointerleave=move |_| bench.settle()
                    on:keydown=move |key| painter.press(&key)
                />
                <span class="cursor" />
            </div>
        </div>
        {group("brushes", brushes.collect())}
        {note("hint", HELP)}
    }
    .into_any()
}

/// A button that shows the middle of a column with one tile in it.
fn brush(painter: Painter, tile: Tile) -> AnyView {
    let (canvas, mut column) = (NodeRef::<Canvas>::new(), [Tile::Air; ROWS]);
    column[ROWS / 2] = tile;
    let area = Memo::new(move |_| painter.bench.recipe.read().area);
    Effect::new(move || {
        canvas.get().iter().for_each(|canvas| {
            draw(
                canvas,
                &Level {
                    columns: vec![column],
                },
                area.get(),
            )
        })
    });
    let is_chosen = move || (painter.brush.get() == tile).to_string();
    view! {
        <button
            type="button" class="button square" title=format!("{} ({})", tile.name(), tile.symbol()) aria-label=tile.name()
            aria-pressed=is_chosen on:click=move |_| painter.brush.set(tile)
        >
            <canvas node_ref=canvas />
        </button>
    }
    .into_any()
}

impl Painter {
    fn paint_at(self, event: &MouseEvent) {
        if let Some(canvas) = self.canvas.get_untracked() {
            let [across, down] = pointer_at(event, &canvas);
            self.move_to((
                (across * self.level.read_untracked().width() as f64) as usize,
                (down * ROWS as f64) as usize,
            ));
            self.paint(self.brush.get_untracked());
        }
    }

    fn move_to(self, (x, y): Cell) {
        self.cursor.set((
            x.min(self.level.read_untracked().width() - 1),
            y.min(ROWS - 1),
        ));
    }

    fn paint(self, tile: Tile) {
        let (x, y) = self.cursor.get_untracked();
        let is_new = self
            .level
            .read_untracked()
            .columns
            .get(x)
            .is_some_and(|column| column[y] != tile);
        if is_new && let End::Level(level) = &mut self.bench.recipe.write().ends[self.side] {
            level.columns[x][y] = tile;
            *level = level.with_path(&[]);
        }
    }

    fn press(self, event: &KeyboardEvent) {
        let ((x, y), key) = (self.cursor.get_untracked(), event.key());
        match (key.as_str(), key.parse().ok().and_then(Tile::from_symbol)) {
            _ if event.ctrl_key() || event.meta_key() => return,
            ("ArrowLeft", _) => self.move_to((x.saturating_sub(1), y)),
            ("ArrowRight", _) => self.move_to((x + 1, y)),
            ("ArrowUp", _) => self.move_to((x, y.saturating_sub(1))),
            ("ArrowDown", _) => self.move_to((x, y + 1)),
            (" " | "Enter", typed) | (_, typed @ Some(_)) => {
                self.paint(typed.unwrap_or(self.brush.get_untracked()));
                self.bench.settle();
            }
            _ => return,
        }
        event.prevent_default();
    }
}
