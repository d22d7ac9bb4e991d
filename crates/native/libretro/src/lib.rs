//! What does another emulator, built as a libretro core, make of a game and some inputs?
//!
//! A core is foreign code with global state. It may crash, hang or print, so the command runs each
//! [`Core`] in a process of its own. The numbers and layouts here are those of `libretro.h`.

mod callbacks;

use std::{
    ffi::{CStr, CString, c_char, c_uint, c_void},
    fs, io,
    path::Path,
    ptr, slice,
    sync::atomic::{AtomicBool, Ordering},
};

use image::RgbImage;
use libloading::Library;
use moments_console::{
    Device, Dump, Firmware, Input, Output, RamRegion, Reset, Setup, cx4_data_rom,
};
use tempfile::TempDir;

use crate::callbacks::{DEVICE_MOUSE, DEVICE_MULTITAP, DEVICE_PAD, MemoryDescriptor, frontend};

const API_VERSION: c_uint = 1;
const MEMORY_SAVE_RAM: c_uint = 0;
const MEMORY_SYSTEM_RAM: c_uint = 2;
const MEMORY_VIDEO_RAM: c_uint = 3;

/// Why a core does not run a game.
#[derive(Debug, thiserror::Error)]
pub enum CoreError {
    /// It is no library of this machine, or lacks a function.
    #[error("not a libretro core for this machine: {0}")]
    Library(#[from] libloading::Error),
    /// It has another interface.
    #[error("the core has version {0} of the libretro interface, not {API_VERSION}")]
    Version(c_uint),
    /// It is for another console, or does not know the cartridge.
    #[error("the core refuses this game")]
    Refused,
    /// It does not save or load a state.
    #[error("the core cannot save or load its state")]
    State,
    /// The callbacks of two could not be told apart.
    #[error("a process can load only one core")]
    Second,
    /// The folder that it is given cannot be made.
    #[error("the core's temporary folder cannot be written: {0}")]
    Folder(#[from] io::Error),
}

#[repr(C)]
struct SystemInfo {
    name: *const c_char,
    version: *const c_char,
    extensions: *const c_char,
    needs_path: bool,
    keeps_archives: bool,
}

#[repr(C)]
struct GameInfo {
    path: *const c_char,
    data: *const c_void,
    size: usize,
    meta: *const c_char,
}

/// Calls a function of the core, given with its C signature.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $kind:ty),*) $(-> $result:ty)?) => {{
        let name = stringify!($name).as_bytes();
        // SAFETY: each use gives the signature that libretro.h declares, in the order of calls that
        // it prescribes. What the core then does is the reason for a process of its own.
        unsafe {
            let function = $library.get::<unsafe extern "C" fn($($kind),*) $(-> $result)?>(name);
            function.map(|function| function($($argument),*))
        }
    }};
}

/// A core with a game in it. It stays loaded until the process ends.
pub struct Core {
    library: &'static Library,
    name: String,
    regions: &'static [RamRegion],
    /// Those regions end to end, if there are several.
    ram: Vec<u8>,
    /// The game's file, and what the core takes for its system and save folders.
    _folder: TempDir,
}

impl Core {
    /// Switches on, with the controllers, the region and the cartridge RAM of `setup`.
    pub fn load(path: &Path, dump: &Dump, setup: &Setup) -> Result<Self, CoreError> {
        static IS_LOADED: AtomicBool = AtomicBool::new(false);
        if IS_LOADED.swap(true, Ordering::Relaxed) {
            return Err(CoreError::Second);
        }
        // A bare name would be sought among the system's libraries.
        // SAFETY: the user has named this library in order to run it.
        let library: &Library = Box::leak(Box::new(unsafe {
            Library::new(std::path::absolute(path)?)
        }?));
        match call!(library, retro_api_version() -> c_uint)? {
            API_VERSION => {}
            other => return Err(CoreError::Version(other)),
        }
        let folder = TempDir::new()?;
        let game = (folder.path().join("game")).with_extension(setup.platform.extensions[0]);
        fs::write(&game, dump.file())?;
        write_firmware(folder.path(), setup.firmware_of(dump))?;
        frontend().prepare(lasting_text(folder.path())?, setup);

        let pointer = |function: *const ()| function.cast::<c_void>();
        let [environment, video, sample, samples, poll, input] = callbacks::all().map(pointer);
        call!(library, retro_set_environment(environment => *const c_void))?;
        call!(library, retro_set_video_refresh(video => *const c_void))?;
        call!(library, retro_set_audio_sample(sample => *const c_void))?;
        call!(library, retro_set_audio_sample_batch(samples => *const c_void))?;
        call!(library, retro_set_input_poll(poll => *const c_void))?;
        call!(library, retro_set_input_state(input => *const c_void))?;
        call!(library, retro_init())?;

        let data = dump.file().to_vec().leak();
        let game = GameInfo {
            path: lasting_text(&game)?.as_ptr(),
            data: data.as_ptr().cast(),
            size: data.len(),
            meta: ptr::null(),
        };
        if !call!(library, retro_load_game(&game => *const GameInfo) -> bool)? {
            return Err(CoreError::Refused);
        }
        // Some cores choose their pixel format only here. The answer is 40 bytes.
        let mut timing = [0f64; 8];
        call!(library, retro_get_system_av_info(timing.as_mut_ptr() => *mut f64))?;
        for (port, device) in (0..).zip(setup.ports) {
            let device = match device {
                Device::None => 0,
                Device::Pad => DEVICE_PAD,
                Device::Mouse => DEVICE_MOUSE,
                Device::Multitap => DEVICE_MULTITAP,
            };
            call!(library, retro_set_controller_port_device(port => c_uint, device => c_uint))?;
        }
        let mut core = Self {
            library,
            name: name_of(library)?,
            regions: setup.platform.description().ram,
            ram: Vec::new(),
            _folder: folder,
        };
        setup.cartridge_ram.apply(core.memory(MEMORY_SAVE_RAM)?);
        // This one starts with other RAM each time, so its course could not be repeated.
        if core.name.starts_with("bsnes") {
            setup.ram_fill.apply(core.memory(MEMORY_SYSTEM_RAM)?);
            core.memory(MEMORY_VIDEO_RAM)?.fill(0);
        }
        Ok(core)
    }

    /// Its name and version.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Runs one frame. The interface has one kind of reset, which stands for both.
    pub fn step(&mut self, input: &Input, output: Output) -> Result<(), CoreError> {
        frontend().begin_frame(*input, output);
        if input.reset != Reset::None {
            call!(self.library, retro_reset())?;
        }
        Ok(call!(self.library, retro_run())?)
    }

    /// Its work RAM, which is empty if the core does not show it.
    pub fn work_ram(&mut self) -> Result<&[u8], CoreError> {
        if self.regions.len() == 1 {
            return Ok(self.memory(MEMORY_SYSTEM_RAM)?);
        }
        self.ram.clear();
        for region in self.regions {
            let wanted = (region.bus_address as usize, region.bytes as usize);
            let is_it = |of: &&MemoryDescriptor| (of.bus_address, of.bytes) == wanted;
            if let Some(memory) = frontend()
                .memories
                .iter()
                .find(is_it)
                .filter(|of| of.data != 0)
            {
                let data = ptr::with_exposed_provenance(memory.data + memory.offset);
                // SAFETY: the core has said that it keeps that many bytes there.
                self.ram
                    .extend_from_slice(unsafe { slice::from_raw_parts(data, memory.bytes) });
            }
        }
        Ok(&self.ram)
    }

    fn memory(&mut self, kind: c_uint) -> Result<&mut [u8], CoreError> {
        let data = call!(self.library, retro_get_memory_data(kind => c_uint) -> *mut u8)?;
        let size = call!(self.library, retro_get_memory_size(kind => c_uint) -> usize)?;
        if data.is_null() {
            return Ok(&mut []);
        }
        // SAFETY: the core owns that many bytes, and changes them only within our calls.
        Ok(unsafe { slice::from_raw_parts_mut(data, size) })
    }

    /// Its whole state, in its own encoding.
    pub fn save_state(&mut self) -> Result<Vec<u8>, CoreError> {
        let size = call!(self.library, retro_serialize_size() -> usize)?;
        let mut state = vec![0; size];
        let data = state.as_mut_ptr();
        let is_saved =
            call!(self.library, retro_serialize(data => *mut u8, size => usize) -> bool)?;
        is_saved.then_some(state).ok_or(CoreError::State)
    }

    /// Returns to a state that it saved.
    pub fn load_state(&mut self, state: &[u8]) -> Result<(), CoreError> {
        let (data, size) = (state.as_ptr(), state.len());
        let is_loaded =
            call!(self.library, retro_unserialize(data => *const u8, size => usize) -> bool)?;
        is_loaded.then_some(()).ok_or(CoreError::State)
    }

    /// The last picture that was asked for.
    pub fn picture(&self) -> RgbImage {
        frontend().picture()
    }
}

/// That of the SNES's coprocessors, under the names that bsnes looks for. It has a DSP's program
/// and its data in two files.
fn write_firmware(folder: &Path, given: Option<&Firmware>) -> io::Result<()> {
    fs::write(folder.join("cx4.data.rom"), cx4_data_rom())?;
    let Some(firmware) = given.map(Firmware::bytes) else {
        return Ok(());
    };
    let (program, data) = firmware.split_at(firmware.len() / 4 * 3);
    for chip in ["dsp1", "dsp1b", "dsp2", "dsp3", "dsp4"] {
        fs::write(folder.join(format!("{chip}.program.rom")), program)?;
        fs::write(folder.join(format!("{chip}.data.rom")), data)?;
    }
    Ok(())
}

fn name_of(library: &Library) -> Result<String, CoreError> {
    let mut info = SystemInfo {
        name: ptr::null(),
        version: ptr::null(),
        extensions: ptr::null(),
        needs_path: false,
        keeps_archives: false,
    };
    call!(library, retro_get_system_info(&mut info => *mut SystemInfo))?;
    let texts = [info.name, info.version]
        .into_iter()
        .filter(|text| !text.is_null());
    // SAFETY: the interface makes these static C strings.
    let texts = texts.map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    Ok(Vec::from_iter(texts).join(" "))
}

/// A core may keep the pointers that it is given.
fn lasting_text(path: &Path) -> io::Result<&'static CStr> {
    let text = CString::new(path.as_os_str().as_encoded_bytes())?;
    Ok(Box::leak(text.into_boxed_c_str()))
}
