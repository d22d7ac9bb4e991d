//! `variable --import`: other tools' names, added to a profile. Those that it has stay as they are.

use std::path::Path;

use anyhow::{Result, ensure};
use moments_library::{Game, LeftOut, Symbols};
use moments_tree::Variable;
use serde_json::json;

use crate::{
    Context,
    context::{on_one_line, warn},
};

/// A site carries every variable's value at every moment.
const MAX_VARIABLES: usize = 500;

pub fn run(file: &Path, only: &[String], game: &Game, context: &Context) -> Result<()> {
    let Symbols {
        mut variables,
        elsewhere,
        mut left_out,
    } = Symbols::read(file, game.platform())?;
    variables.retain(|of| only.is_empty() || only.iter().any(|start| of.name.starts_with(start)));
    let (count, ram_bytes) = (variables.len(), game.rom()?.work_ram_bytes());
    variables.retain(|of| of.check_within(ram_bytes).is_ok());
    let elsewhere = elsewhere + count - variables.len();
    ensure!(
        variables.len() <= MAX_VARIABLES,
        "{}: it names {} places in work RAM, past the limit of {MAX_VARIABLES}; choose some with --only",
        file.display(),
        variables.len()
    );
    let mut new: Vec<Variable> = Vec::new();
    for variable in variables {
        let mut known = game.profile().variables.iter().chain(&new);
        match known.find(|known| known.name == variable.name) {
            None => new.push(variable),
            Some(known) if known.address == variable.address => {}
            Some(known) => left_out.push(LeftOut {
                reason: format!("that name is taken by {:#06X}", known.address),
                name: variable.name,
            }),
        }
    }
    game.save_variables(new.iter().map(|of| (&*of.name, Some(of))))?;
    for LeftOut { name, reason } in &left_out {
        warn(on_one_line(&format!("left out {name}: {reason}")));
    }
    let path = game.profile_path();
    context.report(
        &json!({
            "game": game.name(),
            "profile": path.to_string_lossy(),
            "variables": new,
            "outside_ram": elsewhere,
            "left_out": left_out,
        }),
        format!(
            "Saved in {}. New variables: {}; symbols outside work RAM: {elsewhere}",
            path.display(),
            new.len()
        ),
    )
}
