//! Saving the seconds around the open moment's state.

use js_sys::Uint8Array;
use leptos::prelude::*;
use moments_app::{
    failure::{Result, fail},
    messages::{Progress, replay::Clip},
    tool::{Page, Request, Steer},
    ui::{
        browser,
        fields::field,
        latest::Latest,
        parts::{button, group, live, meter, note},
    },
};
use moments_clip::Reach;

use crate::video::Recorder;

/// What a clip under way is doing, and how far it has come.
type Work = RwSignal<Option<(&'static str, Option<Progress>)>>;

pub fn clip(page: StoredValue<Page>) -> AnyView {
    let (seconds, work): (_, Work) = (
        [(); 2].map(|()| RwSignal::new("3".to_owned())),
        RwSignal::new(None),
    );
    let task = StoredValue::new_local(Latest::default());
    let start = move |is_gif: bool| {
        let page = page.get_value();
        // A browser gives sound only to what a click has made.
        let recorder = (!is_gif).then(Recorder::new).transpose();
        page.send(&Request::Steer(Steer::Pause));
        work.set(Some(("Replaying…", None)));
        task.read_value().run(async move {
            let saved = async { save(&page, reach(seconds)?, recorder?, work).await };
            if let Err(failure) = saved.await {
                page.send(&Request::Warn(failure.text));
            }
            work.set(None);
        });
    };
    let has_console = Memo::new(move |_| page.read_value().console.read().is_some());
    let actions = live(move || match work.get() {
        Some((doing, progress)) => meter(progress, doing),
        None if !has_console.get() => note("hint", "A clip needs the game's ROM."),
        None => group(
            "actions",
            vec![
                button("", "download", "Animated picture (.gif)", move || {
                    start(true)
                }),
                button("", "download", "Video with sound", move || start(false)),
            ],
        ),
    });
    let fields = vec![
        field("Seconds before", "", seconds[0]),
        field("Seconds after", "", seconds[1]),
    ];
    group("clip", vec![group("entry", fields), actions])
}

fn reach(fields: [RwSignal<String>; 2]) -> Result<[f64; 2]> {
    let seconds = |field: RwSignal<String>| {
        let number = field.get_untracked().trim().replace(',', ".").parse().ok();
        number.filter(|seconds| (0.0..=Reach::MAX_SECONDS).contains(seconds))
    };
    match fields.map(seconds) {
        [Some(before), Some(after)] => Ok([before, after]),
        _ => fail(format!(
            "A clip has from 0 to {} seconds on each side.",
            Reach::MAX_SECONDS as u32
        )),
    }
}

async fn save(page: &Page, reach: [f64; 2], recorder: Option<Recorder>, work: Work) -> Result<()> {
    let report = move |progress| {
        work.try_set(Some(("", Some(progress))));
    };
    let footage = page
        .call(
            Clip {
                reach,
                is_gif: recorder.is_none(),
            },
            report,
        )
        .await?;
    work.set(Some(("Recording. Keep this tab in view.", None)));
    browser::download(match recorder {
        Some(recorder) => {
            let has_sound = recorder.has_sound().await;
            if !has_sound {
                let text = "The video will be silent, as the browser has no sound device or has blocked sound.";
                page.send(&Request::Warn(text.into()));
            }
            recorder.record(&footage, has_sound).await?
        }
        None => browser::file(
            &Uint8Array::from(&footage.files[0][..]),
            &format!("{}.gif", footage.name),
            "image/gif",
        )?,
    })
}
