//! Lets the bot play on the console beside the diagram, and records the visitor's own play.

use leptos::prelude::*;
use moments_app::ui::choices::{choice, guarded, keyed};
use moments_app::{
    messages::replay::{Pressed, SetTeam},
    tool::{Request, Steer},
    ui::{
        latest::Latest,
        parts::{group, live, note},
    },
};
use moments_bot::{Action, Bot, Edit, Fault, Program, sequence_text};
use moments_console::Buttons;
use moments_site::route::{BotsLink, MomentLink, Route};
use moments_tree::MomentNumber;

use crate::{editor::Editor, measuring::Measured};

/// How many of the shelf's bots are offered for the second pad.
const MOST_PARTNERS: usize = 200;

fn steer(editor: Editor, how: Steer) {
    editor.page().send(&Request::Steer(how));
}

pub fn running() -> AnyView {
    let (editor, measured) = (expect_context::<Editor>(), expect_context::<Measured>());
    let console = editor.page().console;
    let is_running = Memo::new(move |_| console.read().as_ref().is_some_and(|of| of.has_bots));
    let partner = RwSignal::new(None::<Bot>);
    // The worker's team begins anew with each that it is given, so moving a state gives it none.
    let play = Memo::new(move |_| {
        (
            editor.bot.read().fingerprint(),
            editor.faults.read().is_empty() && editor.game.read().is_some(),
        )
    });
    let (has_team, sending) = (RwSignal::new(false), Latest::default());
    Effect::new(move || {
        let team = Vec::from_iter(
            [editor.bot.get_untracked()]
                .into_iter()
                .chain(partner.get()),
        );
        let is_ready = play.get().1;
        has_team.set(false);
        editor
            .changed_at
            .set(console.read_untracked().as_ref().map(|of| of.frame));
        sending.run(async move {
            match is_ready {
                true => has_team.set(editor.page().call(SetTeam(team), |_| {}).await.is_ok()),
                false if is_running.get_untracked() => steer(editor, Steer::Pause),
                false => {}
            }
        });
    });
    let run = move || {
        steer(
            editor,
            if is_running.get_untracked() {
                Steer::Pause
            } else {
                Steer::RunBots
            },
        )
    };
    let face = move || {
        if is_running.get() {
            ("primary", "pause", "Stop the bot")
        } else {
            ("primary", "play", "Run the bot")
        }
    };
    let (picture, label) = (
        move || moments_app::ui::parts::icon(face().1),
        move || face().2,
    );
    let first_frame = move || measured.origin.get().map(|(_, frame)| frame);
    let rewind = move || {
        untrack(first_frame)
            .into_iter()
            .for_each(|frame| steer(editor, Steer::Seek(frame)))
    };
    let buttons = vec![
        view! { <button type="button" class="button primary" disabled=move || !has_team.get() && !is_running.get() on:click=move |_| run()>{picture}{label}</button> }.into_any(),
        guarded(("", "next", "Step"), move || has_team.get(), move || steer(editor, Steer::StepBots)),
        guarded(("", "rewind", "Back to its start"), move || first_frame().is_some(), rewind),
    ];
    let link = Memo::new(move |_| console.read().as_ref()?.link.clone());
    let open = live(move || {
        link.get().map(|link| view! { <a href=Route::Moment(link).to_string()>"Open this state as a moment"</a> })
    });
    let choices = vec![starts(editor, measured, link), partners(editor, partner)];
    vec![
        group("actions", buttons),
        status(editor),
        group("pair", choices),
        open,
    ]
    .into_any()
}

fn status(editor: Editor) -> AnyView {
    let active = Memo::new(move |_| Some(editor.bot.read().root.names(&editor.active()?)));
    let first_fault = move || {
        editor
            .faults
            .read()
            .first()
            .cloned()
            .filter(|_| !editor.bot.read().root.states.is_empty())
    };
    live(move || match (first_fault(), active.get()) {
        (Some(Fault { site, .. }), _) => {
            let show = move |_| editor.show(site.path.clone(), Some(site.part));
            view! { <button type="button" class="button plain fault" on:click=show>"It cannot run yet. Show why"</button> }.into_any()
        }
        (None, None) => note("hint", "A bot runs once the console beside it does."),
        (None, Some(names)) if names.is_empty() => {
            note("hint", "The bot will play on from what the console shows.")
        }
        (None, Some(names)) => note("eyebrow", format!("In {names}")),
    })
}

fn starts(editor: Editor, measured: Measured, now: Memo<Option<MomentLink>>) -> AnyView {
    let links = move || {
        let (origin, _) = measured.origin.get()?;
        let root = origin
            .id()
            .map(|id| id.corpus_id().moment(MomentNumber::ROOT));
        let mut links = Vec::from_iter(root.map(|id| ("Power-on".to_owned(), MomentLink::to(id))));
        let trials = measured
            .published
            .read()
            .iter()
            .flat_map(|of| of.starts.clone())
            .collect::<Vec<_>>();
        links.extend(
            (1..)
                .zip(trials)
                .map(|(number, id)| (format!("Trial {number}"), MomentLink::to(id))),
        );
        Some(links)
    };
    keyed(links, move |links| {
        let (mut names, links): (Vec<_>, Vec<_>) = links.into_iter().flatten().unzip();
        names.push("Where the console stands".into());
        choice("Start from", names, None.into(), move |place| {
            if let from @ Some(_) = links.get(place).cloned().or(now.get_untracked()) {
                editor.page().send(&Request::Go(
                    Route::Bots(BotsLink {
                        bot: String::new(),
                        from,
                    })
                    .to_string(),
                ));
            }
        })
    })
}

fn partners(editor: Editor, partner: RwSignal<Option<Bot>>) -> AnyView {
    let fitting = move || {
        let game = editor
            .game
            .get()
            .filter(|game| game.platform.ports.len() > 1)?;
        let entries = editor.shelf.entries().into_iter().take(MOST_PARTNERS);
        Some(Vec::from_iter(entries.filter(|of| {
            Program::new(&of.bot, game.platform, &game.variables).is_ok()
        })))
    };
    keyed(fitting, move |entries| {
        let Some(entries) = entries else {
            return ().into_any();
        };
        let names = ["Nobody".into()]
            .into_iter()
            .chain(entries.iter().map(|of| of.name.clone()));
        let chosen = entries
            .iter()
            .position(|of| partner.read().as_ref() == Some(&of.bot))
            .map_or(0, |place| place + 1);
        choice(
            "Second pad",
            names.collect(),
            Some(chosen).into(),
            move |place| {
                partner.set(place.checked_sub(1).map(|place| entries[place].bot.clone()));
            },
        )
    })
}

/// A button that lets the visitor play until they pause, and makes a state's sequence of that.
pub fn recorder(editor: Editor, state: usize) -> AnyView {
    let console = editor.page().console;
    let since = RwSignal::new(None::<u32>);
    let start = move || {
        since.set(console.read_untracked().as_ref().map(|of| of.frame));
        steer(editor, Steer::TakeControl);
        editor.page().send(&Request::Tell(
            "Play, and then pause to keep the sequence.".into(),
        ));
    };
    let (stopped_at, asking) = (
        Memo::new(move |_| {
            console
                .read()
                .as_ref()
                .filter(|of| !of.is_moving)
                .map(|of| of.frame)
        }),
        Latest::default(),
    );
    Effect::new(move || {
        let stopped_at = stopped_at.get();
        let Some(frame) = since
            .write_untracked()
            .take_if(|since| stopped_at > Some(*since))
        else {
            return;
        };
        asking.run(async move {
            let pressed = editor
                .page()
                .call(Pressed(frame), |_| {})
                .await
                .unwrap_or_default();
            match sequence_text(&Vec::from_iter(
                pressed.into_iter().map(Buttons::from_bits_truncate),
            )) {
                text if text.is_empty() => editor
                    .page()
                    .send(&Request::Tell("No button was pressed.".into())),
                text => editor.edit(Edit::SetAction(state, Action::Sequence(text))),
            }
        });
    });
    guarded(
        ("", "pad", "Record"),
        move || stopped_at.read().is_some(),
        start,
    )
}
