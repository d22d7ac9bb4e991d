//! The four corners of a photographed screen, which can be dragged or moved with the arrow keys.

use leptos::{html::Div, prelude::*};
use moments_app::ui::{browser::pointer_at, parts::live, words::percent};
use web_sys::{Element, KeyboardEvent, PointerEvent};

/// The x and y of each, in the picture's pixels.
pub type Corners = [i32; 8];

/// An arrow key moves a corner by this share of the picture.
const KEY_STEP: i32 = 100;

/// Lies over `frame`, which shows a picture of this size. `choose` is told of each change.
pub fn corners(
    frame: NodeRef<Div>,
    size: Signal<Option<[u32; 2]>>,
    chosen: Signal<Option<Corners>>,
    choose: impl Fn(Corners) + Copy + Send + 'static,
) -> AnyView {
    let moved = RwSignal::new(None::<Corners>);
    let size = move || size.get().unwrap_or([1; 2]).map(|side| side as i32);
    let shown = move || moved.get().or(chosen.get()).unwrap_or_default();
    let place = move |corner: usize| {
        [0, 1].map(|axis| percent(f64::from(shown()[2 * corner + axis]) / f64::from(size()[axis])))
    };
    let put = move |corner: usize, at: [i32; 2]| {
        let mut corners = untrack(shown);
        (0..2).for_each(|axis| corners[2 * corner + axis] = at[axis].clamp(0, untrack(size)[axis]));
        moved.set(Some(corners));
    };
    let settle = move || {
        moved.get_untracked().into_iter().for_each(choose);
        // The page says what was chosen in a later task. Until then the corner stays where it is.
        set_timeout(move || _ = moved.try_set(None), std::time::Duration::ZERO);
    };
    let handle = move |corner: usize| {
        let grab = move |event: PointerEvent| {
            event.stop_propagation();
            let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
        };
        let drag = move |event: PointerEvent| {
            let is_held = event_target::<Element>(&event).has_pointer_capture(event.pointer_id());
            if let Some(frame) = frame.get_untracked().filter(|_| is_held) {
                let (share, size) = (pointer_at(&event, &frame), untrack(size));
                put(
                    corner,
                    [0, 1].map(|axis| (share[axis] * f64::from(size[axis])) as i32),
                );
            }
        };
        let press = move |event: KeyboardEvent| {
            let way = match &event.key()[..] {
                "ArrowLeft" => [-1, 0],
                "ArrowRight" => [1, 0],
                "ArrowUp" => [0, -1],
                "ArrowDown" => [0, 1],
                _ => return,
            };
            event.prevent_default();
            let (now, size) = (untrack(shown), untrack(size));
            put(
                corner,
                [0, 1].map(|axis| {
                    now[2 * corner + axis] + way[axis] * (size[axis] / KEY_STEP).max(1)
                }),
            );
        };
        let style = move || {
            let [x, y] = place(corner);
            format!("left:{x};top:{y}")
        };
        view! {
            <button type="button" class="corner" aria-label=format!("Corner {}", corner + 1) style=style
                on:pointerdown=grab on:pointermove=drag on:pointerup=move |_| settle()
                on:pointercancel=move |_| moved.set(None) on:keydown=press on:keyup=move |_| settle() />
        }
    };
    let shade = move || {
        let points = [0, 1, 2, 3, 0]
            .map(|corner| place(corner).join(" "))
            .join(",");
        format!("clip-path:polygon(evenodd,0 0,100% 0,100% 100%,0 100%,0 0,{points})")
    };
    let is_shown = Memo::new(move |_| chosen.read().is_some());
    live(move || {
        is_shown
            .get()
            .then(|| view! { <span class="shade" style=shade />{[0, 1, 2, 3].map(handle)} })
    })
}
