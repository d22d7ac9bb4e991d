//! Running a libretro core in a process of its own, which may crash, hang or print without harm.

use std::{
    env,
    fs::{self, File},
    io::{self, PipeReader, Seek, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use anyhow::{Context as _, Result, anyhow};
use moments_console::{Inputs, Rom, Setup};
use moments_trace::{Header, Reader, Record, TraceError};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

/// A core that takes longer than this over one frame has hung.
const PATIENCE: Duration = Duration::from_secs(30);
/// How many frames the core may run ahead.
const BACKLOG: usize = 64;

/// What `moments core-host` is to do.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub core: PathBuf,
    pub rom: Vec<u8>,
    /// That of the setup, or nothing.
    pub firmware: Vec<u8>,
    pub setup: Setup,
    pub inputs: Inputs,
    pub task: Task,
    /// Where it says why it failed. A core's own output would drown that.
    pub complaint: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Writes a trace, and the last picture to this file.
    Trace(Option<PathBuf>),
    /// Writes the CPU seconds that the inputs take, with one picture in so many frames.
    Time { draws_every: u32, sound: bool },
}

/// The process, which ends when this is dropped.
pub struct CoreProcess {
    child: Child,
    folder: TempDir,
}

impl CoreProcess {
    /// Gives the pipe that it answers on. That is its standard input, as cores print to the others.
    pub fn start(
        core: &Path,
        rom: &Rom,
        setup: &Setup,
        inputs: &Inputs,
        task: Task,
    ) -> Result<(Self, PipeReader)> {
        let folder = TempDir::new()?;
        let job = Job {
            core: core.into(),
            rom: rom.file().into(),
            firmware: setup.config(rom)?.firmware,
            setup: setup.clone(),
            inputs: inputs.clone(),
            task,
            complaint: folder.path().join("complaint"),
        };
        let path = folder.path().join("job");
        fs::write(&path, postcard::to_stdvec(&job)?)?;
        let (answers, pipe) = io::pipe()?;
        let child = (Command::new(env::current_exe()?).arg("core-host").arg(path))
            // Whatever a killed core leaves behind goes with the folder.
            .envs(["TMPDIR", "TMP"].map(|name| (name, folder.path())))
            .stdin(pipe)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok((Self { child, folder }, answers))
    }

    /// Why it has closed its pipe early.
    pub fn cause_of_end(&mut self) -> String {
        let status = self
            .child
            .wait()
            .map_or_else(|error| error.to_string(), |status| status.to_string());
        let complaint = fs::read_to_string(self.folder.path().join("complaint"));
        complaint.unwrap_or_else(|_| format!("the core crashed ({status})"))
    }
}

impl Drop for CoreProcess {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// A trace of as many frames as a core managed.
pub struct Traced {
    /// Gzipped, and ready to be read.
    pub file: File,
    pub emulator: String,
    pub frames: u32,
    /// Why it ends before the movie does.
    pub fault: Option<String>,
}

/// Has a core play some inputs. `goes_on` is told how many frames are done.
pub fn trace(
    core: &Path,
    rom: &Rom,
    setup: &Setup,
    inputs: &Inputs,
    picture: Option<PathBuf>,
    goes_on: &mut dyn FnMut(u32) -> bool,
) -> Result<Traced> {
    let (mut process, pipe) = CoreProcess::start(core, rom, setup, inputs, Task::Trace(picture))?;
    let (header, records) = read_in_background(pipe);
    let mut stopped = |error| match error {
        RecvTimeoutError::Timeout => format!("the core hung for {} s", PATIENCE.as_secs()),
        RecvTimeoutError::Disconnected => process.cause_of_end(),
    };
    let header = header
        .recv_timeout(PATIENCE)
        .map_err(|error| anyhow!(stopped(error)))?;
    let gzip = flate2::write::GzEncoder::new(tempfile::tempfile()?, flate2::Compression::fast());
    let mut writer = moments_trace::Writer::new(io::BufWriter::new(gzip), &header)?;
    let (mut ram, mut count) = (vec![0; header.ram_bytes], 0u32);
    let fault = loop {
        match records.recv_timeout(PATIENCE) {
            Ok(Some(mut record)) => record.swap(&mut ram),
            Ok(None) => break None,
            Err(error) => break Some(stopped(error)),
        }
        writer
            .push(&ram)
            .context("the temporary trace cannot be written")?;
        anyhow::ensure!(goes_on(count), "interrupted");
        count += 1;
    };
    if let (0..2, Some(fault)) = (count, &fault) {
        return Err(anyhow!("{fault}"));
    }
    let mut file = writer
        .finish()?
        .into_inner()
        .map_err(|error| error.into_error())?
        .finish()?;
    file.flush()?;
    file.rewind()?;
    Ok(Traced {
        file,
        emulator: header.emulator,
        frames: count.saturating_sub(1),
        fault,
    })
}

/// A pipe cannot be read with a time limit. Both channels close if the trace breaks off.
fn read_in_background(pipe: PipeReader) -> (Receiver<Header>, Receiver<Option<Record>>) {
    let ((tell, header), (send, records)) = (mpsc::channel(), mpsc::sync_channel(BACKLOG));
    thread::spawn(move || -> Result<(), TraceError> {
        let mut reader = Reader::new(pipe)?;
        let _ = tell.send(reader.header().clone());
        loop {
            let record = reader.next_record()?;
            let is_last = record.is_none();
            if send.send(record).is_err() || is_last {
                return Ok(());
            }
        }
    });
    (header, records)
}
