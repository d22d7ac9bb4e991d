//! What do the page and its two workers have in common?
//!
//! The page (`src/bin/page`) draws. The search worker holds the model, and the replay worker holds
//! the emulators and the trees. They exchange [`messages`], and each fetches the site's [`files`]
//! for itself. What not every visitor needs, such as a console's core, is a [`module`].
//!
//! Only the search worker may name `moments_search`, `moments_vision` or `moments_blend`: tract
//! registers its operators at link time, so any module that does carries two megabytes of it.

pub mod collection;
pub mod database;
pub mod failure;
pub mod files;
pub mod messages;
pub mod module;
pub mod notation;
pub mod picture;
pub mod site;
pub mod tool;
pub mod ui;
pub mod worker;
