//! `moments blend`: levels that lie between those of several games.

mod build;
mod corpus;
mod eval;
mod files;
mod generate;
#[cfg(feature = "train")]
mod train;

use anyhow::Result;

use crate::Context;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print new levels, as the model gives them
    Sample(generate::SampleArgs),
    /// Print the levels on the way from one level to another
    Mix(generate::MixArgs),
    /// Make a SNES cartridge that plays a level
    Build(build::Args),
    /// Train a model of levels
    #[cfg(feature = "train")]
    Train(train::Args),
    /// Measure models of levels as the paper does
    Eval(eval::Args),
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    match args.command {
        Command::Sample(args) => generate::sample(&args, context),
        Command::Mix(args) => generate::mix(&args, context),
        Command::Build(args) => build::run(&args, context),
        #[cfg(feature = "train")]
        Command::Train(args) => train::run(&args, context),
        Command::Eval(args) => eval::run(&args, context),
    }
}
