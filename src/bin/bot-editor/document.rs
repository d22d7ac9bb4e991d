//! The bot that is being edited, with its history.

use leptos::prelude::*;
use moments_app::tool::{Page, Request};
use moments_bot::{Bot, BotFile, Edit, EditError, Machine, Part, Site, positions};

use crate::storage::{OwnBot, Slot};

/// How many steps can be undone.
const MAX_HISTORY: usize = 200;

thread_local! {
    /// It outlasts the tool's mounts, of which there is one for each starting moment.
    pub static DOCUMENT: ArcRwSignal<Document> = ArcRwSignal::default();
    /// Counts the changes to the visitor's stored bots, other than edits of the open one.
    pub static STORED: ArcRwSignal<u32> = ArcRwSignal::default();
}

#[derive(Clone, Default)]
pub struct Document {
    pub slot: Slot,
    pub name: String,
    pub bot: Bot,
    pub is_shelved: bool,
    /// The states that lead into the machine that is shown.
    pub path: Vec<usize>,
    pub selected: Option<Part>,
    past: Vec<Bot>,
    future: Vec<Bot>,
    /// What the last step typed into. Typing on there is part of that step.
    typed: Option<Site>,
}

impl Document {
    pub fn new(slot: Slot, name: String, bot: Bot, is_shelved: bool) -> Self {
        Self {
            slot,
            name,
            bot,
            is_shelved,
            ..Self::default()
        }
    }

    pub fn title(&self) -> String {
        Some(self.name.trim())
            .filter(|name| !name.is_empty())
            .unwrap_or("my-bot")
            .into()
    }

    pub fn record(&self) -> OwnBot {
        OwnBot {
            file: BotFile {
                name: self.title(),
                text: self.bot.to_string(),
            },
            is_shelved: self.is_shelved,
            saved_at: 0.0,
        }
    }

    pub fn machine(&self) -> &Machine {
        self.bot.root.at(&self.path).unwrap_or(&self.bot.root)
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn show(&mut self, path: Vec<usize>, selected: Option<Part>) {
        (self.path, self.selected, self.typed) = (path, selected, None);
    }

    /// Edits the machine that is shown. Its states first get the places that they have in a diagram
    /// of this width, so that none of them jumps.
    pub fn edit(&mut self, edit: Edit, width: u16) -> Result<(), EditError> {
        let (machine, mut bot) = (self.machine(), self.bot.clone());
        for (state, at) in positions(machine, width).into_iter().enumerate() {
            if machine.states[state].at.is_none() {
                bot = bot.edited(&self.path, Edit::Place(state, at))?;
            }
        }
        let selected = match edit {
            Edit::AddState(_) => Some(Part::State(machine.states.len())),
            Edit::AddEdge(..) => Some(Part::Edge(machine.edges.len())),
            Edit::Prefer(edge) => machine.edge_before(edge).map(Part::Edge),
            Edit::RemoveState(_) | Edit::RemoveEdge(_) | Edit::Nest(..) | Edit::Unnest(_) => None,
            _ => self.selected,
        };
        self.replace(bot.edited(&self.path, edit)?);
        self.selected = selected;
        Ok(())
    }

    /// The same for one keystroke in a field of the selected part.
    pub fn type_in(&mut self, edit: Edit, width: u16) -> Result<(), EditError> {
        let site = self.selected.map(|part| Site {
            path: self.path.clone(),
            part,
        });
        let goes_on = site.is_some() && self.typed == site;
        self.edit(edit, width)?;
        self.past.pop_if(|_| goes_on);
        self.typed = site;
        Ok(())
    }

    /// One step that can be undone.
    pub fn replace(&mut self, bot: Bot) {
        self.past.push(std::mem::replace(&mut self.bot, bot));
        self.past
            .drain(..self.past.len().saturating_sub(MAX_HISTORY));
        self.future.clear();
        self.settle();
    }

    pub fn undo(&mut self) {
        let bot = self.past.pop();
        self.future
            .extend(bot.map(|bot| std::mem::replace(&mut self.bot, bot)));
        self.settle();
    }

    pub fn redo(&mut self) {
        let bot = self.future.pop();
        self.past
            .extend(bot.map(|bot| std::mem::replace(&mut self.bot, bot)));
        self.settle();
    }

    /// Lets go of a machine or a part that the bot no longer has.
    fn settle(&mut self) {
        while self.bot.root.at(&self.path).is_none() {
            self.path.pop();
        }
        let (states, edges) = (self.machine().states.len(), self.machine().edges.len());
        self.selected.take_if(|part| {
            matches!(*part, Part::State(at) if at >= states)
                || matches!(*part, Part::Edge(at) if at >= edges)
        });
        self.typed = None;
    }
}

/// Stores the open bot.
pub fn save(page: &Page) {
    let (slot, record) = DOCUMENT.with(|of| of.with_untracked(|of| (of.slot.clone(), of.record())));
    let (saving, told) = (slot.save(record), page.clone());
    page.attempt(async move {
        let key = slot.key().await;
        if saving
            .await
            .map_err(|failure| failure.about("The bot is not saved, so download it"))?
        {
            told.send(&Request::Tell(
                "Another tab has changed this bot, so both versions are kept.".into(),
            ));
        }
        if slot.key().await != key {
            note_stored(&told);
        }
        Ok(())
    });
}

pub fn note_stored(page: &Page) {
    STORED.with(|count| *count.write() += 1);
    page.send(&Request::StorageChanged);
}
