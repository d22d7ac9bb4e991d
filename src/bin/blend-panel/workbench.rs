//! The recipe that is being worked on. It is kept in the page's address, so reloading loses nothing.

use std::cell::RefCell;

use leptos::prelude::*;
use moments_app::{
    failure::{Failure, Result},
    files,
    messages::GivenFile,
    tool::{Page, Request, Subject},
};
use moments_level::{
    Area, End, Level, LevelError, MAX_FILE_BYTES, Recipe, SEGMENT_COLUMNS, from_link, to_link,
};
use moments_site::route::Route;
use web_sys::File;

const MOST_UNDONE: usize = 200;

thread_local! {
    /// The settled recipes, oldest first. They outlast a visit to another page.
    static HISTORY: RefCell<Vec<Recipe>> = RefCell::default();
}

#[derive(Clone, Copy)]
pub struct Workbench {
    pub recipe: RwSignal<Recipe>,
    pub can_undo: RwSignal<bool>,
    /// The titles of the model's games.
    pub styles: StoredValue<Vec<String>>,
    /// The end that a dropped file becomes.
    pub drop_side: StoredValue<usize>,
    page: StoredValue<Page>,
}

impl Workbench {
    pub fn new(page: Page, styles: Vec<String>) -> Self {
        let end = |title: Option<&String>| {
            End::Styles(Vec::from_iter(title.map(|title| (title.clone(), 100))))
        };
        let usual = Recipe {
            ends: [end(styles.first()), end(styles.last())],
            position: 50,
            sample: 0,
            segments: 1,
            area: Area::Woods,
        };
        let last = HISTORY.with_borrow_mut(|history| {
            history.extend(history.is_empty().then_some(usual));
            history[history.len() - 1].clone()
        });
        let bench = Self {
            recipe: RwSignal::new(last),
            can_undo: RwSignal::new(HISTORY.with_borrow(|history| history.len() > 1)),
            styles: StoredValue::new(styles),
            drop_side: StoredValue::new(1),
            page: StoredValue::new(page),
        };
        Effect::new(move || {
            if let Some(Subject::Blend { recipe, dropped }) = bench.page().subject.get() {
                untrack(|| bench.follow(&recipe, dropped));
            }
        });
        bench
    }

    pub fn page(self) -> Page {
        self.page.get_value()
    }

    fn follow(self, link: &str, dropped: Option<GivenFile>) {
        let is_own =
            HISTORY.with_borrow(|history| history.last().is_some_and(|last| to_link(last) == link));
        match (dropped, from_link::<Recipe>(link)) {
            (Some(GivenFile(file)), _) => self.open(self.drop_side.get_value(), file),
            _ if is_own => {}
            (_, Ok(linked)) => self.change(|recipe| *recipe = linked),
            (_, Err(_)) if link.is_empty() => self.settle(),
            (_, Err(error)) => self.page().send(&Request::Warn(format!(
                "This link cannot be followed: {error}."
            ))),
        }
    }

    /// Changes the recipe, in a step that can be undone.
    pub fn change(self, change: impl FnOnce(&mut Recipe)) {
        self.recipe.update(change);
        self.settle();
    }

    /// Ends a step, such as a drag, in which the recipe has been changed directly.
    pub fn settle(self) {
        let Some(recipe) = self.recipe.try_get_untracked() else {
            return;
        };
        let address = Route::Blend(to_link(&recipe)).to_string();
        self.can_undo.set(HISTORY.with_borrow_mut(|history| {
            history.push(recipe);
            history.dedup();
            history.drain(..history.len().saturating_sub(MOST_UNDONE));
            history.len() > 1
        }));
        self.page().send(&Request::Amend(address));
    }

    pub fn undo(self) {
        let earlier = HISTORY.with_borrow_mut(|history| {
            history.truncate((history.len() - 1).max(1));
            history[history.len() - 1].clone()
        });
        self.change(|recipe| *recipe = earlier);
    }

    /// Makes a level an end, and the blend at least as long.
    pub fn choose_level(self, side: usize, level: Level) {
        self.change(|recipe| {
            recipe.segments = recipe
                .segments
                .max(level.width().div_ceil(SEGMENT_COLUMNS) as u8);
            recipe.ends[side] = End::Level(level.part(0, level.width().max(SEGMENT_COLUMNS)));
        });
    }

    pub fn open(self, side: usize, file: File) {
        self.page().attempt(async move {
            let level = read(&file)
                .await
                .map_err(|failure| failure.about(&file.name()))?;
            if !self.recipe.is_disposed() {
                self.choose_level(side, level);
            }
            Ok(())
        });
    }
}

async fn read(file: &File) -> Result<Level> {
    let level = match file.size() > MAX_FILE_BYTES as f64 {
        true => Err(LevelError::TooLarge),
        false => Level::read(&files::read(file).await?),
    };
    level.map_err(|error| Failure::new(format!("{error}.")))
}
