//! Files made from a console as it stands.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use image::ImageFormat;
use moments_console::Console;

#[derive(clap::Args)]
pub struct CaptureArgs {
    /// Save the picture, at the console's own size
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,

    /// Save work RAM as raw bytes
    #[arg(long, value_name = "FILE")]
    ram: Option<PathBuf>,

    /// Save the cartridge's saved game, as the .srm or .sav of another emulator
    #[arg(long, value_name = "FILE")]
    save_game: Option<PathBuf>,
}

impl CaptureArgs {
    /// Writes the files that were asked for.
    pub fn save(&self, console: &mut dyn Console) -> Result<()> {
        if let Some(path) = &self.png {
            let saved = console.picture().save_with_format(path, ImageFormat::Png);
            saved.with_context(|| path.display().to_string())?;
        }
        if let Some(path) = &self.ram {
            save(path, console.work_ram())?;
        }
        if let Some(path) = &self.save_game {
            let ram = console.cartridge_ram();
            ensure!(
                !ram.is_empty(),
                "--save-game: this cartridge keeps no saved game"
            );
            save(path, &ram)?;
        }
        Ok(())
    }
}

/// Writes in place, as the user may name a pipe or a device.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).with_context(|| path.display().to_string())
}
