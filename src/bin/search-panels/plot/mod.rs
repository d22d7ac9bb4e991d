//! A chart of moments that can be zoomed, walked through and clicked.

mod drawing;
mod legend;
mod raster;
mod thumbnails;

use gloo::timers::callback::Timeout;
use leptos::{ev, html::Canvas, prelude::*};
use moments_app::{
    tool::{Page, Plot, Request, Shape},
    ui::{
        browser::pointer_at,
        parts::{button, due_soon, live},
        remembered::remembered,
        words::percent,
    },
};
use moments_tree::MomentId;
use web_sys::{KeyboardEvent, PointerEvent, WheelEvent};

use self::drawing::{Drawing, THUMBNAIL, Viewport};
use moments_app::ui::thumb::{address, thumb};

/// How long the pointer rests on a point before its picture is fetched.
const PREVIEW_DELAY_MS: u32 = 120;
/// A press that moves further than this share of the chart is a drag.
const CLICK_SLACK: f64 = 0.01;
const ZOOM_STEP: f64 = 1.6;
const WHEEL_STEP: f64 = 1.15;

#[derive(Clone, Copy)]
struct State {
    page: StoredValue<Page>,
    canvas: NodeRef<Canvas>,
    drawing: StoredValue<Drawing>,
    viewport: RwSignal<Viewport>,
    chosen: RwSignal<Option<usize>>,
    /// The points that have a thumbnail.
    pictured: RwSignal<Vec<usize>>,
    touch: StoredValue<Touch>,
}

/// The pointers that are down.
#[derive(Default)]
struct Touch {
    /// Each one's id, and where it last was. A second one makes a pinch.
    pointers: Vec<(i32, [f64; 2])>,
    /// They have dragged or pinched, so releasing them is no click.
    has_moved: bool,
}

pub fn plot(
    page: StoredValue<Page>,
    Plot {
        chart,
        shape,
        marked,
        label,
    }: Plot,
) -> AnyView {
    let state = State {
        page,
        canvas: NodeRef::new(),
        drawing: StoredValue::new(Drawing::new(chart, shape, &marked)),
        viewport: remembered(&format!("zoom of {label}"), Viewport::new(shape)),
        chosen: RwSignal::new(None),
        pictured: RwSignal::default(),
        touch: StoredValue::default(),
    };
    // Reading a large chart's points is enough for this task.
    let is_due = due_soon();
    Effect::new(move || {
        if let Some(canvas) = state.canvas.get().filter(|_| is_due.get()) {
            state
                .drawing
                .read_value()
                .draw(&canvas, state.viewport.get());
        }
    });
    let resize = window_event_listener(ev::resize, move |_| state.viewport.notify());
    on_cleanup(move || resize.remove());
    let label =
        format!("{label}. Arrow keys choose a moment, Enter opens it, plus and minus zoom.");
    let class = match shape {
        Shape::Map => "plot map",
        Shape::Tree => "plot tree",
        Shape::Graph => "plot graph",
    };
    let legend = state
        .drawing
        .with_value(|drawing| drawing.colouring.legend(drawing.has_marks()));
    view! {
        <div class=class class:zoomed=move || state.viewport.read().is_zoomed()>
            <canvas
                node_ref=state.canvas tabindex="0" role="application" aria-label=label
                on:pointerdown=move |event| state.press(&event)
                on:pointermove=move |event| state.point(&event)
                on:pointerup=move |event| state.release(&event)
                on:pointercancel=move |event| { state.forget_pointer(&event); }
                on:wheel=move |event| state.turn_wheel(&event)
                on:keydown=move |event| state.key(&event)
            />
            {(shape == Shape::Map).then(|| thumbnails::thumbnails(state))}
            {cursor(state)}
        </div>
        <div class="zoom">
            {legend}
            {button("square plain", "plus", "Zoom in", move || state.zoom(ZOOM_STEP))}
            {button("square plain", "minus", "Zoom out", move || state.zoom(1.0 / ZOOM_STEP))}
        </div>
    }
    .into_any()
}

/// A ring around the chosen point, and its picture.
fn cursor(state: State) -> AnyView {
    let rested = RwSignal::new(None::<MomentId>);
    Effect::new(move |_: Option<Timeout>| {
        let id = state
            .chosen
            .get()
            .and_then(|index| state.drawing.read_value().id(index));
        // Dropping the last timeout cancels it.
        Timeout::new(PREVIEW_DELAY_MS, move || drop(rested.try_set(id)))
    });
    let place = move || {
        Some(
            state
                .drawing
                .read_value()
                .place(state.chosen.get()?, state.viewport.get()),
        )
    };
    let ring = live(move || {
        let [x, y] = place()?.map(percent);
        Some(view! { <span class="ring" style=format!("left:{x};top:{y}") /> })
    });
    let preview = live(move || {
        let id = rested.get()?;
        let (href, name) = (address(&id), id.to_string());
        Some(view! { <a href=href>{thumb(state.page, id)}<code>{name}</code></a> })
    });
    let is_left = move || place().is_some_and(|[x, _]| x < 0.5);
    view! { {ring} <div class="preview" class:right=is_left aria-live="polite">{preview}</div> }
        .into_any()
}

impl State {
    fn at(self, event: &web_sys::MouseEvent) -> [f64; 2] {
        self.canvas
            .get_untracked()
            .map_or([0.0; 2], |canvas| pointer_at(event, &canvas))
    }

    /// The canvas's width and height, while it is on the page.
    fn size(self) -> Option<[f64; 2]> {
        let canvas = self.canvas.try_get_untracked()??;
        Some([canvas.client_width(), canvas.client_height().max(1)].map(f64::from))
    }

    /// How many times as wide as high the canvas is.
    fn aspect(self) -> f64 {
        self.size().map_or(1.0, |[width, height]| width / height)
    }

    /// A thumbnail stands for its own point, whatever others it hides.
    fn choose_near(self, at: [f64; 2]) {
        let (drawing, viewport) = (self.drawing.read_value(), self.viewport.get_untracked());
        let size = self.size().unwrap_or_default();
        let covers = |index: &usize| {
            let place = drawing.place(*index, viewport);
            (0..2).all(|axis| (place[axis] - at[axis]).abs() * size[axis] < THUMBNAIL[axis] / 2.0)
        };
        let pictured = self.pictured.read_untracked().iter().copied().find(covers);
        let nearest = pictured.or_else(|| drawing.nearest(at, self.aspect(), viewport));
        if nearest != self.chosen.get_untracked() {
            self.chosen.set(nearest);
        }
    }

    fn press(self, event: &PointerEvent) {
        if event.button() == 0 {
            let _ = self
                .canvas
                .get_untracked()
                .map(|c| c.set_pointer_capture(event.pointer_id()));
            let mut touch = self.touch.write_value();
            // A pointer that was lost on the way must not make the next press a pinch.
            touch.pointers.retain(|_| !event.is_primary());
            touch.pointers.push((event.pointer_id(), self.at(event)));
            touch.has_moved = touch.pointers.len() > 1;
        }
    }

    fn point(self, event: &PointerEvent) {
        let (at, mut touch) = (self.at(event), self.touch.write_value());
        let is_this = |(id, _): &(i32, _)| *id == event.pointer_id();
        let Some(index) = touch.pointers.iter().position(is_this) else {
            return self.choose_near(at);
        };
        let from = touch.pointers[index].1;
        let by = [at[0] - from[0], at[1] - from[1]];
        touch.has_moved |= by[0].abs().max(by[1].abs()) > CLICK_SLACK;
        if !touch.has_moved {
            return;
        }
        touch.pointers[index].1 = at;
        match touch.pointers.iter().find(|pointer| !is_this(pointer)) {
            None => self.viewport.write().pan(by),
            // Each finger's move stretches the chart about the other one.
            Some(&(_, other)) => {
                let spread = |[x, y]: [f64; 2]| {
                    let (across, down) = ((x - other[0]) * self.aspect(), y - other[1]);
                    (across * across + down * down).sqrt().max(CLICK_SLACK)
                };
                self.viewport.write().zoom(spread(at) / spread(from), other);
            }
        }
    }

    /// Forgets a pointer, and gives whether its press was a click.
    fn forget_pointer(self, event: &PointerEvent) -> bool {
        let mut touch = self.touch.write_value();
        let before = touch.pointers.len();
        touch.pointers.retain(|(id, _)| *id != event.pointer_id());
        touch.pointers.len() < before && !touch.has_moved
    }

    fn release(self, event: &PointerEvent) {
        if self.forget_pointer(event) {
            self.choose_near(self.at(event));
            // A finger cannot hover, so its tap shows the preview, which is a link.
            if event.pointer_type() != "touch" {
                self.open();
            }
        }
    }

    /// A plain wheel scrolls the page, unless the chart is in use. A pinch arrives with Ctrl.
    fn turn_wheel(self, event: &WheelEvent) {
        if event.ctrl_key() || self.viewport.read_untracked().is_zoomed() {
            event.prevent_default();
            let factor = if event.delta_y() < 0.0 {
                WHEEL_STEP
            } else {
                1.0 / WHEEL_STEP
            };
            self.viewport.write().zoom(factor, self.at(event));
        }
    }

    fn key(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            "ArrowRight" | "ArrowDown" => self.step(1),
            "ArrowLeft" | "ArrowUp" => self.step(-1),
            "PageDown" => self.step(25),
            "PageUp" => self.step(-25),
            "+" | "=" => self.zoom(ZOOM_STEP),
            "-" => self.zoom(1.0 / ZOOM_STEP),
            "Enter" => self.open(),
            _ => return,
        }
        event.prevent_default();
    }

    fn step(self, by: isize) {
        let drawing = self.drawing.read_value();
        if let Some(index) = drawing.step(self.chosen.get_untracked(), by) {
            let [x, y] = drawing.place(index, self.viewport.get_untracked());
            self.viewport.write().pan([0.5 - x, 0.5 - y]);
            self.chosen.set(Some(index));
        }
    }

    fn zoom(self, factor: f64) {
        self.viewport.write().zoom(factor, [0.5; 2]);
    }

    fn open(self) {
        let id = self
            .chosen
            .get_untracked()
            .and_then(|index| self.drawing.read_value().id(index));
        if let Some(id) = id {
            self.page.read_value().send(&Request::Go(address(&id)));
        }
    }
}
