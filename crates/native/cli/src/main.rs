//! The `moments` command: arguments, progress and files. The work is done in the other crates.

// These macros panic when their stream is closed.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod bot_argument;
mod capture;
mod commands;
mod context;
mod core_process;
mod crawling;
mod emulation;
mod episodes;
mod failures;
mod ffmpeg;
mod game_argument;
mod guiding;
mod numbers;
mod readings;
mod screenshots;
mod table;
#[cfg(feature = "train")]
mod training;

use std::{io, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::context::{Context, warn};

/// Crawl videogames, index their moments, and publish a site that finds them from a screenshot
#[derive(Parser)]
#[command(name = "moments", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    context: Context,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Crawl games with good defaults and make their moments searchable
    Add(commands::add::Args),
    /// Embed the moments that are not yet searchable, or switch to another model
    Index(commands::index::Args),
    /// Find the moments that a screenshot, a photograph, a video or some words show
    Search(Box<commands::search::Args>),
    /// List the text that a game shows
    Script(commands::script::Args),
    /// Fine-tune the model on your games, or train a new one
    #[cfg(feature = "train")]
    Train(commands::train::Args),
    /// Measure how well search works on a library
    Eval(commands::eval::Args),
    /// Crawl one game with one strategy
    Crawl(Box<commands::crawl::Args>),
    /// Compare how much of their games corpora cover
    Coverage(commands::coverage::Args),
    /// List, find and measure bots
    Bots(commands::bots::Args),
    /// Blend platformers' levels, and make cartridges of them
    Blend(commands::blend::Args),
    /// Describe an input movie
    Movie(commands::movie::Args),
    /// Record what a libretro core makes of a movie, as a guide for `add` and `crawl`
    Trace(commands::trace::Args),
    /// Run a libretro core for another command
    #[command(hide = true)]
    CoreHost(commands::core_host::Args),
    /// List moments with their variables
    List(commands::list::Args),
    /// Find the addresses of RAM that fit facts about moments
    RamSearch(commands::ram_search::Args),
    /// Name an address of RAM in a game's profile, or import other tools' names
    Variable(commands::variable::Args),
    /// Force a variable through a range, and save a picture of each value
    Sweep(commands::sweep::Args),
    /// Find what moves at a moment, or in a folder of frames
    Objects(commands::objects::Args),
    /// Run a game for the Python package, over standard input and output
    #[command(hide = true)]
    AgentHost(commands::agent_host::Args),
    /// Rebuild a moment exactly, and save its picture, RAM or movie
    Replay(commands::replay::Args),
    /// Quote a moment as text, BibTeX or CSL-JSON
    Cite(commands::cite::Args),
    /// Save the seconds around a moment as a GIF, or as a video with sound
    Clip(commands::clip::Args),
    /// Write moments as a table, with their vectors and map positions
    Export(commands::export::Args),
    /// Emulate a game from power-on, with no library
    Run(commands::run::Args),
    /// Measure how fast games are emulated
    Bench(commands::bench::Args),
    /// Copy the games of other libraries into this one
    Merge(commands::merge::Args),
    /// Give a game another name; its old ids keep working
    Rename(commands::rename::Args),
    /// Delete games or corpora
    Remove(commands::remove::Args),
    /// Check every file, replay every moment, and rebuild what is derivable
    Verify(commands::verify::Args),
    /// Write the library as a static site
    Publish(commands::publish::Args),
    /// Preview a published site
    Serve(commands::serve::Args),
    /// Print a shell's completion script
    Completions(commands::completions::Args),
    /// Write the man pages
    Man(commands::completions::ManArgs),
}

fn run(Cli { command, context }: Cli) -> Result<()> {
    if let Some(threads) = context.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()?;
    }
    match command {
        Command::Add(args) => commands::add::run(args, &context),
        Command::Index(args) => commands::index::run(args, &context),
        Command::Search(args) => commands::search::run(&args, &context),
        Command::Script(args) => commands::script::run(args, &context),
        #[cfg(feature = "train")]
        Command::Train(args) => commands::train::run(args, &context),
        Command::Eval(args) => commands::eval::run(args, &context),
        Command::Crawl(args) => commands::crawl::run(*args, &context),
        Command::Coverage(args) => commands::coverage::run(args, &context),
        Command::Bots(args) => commands::bots::run(args, &context),
        Command::Blend(args) => commands::blend::run(args, &context),
        Command::Movie(args) => commands::movie::run(args, &context),
        Command::Trace(args) => commands::trace::run(args, &context),
        Command::CoreHost(args) => commands::core_host::run(args),
        Command::List(args) => commands::list::run(args, &context),
        Command::RamSearch(args) => commands::ram_search::run(args, &context),
        Command::Variable(args) => commands::variable::run(args, &context),
        Command::Sweep(args) => commands::sweep::run(args, &context),
        Command::Objects(args) => commands::objects::run(args, &context),
        Command::AgentHost(args) => commands::agent_host::run(args, &context),
        Command::Replay(args) => commands::replay::run(args, &context),
        Command::Cite(args) => commands::cite::run(args, &context),
        Command::Clip(args) => commands::clip::run(args, &context),
        Command::Export(args) => commands::export::run(args, &context),
        Command::Run(args) => commands::run::run(args, &context),
        Command::Bench(args) => commands::bench::run(args, &context),
        Command::Merge(args) => commands::merge::run(args, &context),
        Command::Rename(args) => commands::rename::run(args, &context),
        Command::Remove(args) => commands::remove::run(args, &context),
        Command::Verify(args) => commands::verify::run(args, &context),
        Command::Publish(args) => commands::publish::run(args, &context),
        Command::Serve(args) => commands::serve::run(args, &context),
        Command::Completions(args) => commands::completions::run(args, Cli::command(), &context),
        Command::Man(args) => {
            commands::completions::write_man_pages(args, Cli::command(), &context)
        }
    }
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            warn(format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// The reader has all that it wants, as in `moments list | head`.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
