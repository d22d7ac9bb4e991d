//! A query's picture, with the game area drawn on it for the visitor to correct.

use leptos::{
    html::{Canvas, Div},
    prelude::*,
};
use moments_app::{
    messages::search::GameArea,
    tool::{Page, Request, Subject},
    ui::{
        browser::{self, pointer_at},
        parts::{button, fold, group, live},
        words::percent,
    },
};
use moments_site::route::{Route, SearchLink};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{File, ImageBitmap, KeyboardEvent, PointerEvent};

use crate::corners::{Corners, corners};

/// A drag that is smaller than this share of the picture is a stray click.
const MIN_SIDE: f64 = 0.04;
/// A larger picture is shown at a fraction of its pixels.
const MAX_SHOWN_SIDE: u32 = 960;

/// One of the query's pictures. What is known of it outlasts a search that fails.
#[derive(Clone, Copy)]
struct Picture {
    page: StoredValue<Page>,
    link: Memo<SearchLink>,
    index: u32,
    size: RwSignal<Option<[u32; 2]>>,
    /// The x, y, width and height that the visitor chose, or else that the search found.
    area: Memo<Option<[u32; 4]>>,
    /// The same for a photographed screen.
    corners: Memo<Option<Corners>>,
}

impl Picture {
    fn new(page: StoredValue<Page>, index: u32) -> Self {
        let subject = page.read_value().subject;
        let told = move || match subject.get() {
            Some(Subject::Picture { link, found, .. }) => (link, found),
            _ => Default::default(),
        };
        let link = Memo::new(move |_| told().0);
        let found =
            Memo::new(move |last: Option<&Option<GameArea>>| told().1.or(last.copied().flatten()));
        let size = RwSignal::new(None);
        Effect::new(move || {
            if let Some(found) = found.get() {
                size.set(Some(found.size));
            }
        });
        let chosen_area = move || link.read().areas.get(&index).copied();
        let area = Memo::new(move |_| chosen_area().or(found.get().map(|found| found.area)));
        let corners = Memo::new(move |_| {
            let detected = found.get().filter(|_| chosen_area().is_none());
            (link.read().corners.get(&index).copied()).or(detected.and_then(|found| found.corners))
        });
        Self {
            page,
            link,
            index,
            size,
            area,
            corners,
        }
    }

    /// Searches within this area, or within the one that the search finds.
    fn choose(self, area: Option<[u32; 4]>) {
        self.search(|link| link.areas.extend(area.map(|area| (self.index, area))));
    }

    fn choose_corners(self, corners: Corners) {
        self.search(|link| _ = link.corners.insert(self.index, corners));
    }

    fn search(self, outline: impl FnOnce(&mut SearchLink)) {
        let mut link = self.link.get_untracked();
        link.areas.remove(&self.index);
        link.corners.remove(&self.index);
        outline(&mut link);
        (self.page.read_value()).send(&Request::Adjust(Route::Search(link).to_string()));
    }

    /// Corners to start dragging from: a little inside the area, where a finger can reach them.
    fn first_corners(self) -> Option<Corners> {
        let [width, height] = self.size.get_untracked()?;
        let area = self.area.get_untracked().unwrap_or([0, 0, width, height]);
        let [x, y, width, height] = area.map(|number| number as i32);
        let (left, top) = (x + width / 10, y + height / 10);
        let (right, bottom) = (x + width - width / 10, y + height - height / 10);
        Some([left, top, right, top, right, bottom, left, bottom])
    }

    /// As much of an area as lies within the picture.
    fn clip(self, mut area: [u32; 4]) -> [u32; 4] {
        let size = self.size.get_untracked().unwrap_or([u32::MAX; 2]);
        for axis in 0..2 {
            area[axis] = area[axis].min(size[axis].saturating_sub(1));
            area[axis + 2] = area[axis + 2].min(size[axis] - area[axis]).max(1);
        }
        area
    }
}

pub fn query_picture(page: StoredValue<Page>, index: u32, file: File) -> AnyView {
    let picture = Picture::new(page, index);
    let (frame, drag) = (NodeRef::<Div>::new(), RwSignal::new(None::<[[f64; 2]; 2]>));
    let at = move |event: &PointerEvent| {
        let frame = frame.get_untracked()?;
        Some(pointer_at(event, &frame).map(|part| part.clamp(0.0, 1.0)))
    };
    let begin = move |event: PointerEvent| {
        let _ = frame
            .get_untracked()
            .map(|frame| frame.set_pointer_capture(event.pointer_id()));
        drag.set(at(&event).map(|point| [point; 2]));
    };
    let extend = move |event: PointerEvent| {
        if let Some(([start, _], end)) = drag.get_untracked().zip(at(&event)) {
            drag.set(Some([start, end]));
        }
    };
    let finish = move |_| {
        let drawn = drag.write().take().map(rectangle);
        let drawn = drawn.filter(|[.., width, height]| width.min(*height) >= MIN_SIDE);
        if let Some((drawn, size)) = drawn.zip(picture.size.get_untracked()) {
            let area = std::array::from_fn(|i| (drawn[i] * f64::from(size[i % 2])) as u32);
            picture.choose(Some(area));
        }
    };
    let outline = live(move || {
        let detected = picture
            .size
            .get()
            .zip(
                picture
                    .area
                    .get()
                    .filter(|_| picture.corners.read().is_none()),
            )
            .map(|(size, area)| {
                std::array::from_fn(|i| f64::from(area[i]) / f64::from(size[i % 2].max(1)))
            });
        drag.get().map(rectangle).or(detected).map(|sides: [f64; 4]| {
            let [x, y, width, height] = sides.map(percent);
            view! { <span class="area" style=format!("left:{x};top:{y};width:{width};height:{height}") /> }
        })
    });
    let name = file.name();
    let canvas = NodeRef::<Canvas>::new();
    // The search says what is wrong with a file that cannot be drawn.
    spawn_local(async move { _ = draw(file, canvas, picture.size).await });
    view! {
        <figure class="query-picture">
            <div node_ref=frame on:pointerdown=begin on:pointermove=extend on:pointerup=finish
                on:pointercancel=move |_| drag.set(None)>
                <canvas node_ref=canvas role="img" aria-label="Your picture" />
                {outline}
                {corners(frame, picture.size.into(), picture.corners.into(), move |corners| picture.choose_corners(corners))}
            </div>
            <figcaption>{name}</figcaption>
        </figure>
        {fold("Adjust the game area", move || numbers(picture))}
    }
    .into_any()
}

/// The browser decodes the file on another thread. An object URL would make the page's thread wait
/// for the browser's process.
async fn draw(
    file: File,
    canvas: NodeRef<Canvas>,
    known_size: RwSignal<Option<[u32; 2]>>,
) -> Option<()> {
    let decoding = window().create_image_bitmap_with_blob(&file).ok()?;
    let bitmap: ImageBitmap = JsFuture::from(decoding).await.ok()?.unchecked_into();
    let canvas = canvas.try_get_untracked()??;
    let size = [bitmap.width(), bitmap.height()];
    known_size.set(Some(size));
    let shrink = size[0].max(size[1]).div_ceil(MAX_SHOWN_SIDE).max(1);
    let [width, height] = size.map(|side| side.div_ceil(shrink));
    canvas.set_width(width);
    canvas.set_height(height);
    let drawn = browser::context(&canvas)?.draw_image_with_image_bitmap_and_dw_and_dh(
        &bitmap,
        0.0,
        0.0,
        width.into(),
        height.into(),
    );
    bitmap.close();
    drawn.ok()
}

/// The x, y, width and height between two corners.
fn rectangle([[x0, y0], [x1, y1]]: [[f64; 2]; 2]) -> [f64; 4] {
    [x0.min(x1), y0.min(y1), (x1 - x0).abs(), (y1 - y0).abs()]
}

/// The same control for the keyboard. The numbers may reach past the picture until all four are in,
/// so they stay as they were typed until Enter is pressed.
fn numbers(picture: Picture) -> AnyView {
    let typed = RwSignal::new(None::<[u32; 4]>);
    Effect::new(move || {
        let area = picture.area.get();
        if area != typed.get_untracked().map(|typed| picture.clip(typed)) {
            typed.set(area);
        }
    });
    let field = |(side, label): (usize, &'static str)| {
        let change = move |event| {
            if let Ok(value) = event_target_value(&event).parse() {
                let [width, height] = picture.size.get_untracked().unwrap_or_default();
                let mut area = typed.get_untracked().unwrap_or([0, 0, width, height]);
                area[side] = value;
                typed.set(Some(area));
                picture.choose(Some(picture.clip(area)));
            }
        };
        // A field is written only when its own number changes, not while another's search ends.
        let number = Memo::new(move |_| typed.get().map(|area| area[side]));
        let value = move || {
            number
                .get()
                .map(|number| number.to_string())
                .unwrap_or_default()
        };
        view! { <label>{label}<input type="number" min="0" prop:value=value on:change=change /></label> }
    };
    let fields = ["Left", "Top", "Width", "Height"]
        .into_iter()
        .enumerate()
        .map(field)
        .collect_view();
    let enter = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            typed.set(picture.area.get_untracked());
        }
    };
    let start_corners = move || {
        picture
            .first_corners()
            .into_iter()
            .for_each(|of| picture.choose_corners(of))
    };
    let actions = live(move || {
        let has_corners = picture.corners.read().is_some();
        (!has_corners).then(|| button("", "", "Mark a slanted screen", start_corners))
    });
    let actions = vec![
        actions,
        button("", "", "Detect it again", move || picture.choose(None)),
    ];
    view! {
        <p class="hint">"Drag over the picture, or give the area in pixels. For a photograph, drag each corner onto the screen's."</p>
        <div class="area-fields" on:keyup=enter>{fields}</div>
        {group("actions", actions)}
    }
    .into_any()
}
