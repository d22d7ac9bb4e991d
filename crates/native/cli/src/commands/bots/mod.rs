//! `moments bots`: the shelf, and finding bots on it.

mod eval;
mod like;
mod shelf;
mod statistics;

use anyhow::Result;

use crate::Context;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the shipped bots and the library's
    List,
    /// Print a bot's file
    Show(shelf::ShowArgs),
    /// Put bots on the library's shelf, which its site carries
    Add(shelf::AddArgs),
    /// Find the bots that are nearest to a sketch
    Like(like::Args),
    /// Let bots play from fixed moments of a game, and keep their statistics
    Measure(statistics::MeasureArgs),
    /// Find the bots whose statistics are nearest to some values
    Find(statistics::FindArgs),
    /// Measure how many editing steps the suggestions save, on simulated editing
    Eval(eval::Args),
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.command {
        Command::List => shelf::list(context),
        Command::Show(args) => shelf::show(&args, context),
        Command::Add(args) => shelf::add(&args, context),
        Command::Like(args) => like::run(&args, context),
        Command::Measure(args) => statistics::measure(&args, context),
        Command::Find(args) => statistics::find(&args, context),
        Command::Eval(args) => eval::run(&args, context),
    }
}
