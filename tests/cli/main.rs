//! Scenarios that run the real `moments` binary in a temporary folder.

mod add;
mod addresses;
mod altered;
mod any_frame;
mod archive;
mod bench;
mod blend;
mod bots;
mod cartridges;
mod crawl;
mod data_out;
mod faults;
mod folders;
#[cfg(unix)]
mod gba;
mod guide;
mod hosting;
#[cfg(feature = "train")]
mod interruptions;
mod lab;
mod libraries;
#[cfg(target_os = "linux")]
mod limits;
mod listing;
#[cfg(unix)]
mod manual;
mod movie;
mod movie_roms;
mod ownership;
mod profiles;
mod publish;
mod replay;
mod revision;
mod sandbox;
mod search;
mod sequences;
mod steering;
mod stored;
#[cfg(feature = "train")]
mod train;
mod verify;
mod warp;
