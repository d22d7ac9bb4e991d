//! The buttons under the screen.

use leptos::prelude::*;
use moments_app::{
    failure::{Doing, Result},
    ui::{
        browser,
        parts::{button, icon, live, toggle},
        words,
    },
};

use super::screen::SCREEN;
use crate::{
    app::App,
    export,
    player::{Mode, OpenMoment, Preferences},
};

#[component]
pub fn TransportBar() -> impl IntoView {
    let (app, transport) = (
        expect_context::<App>(),
        expect_context::<OpenMoment>().transport,
    );
    let Preferences {
        shows_objects,
        sound,
        ..
    } = expect_context();
    let is_watching = move || transport.mode.get() == Mode::Watching;
    let watch = move || {
        if untrack(is_watching) {
            transport.pause()
        } else {
            transport.watch()
        }
    };
    let flip_sound = move || sound.is_muted.set(!sound.is_muted.get_untracked());
    let flip_objects = move || {
        shows_objects.set(!shows_objects.get_untracked());
        transport.redraw();
    };
    let enlarge = document().fullscreen_enabled().then(|| {
        button("square", "expand", "Full screen", move || {
            app.attempt(async { flip_full_screen() })
        })
    });
    view! {
        <Scrubber />
        <div class="transport">
            <PlayButton />
            {toggle("", "rewind", "Watch the lead-up", is_watching, watch)}
            <div>
                {button("square", "previous", "One frame back", move || transport.step_back())}
                {button("square", "next", "One frame on", move || transport.step_forward())}
                {button("square", "save", "Save this state", move || export::save(app))}
                {toggle("square", "objects", "Show moving objects", move || shows_objects.get(), flip_objects)}
                {toggle("square sound", "sound", "Sound", move || !sound.is_muted.get(), flip_sound)}
                {enlarge}
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn PlayButton() -> impl IntoView {
    let transport = expect_context::<OpenMoment>().transport;
    let is_playing = move || transport.mode.get() == Mode::Playing;
    let flip = move |_| {
        if untrack(is_playing) {
            transport.pause()
        } else {
            transport.take_control()
        }
        browser::focus(SCREEN);
    };
    let face = live(move || match is_playing() {
        true => (icon("pause"), "Pause"),
        false => (icon("play"), "Play from here"),
    });
    view! { <button class="button primary play" on:click=flip>{face}</button> }.into_any()
}

#[component]
fn Scrubber() -> impl IntoView {
    let moment = expect_context::<OpenMoment>();
    let transport = moment.transport;
    let time = move || words::clock(moment.seconds(transport.span.get().now));
    let slider = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || {
        // In this order, as a slider holds its value within the bounds that it has at the time.
        if let (Some(slider), span) = (slider.get(), transport.span.get()) {
            slider.set_min(&span.start.to_string());
            slider.set_max(&span.end.to_string());
            slider.set_value(&span.now.to_string());
        }
    });
    let scrub = move |event| {
        event_target_value(&event)
            .parse()
            .into_iter()
            .for_each(|to| transport.seek(to))
    };
    let state = live(move || match transport.mode.get() {
        _ if !moment.is_ready() => ().into_any(),
        Mode::Paused => view! { {icon("check")}"Exact" }.into_any(),
        Mode::Watching => "Replay".into_any(),
        Mode::Playing | Mode::Bots => view! { <span class="light" />"Recording" }.into_any(),
    });
    view! {
        <div class="scrubber">
            <span class="time">{live(time)}</span>
            <input node_ref=slider type="range" aria-label="Time" aria-valuetext=time on:input=scrub />
            <span class="state" role="status" title="The state's hash has been checked">{state}</span>
        </div>
    }
    .into_any()
}

fn flip_full_screen() -> Result<()> {
    match (
        document().fullscreen_element(),
        document().query_selector(".player"),
    ) {
        (None, Ok(Some(player))) => player.request_fullscreen().or_say("No full screen")?,
        _ => document().exit_fullscreen(),
    }
    browser::focus(SCREEN);
    Ok(())
}
