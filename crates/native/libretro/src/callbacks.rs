//! What a core asks of its host. The calls carry no context, so their state is global.

use std::{
    ffi::{CStr, c_char, c_int, c_uint, c_void},
    slice,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
};

use image::{Rgb, RgbImage};
use moments_console::{Buttons, Device, Input, Output, Region, Setup};

pub(crate) const DEVICE_PAD: c_uint = 1;
pub(crate) const DEVICE_MOUSE: c_uint = 2;
/// The first kind of pad that Snes9x and bsnes add.
pub(crate) const DEVICE_MULTITAP: c_uint = 1 << 8 | DEVICE_PAD;
/// Takes a core's own kind of a device to the general one.
const DEVICE_MASK: c_uint = 0xFF;

const GET_CAN_DUPE: c_uint = 3;
const GET_SYSTEM_DIRECTORY: c_uint = 9;
const SET_PIXEL_FORMAT: c_uint = 10;
const GET_VARIABLE: c_uint = 15;
const GET_SAVE_DIRECTORY: c_uint = 31;
const SET_MEMORY_MAPS: c_uint = 36 | 0x1_0000;
const GET_AUDIO_VIDEO_ENABLE: c_uint = 47 | 0x1_0000;

const XRGB8888: c_int = 1;
const RGB565: c_int = 2;

#[repr(C)]
struct Variable {
    key: *const c_char,
    value: *const c_char,
}

/// One of a core's memories. Its address in the process is kept as a number.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct MemoryDescriptor {
    flags: u64,
    pub data: usize,
    pub offset: usize,
    pub bus_address: usize,
    select: usize,
    disconnect: usize,
    pub bytes: usize,
    address_space: usize,
}

#[repr(C)]
struct MemoryMap {
    descriptors: *const MemoryDescriptor,
    count: c_uint,
}

#[derive(Default)]
pub(crate) struct Frontend {
    pub memories: Vec<MemoryDescriptor>,
    folder: &'static CStr,
    is_pal: bool,
    /// Each pad's port and its place there, in the order of players.
    players: Vec<(usize, usize)>,
    input: Input,
    wants_picture: bool,
    wants_sound: bool,
    /// 0 is 0RGB1555.
    pixel_format: c_int,
    /// The last picture, in that format, without padding.
    rows: Vec<Vec<u8>>,
}

pub(crate) fn frontend() -> MutexGuard<'static, Frontend> {
    static FRONTEND: LazyLock<Mutex<Frontend>> = LazyLock::new(Mutex::default);
    FRONTEND.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Frontend {
    pub fn prepare(&mut self, folder: &'static CStr, setup: &Setup) {
        (self.folder, self.is_pal) = (folder, setup.region == Region::Pal);
        let pads =
            |(port, device): (usize, Device)| (0..device.pads().max(1)).map(move |pad| (port, pad));
        self.players = setup.ports.into_iter().enumerate().flat_map(pads).collect();
    }

    pub fn begin_frame(&mut self, input: Input, output: Output) {
        (self.input, self.wants_picture, self.wants_sound) = (input, output.picture, output.sound);
    }

    pub fn picture(&self) -> RgbImage {
        let bytes = self.pixel_bytes();
        let width = self.rows.first().map_or(0, |row| row.len() / bytes);
        RgbImage::from_fn(width as u32, self.rows.len() as u32, |x, y| {
            let pixel = &self.rows[y as usize][x as usize * bytes..];
            let word = u32::from(u16::from_le_bytes([pixel[0], pixel[1]]));
            let level = |(shift, top): (u32, u32)| ((word >> shift & top) * 255 / top) as u8;
            Rgb(match self.pixel_format {
                XRGB8888 => [pixel[2], pixel[1], pixel[0]],
                RGB565 => [(11, 31), (5, 63), (0, 31)].map(level),
                _ => [(10, 31), (5, 31), (0, 31)].map(level),
            })
        })
    }

    fn pixel_bytes(&self) -> usize {
        if self.pixel_format == XRGB8888 { 4 } else { 2 }
    }

    /// The options that would keep a core from playing a movie as it was recorded.
    fn option(&self, key: &str) -> Option<&'static CStr> {
        Some(match (key, self.is_pal) {
            ("snes9x_up_down_allowed" | "fceumm_up_down_allowed", _) => c"enabled",
            ("mgba_allow_opposing_directions", _) => c"yes",
            ("snes9x_region" | "bsnes_region", false) => c"ntsc",
            ("snes9x_region" | "bsnes_region", true) => c"pal",
            ("fceumm_region", false) => c"NTSC",
            ("fceumm_region", true) => c"PAL",
            _ => return None,
        })
    }
}

/// The environment, video, one sample, many samples, the poll and the state of input.
pub(crate) fn all() -> [*const (); 6] {
    [
        environment as _,
        video as _,
        sample as _,
        samples as _,
        poll as _,
        input as _,
    ]
}

unsafe extern "C" fn environment(command: c_uint, data: *mut c_void) -> bool {
    let mut frontend = frontend();
    // SAFETY: each command says what `data` points to.
    unsafe {
        match command {
            _ if data.is_null() => return false,
            GET_CAN_DUPE => *data.cast() = true,
            GET_SYSTEM_DIRECTORY | GET_SAVE_DIRECTORY => *data.cast() = frontend.folder.as_ptr(),
            SET_PIXEL_FORMAT => {
                frontend.pixel_format = *data.cast();
                frontend.rows.clear();
            }
            SET_MEMORY_MAPS => {
                let map = &*data.cast::<MemoryMap>();
                let descriptors = (0..map.count as usize).map(|at| *map.descriptors.add(at));
                frontend.memories = descriptors.collect();
            }
            GET_AUDIO_VIDEO_ENABLE => {
                *data.cast() =
                    c_int::from(frontend.wants_picture) | c_int::from(frontend.wants_sound) << 1;
            }
            GET_VARIABLE => {
                let variable = &mut *data.cast::<Variable>();
                let value = frontend.option(&CStr::from_ptr(variable.key).to_string_lossy());
                // Some cores put their default there, and read it whatever the answer.
                variable.value = value.map_or(variable.value, CStr::as_ptr);
                return value.is_some();
            }
            _ => return false,
        }
    }
    true
}

unsafe extern "C" fn video(data: *const u8, width: c_uint, height: c_uint, pitch: usize) {
    let mut frontend = frontend();
    // No data repeats the last frame.
    if frontend.wants_picture && !data.is_null() {
        let length = width as usize * frontend.pixel_bytes();
        frontend.rows.resize(height as usize, Vec::new());
        for (y, row) in frontend.rows.iter_mut().enumerate() {
            // SAFETY: the picture has `height` rows, `pitch` bytes apart.
            unsafe { slice::from_raw_parts(data.add(y * pitch), length) }.clone_into(row);
        }
    }
}

extern "C" fn sample(_left: i16, _right: i16) {}

extern "C" fn samples(_data: *const i16, pairs: usize) -> usize {
    pairs
}

extern "C" fn poll() {}

extern "C" fn input(port: c_uint, device: c_uint, index: c_uint, id: c_uint) -> i16 {
    let frontend = frontend();
    let (input, mouse) = (frontend.input, frontend.input.mouse);
    // bsnes names a multitap's pad by its index. Other cores count players through the ports.
    let held = match device {
        DEVICE_MULTITAP => {
            (frontend.players.iter()).find(|at| **at == (port as usize, index as usize))
        }
        _ => frontend.players.get(port as usize),
    };
    let held = held.map(|&(port, pad)| input.pads_in(port)[pad]);
    let state = match device & DEVICE_MASK {
        // The interface numbers buttons in the order that a SNES pad shifts them out.
        DEVICE_PAD => (held.zip(Buttons::all().iter().nth(id as usize)))
            .map(|(held, button)| held.contains(button).into()),
        DEVICE_MOUSE => {
            let parts = [mouse.dx, mouse.dy, mouse.left.into(), mouse.right.into()];
            parts.get(id as usize).map(|&part| part.into())
        }
        _ => None,
    };
    state.unwrap_or(0)
}
