use std::path::PathBuf;

use anyhow::{Result, anyhow};
use moments_crawl::{Sweep, SweepRange, SweepReport};
use moments_library::Game;
use moments_tree::{MomentId, Variable};

use crate::{Context, crawling::advise_indexing, numbers};

#[derive(clap::Args)]
pub struct Args {
    /// The moment to start from, as GAME/CORPUS/NUMBER
    id: MomentId,

    /// A variable of the game's profile, or the address of a byte, such as 0x46 or '$7E0046'
    variable: String,

    /// The first value, after scale and offset [default: the least]
    #[arg(long, value_parser = numbers::real, allow_hyphen_values = true)]
    from: Option<f64>,

    /// The last value [default: the greatest]
    #[arg(long, value_parser = numbers::real, allow_hyphen_values = true)]
    to: Option<f64>,

    /// The distance between values [default: the variable's scale]
    #[arg(long, value_parser = numbers::real)]
    step: Option<f64>,

    /// For how many frames each value is forced before its picture is taken
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=600))]
    frames: u32,

    /// The folder for the pictures [default: reports/GAME-CORPUS in the library]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let library = context.lock_library()?;
    let source = library.corpus(&args.id.game, &args.id.corpus)?;
    let variable = chosen_variable(source.game(), &args.variable)?;
    let Args { from, to, step, .. } = args;
    let sweep = Sweep::new(variable, SweepRange { from, to, step }, args.frames)?;
    let bar = context.progress("Sweeping", sweep.count() as u64);
    let report = sweep.run(&library, &source, args.id.number, args.out, || bar.inc(1))?;
    drop(bar);
    advise_indexing();
    context.report(&report, summary(&report))
}

fn chosen_variable(game: &Game, name: &str) -> Result<Variable> {
    let variable = match (game.profile().variable(name), numbers::address(name)) {
        (Ok(variable), _) => variable.clone(),
        (_, Ok(address)) => Variable::new(name, address).located(game.platform()),
        (Err(cause), _) => return Err(anyhow!("{}: {cause}", game.profile_path().display())),
    };
    variable.check(game.platform())?;
    variable.check_within(game.rom()?.work_ram_bytes())?;
    Ok(variable)
}

fn summary(report: &SweepReport) -> String {
    let rows = report
        .values
        .iter()
        .map(|row| format!("{}\t{}\taltered\n", row.value, row.id));
    format!(
        "{}Contact sheet: {}",
        rows.collect::<String>(),
        report.contact_sheet.display()
    )
}
