//! Finding bots: by the sketch, by their statistics, and by name.

use std::sync::Arc;

use leptos::prelude::*;
use moments_app::ui::choices::keyed;
use moments_app::ui::{
    fields::field,
    parts::{button, fold, group, item, list, live, note, section},
};
use moments_bot::{Statistic, merged, nearest_by};

use crate::{editor::Editor, measuring::Measured, shelf::Entry};

const SHOWN: usize = 3;
const MOST_LISTED: usize = 60;

pub fn suggestions() -> AnyView {
    let (editor, measured) = (expect_context::<Editor>(), expect_context::<Measured>());
    let clock = || window().performance().map_or(0.0, |clock| clock.now());
    let query = Memo::new(move |_| {
        let (bot, start) = (editor.bot.read(), clock());
        let count = if bot.root.states.is_empty() { 0 } else { SHOWN };
        (
            Vec::from_iter(editor.shelf.nearest(&bot, count).into_iter().map(|of| of.0)),
            clock() - start,
        )
    });
    let nearest = Memo::new(move |_| query.get().0);
    let own = Memo::new(move |_| editor.bot.read().fingerprint());
    let wants_all = RwSignal::new(false);
    measured.keep_measuring(move || {
        let others = nearest.get().into_iter().chain(
            wants_all
                .get()
                .then(|| editor.shelf.entries())
                .into_iter()
                .flatten(),
        );
        let others = others.map(|of| (of.fingerprint, of.bot.clone()));
        [(own.get(), editor.bot.get_untracked())]
            .into_iter()
            .chain(others)
            .collect()
    });
    let found = keyed(
        move || nearest.get(),
        move |entries| match entries.is_empty() {
            true => note("hint", "Bots that are like yours show here as you draw."),
            false => with_statistics(editor, measured, entries, own),
        },
    );
    let timing = move || editor.shelf.is_ready().then(|| query.read().1.to_string());
    let parts = vec![
        view! { <div data-suggestions=timing>{found}</div> }.into_any(),
        fold("Find a bot by its statistics", move || {
            by_statistics(editor, measured, own, wants_all)
        }),
        fold("Look through the shelf", move || by_name(editor)),
    ];
    section(
        "Suggestions",
        "Take one whole, or add what your bot lacks of it.",
        parts.into_any(),
    )
}

fn card(editor: Editor, entry: Arc<Entry>) -> AnyView {
    let (whole, part) = (entry.clone(), entry.clone());
    let take = move || {
        editor.change(|document| {
            document.replace(whole.bot.clone());
            document.show(Vec::new(), None);
        });
    };
    let merge = move || {
        editor.try_change(|document| {
            merged(&document.bot, &part.bot).map(|bot| document.replace(bot))
        })
    };
    let states = Vec::from_iter(
        entry
            .bot
            .root
            .states
            .iter()
            .map(|state| state.name.as_str()),
    )
    .join(", ");
    item(vec![
        view! { <h3 data-bot=entry.name.clone()>{entry.name.clone()}</h3> }.into_any(),
        note("figures", format!("{} · {states}", entry.owner)),
        note("hint", entry.bot.about.clone()),
        group(
            "actions",
            vec![
                button("", "check", "Take", take),
                button("", "plus", "Merge", merge),
            ],
        ),
    ])
}

fn with_statistics(
    editor: Editor,
    measured: Measured,
    entries: Vec<Arc<Entry>>,
    own: Memo<u64>,
) -> AnyView {
    let row = move |name: String, fingerprint: Signal<u64>| {
        let cell = move |statistic: Statistic| {
            let text = move || match measured.of(fingerprint.get()) {
                None if editor.game.read().is_some() => "…".into(),
                known => known
                    .flatten()
                    .and_then(|of| of.get(statistic))
                    .map_or("–".into(), |value| format!("{value:.1}")),
            };
            view! { <td>{text}</td> }
        };
        view! { <tr><th scope="row">{name}</th>{Statistic::ALL.map(cell)}</tr> }
    };
    let headings = Statistic::ALL.map(|of| view! { <th scope="col">{of.name()}</th> });
    let rows = entries
        .iter()
        .map(|of| row(of.name.clone(), Signal::stored(of.fingerprint)))
        .collect_view();
    view! {
        {list("bot-cards", entries.into_iter().map(|entry| card(editor, entry)))}
        <div class="statistics" tabindex="0" role="group" aria-label="Statistics">
            <table>
                <thead><tr><td></td>{headings}</tr></thead>
                <tbody>{row("Your bot".into(), own.into())}{rows}</tbody>
            </table>
        </div>
        {live(move || note("hint", measured.method()))}
    }
    .into_any()
}

fn by_statistics(
    editor: Editor,
    measured: Measured,
    own: Memo<u64>,
    wants_all: RwSignal<bool>,
) -> AnyView {
    wants_all.set(true);
    let typed = Statistic::ALL.map(|statistic| (statistic, RwSignal::new(String::new())));
    let known = Memo::new(move |_| {
        Vec::from_iter(
            editor
                .shelf
                .entries()
                .into_iter()
                .map(|entry| (measured.of(entry.fingerprint), entry)),
        )
    });
    let nearest = move || {
        let number = |(statistic, text): &(Statistic, RwSignal<String>)| {
            Some((
                *statistic,
                text.read()
                    .trim()
                    .parse()
                    .ok()
                    .filter(|of: &f32| of.is_finite())?,
            ))
        };
        let wanted = Vec::from_iter(typed.iter().filter_map(number));
        let (statistics, entries): (Vec<_>, Vec<_>) = (known.get().into_iter())
            .filter_map(|(of, entry)| Some((of??, entry)))
            .unzip();
        let found = nearest_by(&statistics, &wanted)
            .into_iter()
            .take(if wanted.is_empty() { 0 } else { SHOWN });
        Vec::from_iter(found.map(|(place, _)| entries[place].clone()))
    };
    let waiting = live(move || {
        let count = known.read().iter().filter(|(of, _)| of.is_none()).count();
        (count > 0).then(|| {
            note(
                "hint",
                format!("Bots that are still to be measured: {count}."),
            )
        })
    });
    let found = keyed(nearest, move |entries| match entries.is_empty() {
        true => note(
            "hint",
            "Give a number for one statistic or more. Damage and time alive need a variable named health or lives.",
        ),
        false => with_statistics(editor, measured, entries, own),
    });
    vec![
        group(
            "wanted",
            typed
                .map(|(statistic, text)| field(statistic.name(), "", text))
                .into(),
        ),
        waiting,
        found,
    ]
    .into_any()
}

fn by_name(editor: Editor) -> AnyView {
    let typed = RwSignal::new(String::new());
    let matching = move || {
        let words = typed.get().to_lowercase();
        let has_words = |of: &Arc<Entry>| {
            let text = format!("{} {}", of.name, of.bot.about).to_lowercase();
            words.split_whitespace().all(|word| text.contains(word))
        };
        Vec::from_iter(
            editor
                .shelf
                .entries()
                .into_iter()
                .filter(has_words)
                .take(MOST_LISTED + 1),
        )
    };
    let found = keyed(matching, move |entries| {
        let more = (entries.len() > MOST_LISTED)
            .then(|| note("hint", "There are more. Type some words to find them."));
        (
            list(
                "bot-cards",
                entries
                    .into_iter()
                    .take(MOST_LISTED)
                    .map(|entry| card(editor, entry)),
            ),
            more,
        )
            .into_any()
    });
    vec![field("Only with", "jump", typed), found].into_any()
}
