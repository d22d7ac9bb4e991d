use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use cpu_time::ThreadTime;
use moments_console::{Dump, Firmware, Output};
use moments_crawl::write_png;
use moments_libretro::Core;
use moments_trace::{Header, Writer};

use crate::core_process::{Job, Task};

/// A trace has room for no longer a name.
const MAX_NAME_LETTERS: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    job: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let job: Job = postcard::from_bytes(&fs::read(args.job)?)?;
    work(&job).or_else(|error| Ok(fs::write(&job.complaint, error.to_string())?))
}

fn work(job: &Job) -> Result<()> {
    let mut dump = Dump::load_as_it_lies(&job.rom)?;
    dump.add_firmware(Firmware::new(&job.firmware));
    let mut core = Core::load(&job.core, &dump, &job.setup)?;
    match job.task {
        Task::Trace(ref picture) => trace(&mut core, job, picture.as_ref()),
        Task::Time { draws_every, sound } => {
            let started = ThreadTime::now();
            for (frame, input) in (1..).zip(job.inputs.iter()) {
                let picture = frame % draws_every == 0;
                core.step(&input, Output { picture, sound })?;
            }
            Ok(write!(pipe()?, "{}", started.elapsed().as_secs_f64())?)
        }
    }
}

fn trace(core: &mut Core, job: &Job, picture: Option<&PathBuf>) -> Result<()> {
    let header = Header {
        platform: job.setup.platform.id.into(),
        emulator: core.name().chars().take(MAX_NAME_LETTERS).collect(),
        ram_bytes: core.work_ram()?.len(),
    };
    ensure!(header.ram_bytes > 0, "the core does not show its work RAM");
    let mut writer = Writer::new(pipe()?, &header)?;
    writer.push(core.work_ram()?)?;
    for input in job.inputs.iter() {
        // Some cores emulate differently when they are told to leave something out.
        core.step(&input, Output::ALL)?;
        let ram = core.work_ram()?;
        ensure!(
            ram.len() == header.ram_bytes,
            "the core changed the size of its work RAM"
        );
        writer.push(ram)?;
    }
    if let Some(path) = picture {
        write_png(path, &core.picture())?;
    }
    Ok(writer.finish().map(drop)?)
}

/// Standard input, which `CoreProcess` has made the writing end of a pipe.
fn pipe() -> io::Result<File> {
    #[cfg(unix)]
    let pipe = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let pipe = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    pipe.map(File::from)
}
