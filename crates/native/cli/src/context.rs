//! What every command is told, and how it answers.

use std::{
    fmt::Display,
    io::{self, Write},
    path::PathBuf,
    process,
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use moments_library::{Corpus, Library};
use serde::Serialize;

/// What a shell reports for a command that Ctrl-C ended.
pub const INTERRUPTED_STATUS: u8 = 130;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The options that all commands share.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Context {
    /// The library's folder
    #[arg(long, global = true, value_name = "DIR", default_value = "library")]
    pub library: PathBuf,

    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    pub json: bool,

    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

impl Context {
    /// Prints a command's one result: `value` with `--json`, otherwise `text`.
    pub fn report(&self, value: &impl Serialize, text: impl Display) -> Result<()> {
        let text = if self.json {
            serde_json::to_string(value)?
        } else {
            text.to_string()
        };
        if !text.is_empty() {
            writeln!(io::stdout(), "{}", printable(text.trim_end()))?;
        }
        Ok(())
    }

    /// A bar on standard error, drawn only on a terminal and cleared when dropped.
    pub fn progress(&self, label: impl Into<String>, total: u64) -> ProgressBar {
        let style = ProgressStyle::with_template(
            "{prefix} {wide_bar} {human_pos}/{human_len} {msg} ({eta} left)",
        );
        ProgressBar::new(total)
            .with_style(style.expect("the template is valid"))
            .with_prefix(printable(&label.into()))
            .with_finish(ProgressFinish::AndClear)
    }

    /// The same for work whose length is not known.
    pub fn counter(&self, label: &str, unit: &'static str) -> ProgressBar {
        let style = ProgressStyle::with_template("{prefix} {human_pos} {msg}");
        (self
            .progress(label, 0)
            .with_style(style.expect("the template is valid")))
        .with_message(unit)
    }

    /// Whether Ctrl-C was pressed. Once a command has asked, the first Ctrl-C is left to it to
    /// act on, and only a second one ends it.
    pub fn interrupted(&self) -> bool {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| {
            // Without the handler Ctrl-C kills the command, which a library survives.
            let _ = ctrlc::set_handler(|| {
                if INTERRUPTED.swap(true, Ordering::Relaxed) {
                    process::exit(INTERRUPTED_STATUS.into());
                }
            });
        });
        INTERRUPTED.load(Ordering::Relaxed)
    }

    /// Opens the library to read.
    pub fn open_library(&self) -> Result<Library> {
        Ok(Library::open(&self.library)?)
    }

    /// Opens a library that exists already, to write.
    pub fn lock_library(&self) -> Result<Library> {
        self.open_library()?;
        Ok(Library::lock(&self.library)?)
    }

    /// Keeps writers out of a library that exists already, and may be read-only.
    pub fn hold_library(&self) -> Result<Library> {
        Ok(Library::lock_even_read_only(&self.library)?)
    }

    /// The corpora of one game, or of all. Those that do not open are named and left out.
    pub fn corpora(&self, game: Option<&str>) -> Result<Vec<Corpus>> {
        let library = self.open_library()?;
        let (corpora, faults) = match game {
            Some(name) => library.game(name)?.sound_corpora()?,
            None => library.sound_corpora()?,
        };
        for fault in faults {
            warn(format_args!("left out: {fault}"));
        }
        Ok(corpora)
    }
}

/// Prints a line on standard error. If that is closed, nobody is left to tell.
pub fn warn(message: impl Display) {
    let message = printable(message.to_string().trim_end());
    let _ = writeln!(io::stderr(), "moments: {message}");
}

/// A name or a label for one field of a line: tabs and all kinds of line break become spaces.
pub fn on_one_line(text: &str) -> String {
    let ends_field = |c| matches!(c, '\t'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    text.replace(ends_field, " ")
}

/// Names and titles come from files, and must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && !matches!(c, '\n' | '\t'),
        "\u{FFFD}",
    )
}
