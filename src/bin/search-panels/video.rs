//! A video's timeline: which moment each stretch shows.

use std::sync::Arc;

use js_sys::{Date, Uint8Array};
use leptos::prelude::*;
use moments_app::{
    failure::{Failure, Result},
    messages::{
        Payload,
        search::{GivenVideo, Match, Segment, VideoTimeline, Watch, Watched},
    },
    tool::{Page, Request},
    ui::{
        browser,
        latest::Latest,
        parts::{button, group, item, later, live, note, trouble},
        words::{self, percent},
    },
};
use wasm_bindgen::JsCast;
use web_sys::{Element, ImageBitmap, MouseEvent};

use crate::footage::Footage;
use moments_app::ui::thumb::{address, thumb};

/// How often the timeline is drawn anew while it grows.
const REFRESH_MS: f64 = 1000.0;
/// Segments that are shown at first, and added by "more".
const PAGE: usize = 24;
/// The most stretches of colour in the bar.
const BAR_STEPS: usize = 600;

#[derive(Clone, PartialEq)]
enum Status {
    Working,
    Stopped,
    Done,
    Failed(Failure),
}

#[derive(Clone, Copy)]
struct Video {
    page: StoredValue<Page>,
    given: StoredValue<GivenVideo>,
    timeline: RwSignal<Arc<VideoTimeline>>,
    /// In seconds. A GIF's is not known until its end.
    length: RwSignal<Option<f64>>,
    status: RwSignal<Status>,
    task: StoredValue<Latest, LocalStorage>,
}

impl Video {
    /// Goes on from the samples that the worker has.
    fn start(self) {
        self.status.set(Status::Working);
        self.task.read_value().run(async move {
            self.status.set(
                self.watch()
                    .await
                    .map_or_else(Status::Failed, |()| Status::Done),
            );
        });
    }

    fn stop(self) {
        self.status.set(Status::Stopped);
        self.task
            .read_value()
            .run(async move { drop(self.refresh().await) });
    }

    async fn watch(self) -> Result<()> {
        let (page, video) = (self.page.get_value(), self.given.get_value());
        let named = |failure: Failure| failure.about(&video.file.0.name());
        let footage = match video.is_gif {
            true => None,
            false => Some(Footage::open(&video.file.0).await.map_err(named)?),
        };
        self.length
            .set(footage.as_ref().map(|footage| footage.length));
        let VideoTimeline { step, samples, .. } = *self.refresh().await?;
        let take = async |sample: u32| -> Result<Option<Option<Payload>>> {
            let start = f64::from(sample) * step;
            Ok(match &footage {
                None => Some(None),
                Some(footage) if sample > 0 && start >= footage.length => None,
                Some(footage) => {
                    let middle = (start + (start + step).min(footage.length)) / 2.0;
                    Some(Some(footage.frame(middle).await.map_err(named)?))
                }
            })
        };
        let (mut sample, mut next, mut drawn_at) = (samples, take(samples).await?, 0.0);
        while let Some(frame) = next {
            // The browser decodes the next frame while the worker searches for this one.
            let searching = page.search(
                Watch {
                    video: video.clone(),
                    sample,
                    frame: frame.clone(),
                },
                drop,
            );
            let (was_there, following) = futures::try_join!(searching, take(sample + 1))?;
            frame
                .into_iter()
                .for_each(|Payload(bitmap)| bitmap.unchecked_into::<ImageBitmap>().close());
            (sample, next) = (sample + 1, following.filter(|_| was_there));
            if Date::now() - drawn_at > REFRESH_MS {
                self.refresh().await?;
                drawn_at = Date::now();
            }
        }
        self.refresh().await.map(drop)
    }

    async fn refresh(self) -> Result<Arc<VideoTimeline>> {
        let call = Watched {
            key: self.given.read_value().key,
            length: self.length.get_untracked(),
        };
        let timeline = Arc::new(self.page.get_value().search(call, drop).await?);
        self.timeline.set(timeline.clone());
        Ok(timeline)
    }

    /// How far it has been searched, and how long it is as far as that is known.
    fn seconds(self) -> [f64; 2] {
        let done = self
            .timeline
            .read()
            .segments
            .last()
            .map_or(0.0, |last| last.span[1]);
        [done, self.length.get().unwrap_or(done).max(0.001)]
    }

    fn save(self, extension: &str, media_type: &str, text: fn(&VideoTimeline) -> &str) {
        let name = format!("{}.{extension}", self.given.read_value().file.0.name());
        let file = browser::file(
            &Uint8Array::from(text(&self.timeline.read_untracked()).as_bytes()),
            &name,
            media_type,
        );
        if let Err(failure) = file.and_then(browser::download) {
            self.page.read_value().send(&Request::Warn(failure.text));
        }
    }
}

pub fn timeline(page: StoredValue<Page>, given: GivenVideo) -> AnyView {
    let name = given.file.0.name();
    let video = Video {
        page,
        given: StoredValue::new(given),
        timeline: RwSignal::default(),
        length: RwSignal::default(),
        status: RwSignal::new(Status::Working),
        task: StoredValue::new_local(Latest::default()),
    };
    video.start();
    let state = move || match video.status.get() {
        Status::Working => "working",
        Status::Stopped => "stopped",
        Status::Done => "done",
        Status::Failed(_) => "failed",
    };
    view! {
        <div class="video" data-video=state>
            <h1>"What the video shows"</h1>
            <p class="passage">{name}</p>
            {bar(video)}
            {live(move || note("hint", summary(video)))}
            {live(move || actions(video))}
            {segments(video)}
        </div>
    }
    .into_any()
}

fn summary(video: Video) -> String {
    let ([done, length], timeline) = (video.seconds(), video.timeline.get());
    let placed = timeline
        .segments
        .iter()
        .filter(|of| of.matched >= Match::Place);
    let placed = words::clock(placed.map(|of| of.span[1] - of.span[0]).sum());
    let searched = match video.status.get() {
        Status::Done => words::clock(done),
        _ => format!(
            "the first {} of {}",
            words::clock(done),
            words::clock(length)
        ),
    };
    format!(
        "A place was found for {placed} of {searched}. Choose a time or a picture to play from there."
    )
}

fn actions(video: Video) -> AnyView {
    let control = match video.status.get() {
        Status::Working => {
            return group(
                "actions",
                vec![button("", "pause", "Stop", move || video.stop())],
            );
        }
        Status::Failed(failure) => return trouble(failure, move || video.start()),
        Status::Stopped => button("", "play", "Go on", move || video.start()),
        Status::Done => ().into_any(),
    };
    let csv = button("", "download", "CSV", move || {
        video.save("csv", "text/csv", |of| &of.csv)
    });
    let webvtt = button("", "download", "WebVTT", move || {
        video.save("vtt", "text/vtt", |of| &of.webvtt)
    });
    group("actions", vec![control, csv, webvtt])
}

/// The whole video from left to right. The list below it serves the keyboard.
fn bar(video: Video) -> AnyView {
    let at = move |share: f64| {
        let (seconds, timeline) = (share * video.seconds()[1], video.timeline.read());
        timeline
            .segments
            .get(
                timeline
                    .segments
                    .partition_point(|of| of.span[1] <= seconds),
            )
            .cloned()
    };
    let colours = move || {
        let kinds = (0..BAR_STEPS)
            .map(|step| at((step as f64 + 0.5) / BAR_STEPS as f64).map(|of| of.matched.name()));
        let (mut stops, mut end) = (String::new(), 0);
        for run in Vec::from_iter(kinds).chunk_by(|a, b| a == b) {
            end += run.len();
            stops += &format!(
                ",var(--{}) 0 {}",
                run[0].unwrap_or("sunken"),
                percent(end as f64 / BAR_STEPS as f64)
            );
        }
        format!("background:linear-gradient(90deg{stops})")
    };
    let under = move |event: &MouseEvent| {
        untrack(|| at(browser::pointer_at(event, &event_target::<Element>(event))[0]))
    };
    let open = move |click: MouseEvent| {
        if let Some((id, _)) = under(&click).and_then(|segment| segment.moment) {
            video.page.read_value().send(&Request::Go(address(&id)));
        }
    };
    let pointed = RwSignal::new(None::<Segment>);
    let tooltip = move || {
        pointed
            .get()
            .map(|of| format!("{} · {}", words::clock(of.span[0]), label(&of)))
    };
    view! {
        <div class="bar" role="img" aria-label="Timeline" style=colours title=tooltip on:click=open
            on:mousemove=move |event| pointed.set(under(&event)) />
        <p class="colours hint"><i class="place" />"the place" <i class="game" />"only the game" <i class="none" />"no match"</p>
    }
    .into_any()
}

fn label(segment: &Segment) -> String {
    match (&segment.moment, segment.matched) {
        (None, _) => "No match".into(),
        (Some((_, title)), Match::Game) => format!("Elsewhere in {title}"),
        (Some((_, title)), _) => title.clone(),
    }
}

fn segments(video: Video) -> AnyView {
    let shown = RwSignal::new(PAGE);
    let found = Memo::new(move |_| {
        let timeline = video.timeline.read();
        let found = timeline.segments.iter().filter(|of| of.moment.is_some());
        Vec::from_iter(found.take(shown.get() + 1).cloned())
    });
    let count = Memo::new(move |_| found.read().len());
    // Each card follows its own segment, so that one that stays is not drawn again.
    let slot = move |place: usize| {
        let segment = Memo::new(move |_| found.read().get(place).cloned());
        item(vec![later(move || {
            live(move || card(video.page, &segment.get()?))
        })])
    };
    let places = move || 0..count.get().min(shown.get());
    let more = live(move || {
        (count.get() > shown.get())
            .then(|| button("more", "", "Show more", move || *shown.write() += PAGE))
    });
    view! { <ul class="cards" role="list"><For each=places key=|place| *place children=slot /></ul>{more} }.into_any()
}

fn card(page: StoredValue<Page>, segment: &Segment) -> Option<AnyView> {
    let (id, _) = segment.moment.clone()?;
    let [from, to] = segment.span.map(words::clock);
    let card = view! {
        <a href=address(&id) data-moment-id=id.to_string()>
            {thumb(page, id.clone())}
            <strong>{label(segment)}</strong>
            <span class="figures">{format!("{from} to {to}")}</span>
        </a>
    };
    Some(card.into_any())
}
