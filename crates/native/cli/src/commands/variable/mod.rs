mod import;

use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow, bail};
use moments_library::{Game, Library};
use moments_tree::Variable;
use serde_json::json;

use crate::{Context, context::on_one_line, numbers};

#[derive(clap::Args)]
pub struct Args {
    /// The variable's name. If it exists, what is not given stays as it is
    #[arg(required_unless_present = "import")]
    name: Option<String>,

    /// The game, unless the library has only one
    #[arg(long, value_name = "GAME")]
    game: Option<String>,

    #[command(flatten)]
    fields: Fields,

    /// Take the variable out of the profile
    #[arg(long, conflicts_with = "Fields")]
    remove: bool,

    /// Instead, take the variables of a BizHawk .wch file or of an assembler's symbol file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["name", "Fields", "remove"])]
    import: Option<PathBuf>,

    /// Import only the names that begin with one of these
    #[arg(
        long,
        value_name = "START",
        value_delimiter = ',',
        requires = "import",
        conflicts_with = "name"
    )]
    only: Vec<String>,
}

#[derive(clap::Args)]
struct Fields {
    /// An offset into work RAM or an address on the console's bus, such as 0x46 or '$7E0046'
    #[arg(long, value_parser = numbers::address)]
    address: Option<u32>,

    /// Its size in bits: 8, 16 or 32 [default: 8]
    #[arg(long, value_name = "BITS", value_parser = numbers::width)]
    width: Option<u8>,

    /// It is in two's complement
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    signed: Option<bool>,

    /// Multiply what RAM holds by this, such as 10 or 1/256
    #[arg(long, value_parser = numbers::real, allow_hyphen_values = true)]
    scale: Option<f64>,

    /// Then add this
    #[arg(long, value_parser = numbers::real, allow_hyphen_values = true)]
    offset: Option<f64>,

    /// What a value means; an empty text takes the label away
    #[arg(long, value_name = "VALUE=TEXT", value_parser = label, allow_hyphen_values = true)]
    label: Vec<(i64, String)>,
}

fn label(text: &str) -> Result<(i64, String), String> {
    let (value, label) = text.split_once('=').ok_or("expected VALUE=TEXT")?;
    Ok((numbers::whole(value)?, label.trim().into()))
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let library = context.lock_library()?;
    let game = chosen_game(&library, args.game.as_deref())?;
    if let Some(file) = &args.import {
        return import::run(file, &args.only, &game, context);
    }
    let (name, path) = (&args.name.unwrap_or_default(), game.profile_path());
    let known = game.profile().variable(name);
    let variable = if args.remove {
        known.map_err(|cause| anyhow!("{}: {cause}", path.display()))?;
        None
    } else {
        let new = args
            .fields
            .address
            .map(|address| Variable::new(name, address));
        let variable = known.ok().cloned().or(new);
        let variable =
            variable.with_context(|| format!("{name:?} is new, so it needs --address"))?;
        let variable = args.fields.applied_to(variable).located(game.platform());
        variable.check(game.platform())?;
        variable.check_within(game.rom()?.work_ram_bytes())?;
        Some(variable)
    };
    game.save_variables([(&**name, variable.as_ref())])?;
    let verb = if args.remove {
        "Removed from"
    } else {
        "Saved in"
    };
    context.report(
        &json!({ "game": game.name(), "profile": path.to_string_lossy(), "variable": variable }),
        on_one_line(&format!("{verb} {}: {name}", path.display())),
    )
}

fn chosen_game(library: &Library, name: Option<&str>) -> Result<Game> {
    match (name, &library.game_names()?[..]) {
        (Some(name), _) => Ok(library.game(name)?),
        (None, [only]) => Ok(library.game(only)?),
        (None, names) => bail!(
            "the library has {} games; name one with --game",
            names.len()
        ),
    }
}

impl Fields {
    fn applied_to(self, mut variable: Variable) -> Variable {
        for (value, label) in self.label {
            if label.is_empty() {
                variable.labels.remove(&value);
            } else {
                variable.labels.insert(value, label);
            }
        }
        Variable {
            address: self.address.unwrap_or(variable.address),
            width: self.width.unwrap_or(variable.width),
            signed: self.signed.unwrap_or(variable.signed),
            scale: self.scale.unwrap_or(variable.scale),
            offset: self.offset.unwrap_or(variable.offset),
            ..variable
        }
    }
}
