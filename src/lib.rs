//! What do the page and its two workers have in common?
//!
//! The page (`src/bin/page`) draws. The search worker holds the model, and the replay worker holds
//! the emulators and the trees. They exchange [`messages`], and each fetches the site's [`files`]
//! for itself.
//!
//! Only the search worker may name `moments_search` or `moments_vision`: tract registers its
//! operators at link time, so any module that does carries two megabytes of it.

pub mod database;
pub mod failure;
pub mod files;
pub mod messages;
pub mod picture;
pub mod site;
pub mod worker;
