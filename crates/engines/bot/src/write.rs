//! Writes a bot's file.

use std::fmt;

use toml_writer::{ToTomlKey, ToTomlValue};

use crate::machine::{Action, Bot, Machine};

/// Its file, which reads back as the same bot.
impl fmt::Display for Bot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.about.is_empty() {
            writeln!(f, "about = {}", self.about.to_toml_value())?;
        }
        // Each machine is named for the state that runs it, and they are written in order of first use.
        let mut machines = vec![(None::<String>, &self.root)];
        let mut next = 0;
        while let Some((name, machine)) = machines.get(next).cloned() {
            let prefix = name.map(|name| format!("machines.{}", name.to_toml_key()));
            if let Some(table) = &prefix {
                writeln!(f, "\n[{table}]")?;
            }
            write_machine(
                f,
                &prefix.map(|table| table + ".").unwrap_or_default(),
                machine,
                &mut machines,
            )?;
            next += 1;
        }
        Ok(())
    }
}

fn write_machine<'a>(
    f: &mut fmt::Formatter<'_>,
    prefix: &str,
    machine: &'a Machine,
    machines: &mut Vec<(Option<String>, &'a Machine)>,
) -> fmt::Result {
    let name_of = |state: usize| machine.states[state].name.to_toml_value();
    if let Some(start) = machine.start {
        writeln!(f, "start = {}", name_of(start))?;
    }
    for state in &machine.states {
        writeln!(f, "\n[{prefix}states.{}]", state.name.to_toml_key())?;
        match &state.action {
            Action::Unset => {}
            Action::Press(text) => writeln!(f, "press = {}", text.to_toml_value())?,
            Action::Sequence(text) => writeln!(f, "sequence = {}", text.to_toml_value())?,
            Action::Machine(inner) => {
                let mut name = state.name.clone();
                while machines
                    .iter()
                    .any(|(taken, _)| taken.as_ref() == Some(&name))
                {
                    name = format!("{name}-{}", machines.len());
                }
                writeln!(f, "machine = {}", name.to_toml_value())?;
                machines.push((Some(name), inner));
            }
        }
        if let Some([x, y]) = state.at {
            writeln!(f, "at = [{x}, {y}]")?;
        }
    }
    for edge in &machine.edges {
        writeln!(
            f,
            "\n[[{prefix}edges]]\nfrom = {}\nto = {}",
            name_of(edge.from),
            name_of(edge.to)
        )?;
        if !edge.when.is_empty() {
            writeln!(f, "when = {}", edge.when.to_toml_value())?;
        }
    }
    Ok(())
}
