//! What all parts of the editor share.

use leptos::prelude::*;
use moments_app::{
    messages::replay::{Describe, Game},
    tool::{Page, Request, Subject},
    ui::latest::Latest,
};
use moments_bot::{Bot, Edit, EditError, Fault, Machine, Part, Program};
use moments_site::route::BotsLink;

use crate::{
    document::{DOCUMENT, Document, save},
    shelf::Shelf,
};

/// The diagram's width until it has been laid out.
const USUAL_WIDTH: u16 = 700;

#[derive(Clone, Copy)]
pub struct Editor {
    page: StoredValue<Page>,
    pub document: RwSignal<Document>,
    pub bot: Memo<Bot>,
    /// The machine that is shown, and the way to it.
    pub machine: Memo<Machine>,
    pub path: Memo<Vec<usize>>,
    pub selected: Memo<Option<Part>>,
    pub faults: Memo<Vec<Fault>>,
    /// The state that the next one chosen gets an edge from.
    pub connecting: RwSignal<Option<usize>>,
    /// The diagram's, in pixels.
    pub width: RwSignal<u16>,
    /// That of the console, once it runs.
    pub game: RwSignal<Option<Game>>,
    pub shelf: Shelf,
    /// The console's frame when the bot last changed. What was active then was another bot's.
    pub changed_at: RwSignal<Option<u32>>,
}

impl Editor {
    pub fn new(page: Page) -> Self {
        let (document, game) = (
            RwSignal::from(DOCUMENT.with(Clone::clone)),
            RwSignal::new(None::<Game>),
        );
        let bot = Memo::new(move |_| document.read().bot.clone());
        let faults = Memo::new(move |_| match &*game.read() {
            Some(game) => Program::new(&bot.read(), game.platform, &game.variables)
                .err()
                .unwrap_or_default(),
            None => bot.read().faults(),
        });
        let editor = Self {
            shelf: Shelf::new(&page),
            page: StoredValue::new(page),
            document,
            bot,
            machine: Memo::new(move |_| document.read().machine().clone()),
            path: Memo::new(move |_| document.read().path.clone()),
            selected: Memo::new(move |_| document.read().selected),
            faults,
            connecting: RwSignal::new(None),
            width: RwSignal::new(USUAL_WIDTH),
            game,
            changed_at: RwSignal::new(None),
        };
        let (has_console, asking) = (
            Memo::new(move |_| editor.page().console.read().is_some()),
            Latest::default(),
        );
        Effect::new(move || {
            if has_console.get() {
                asking
                    .run(async move { game.set(editor.page().call(Describe, |_| {}).await.ok()) });
            }
        });
        editor
    }

    pub fn page(self) -> Page {
        self.page.get_value()
    }

    pub fn link(self) -> BotsLink {
        match self.page().subject.get() {
            Some(Subject::Bots { link, .. }) => link,
            _ => BotsLink::default(),
        }
    }

    /// The states that the bot is playing in, outermost first, if there is a console.
    pub fn active(self) -> Option<Vec<usize>> {
        let console = self.page().console.get()?;
        Some(if self.changed_at.get() == Some(console.frame) {
            Vec::new()
        } else {
            console.active
        })
    }

    pub fn select(self, part: Option<Part>) {
        self.show(self.path.get_untracked(), part);
    }

    pub fn show(self, path: Vec<usize>, selected: Option<Part>) {
        self.connecting.set(None);
        self.document.write().show(path, selected);
    }

    pub fn edit(self, edit: Edit) {
        self.try_change(|document| document.edit(edit, self.width.get_untracked()));
    }

    pub fn type_in(self, edit: Edit) {
        self.try_change(|document| document.type_in(edit, self.width.get_untracked()));
    }

    pub fn change(self, change: impl FnOnce(&mut Document)) {
        self.try_change(|document| {
            change(document);
            Ok(())
        });
    }

    /// Every change is saved at once.
    pub fn try_change(self, change: impl FnOnce(&mut Document) -> Result<(), EditError>) {
        self.connecting.set(None);
        let changed = change(&mut self.document.write());
        match changed {
            Ok(()) => save(&self.page()),
            Err(error) => self.page().send(&Request::Warn(error.to_string())),
        }
    }

    /// What is wrong with a part of the machine that is shown, or with anything within it.
    pub fn fault_of(self, part: Part) -> Option<String> {
        let path = self.path.read();
        let cause = |Fault { site, cause }: &Fault| match site.path.strip_prefix(&path[..])? {
            [] => (site.part == part).then(|| cause.clone()),
            [state, ..] => (part == Part::State(*state)).then(|| format!("inside it, {cause}")),
        };
        self.faults.read().iter().find_map(cause)
    }
}
