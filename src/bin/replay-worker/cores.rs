//! A console whose core is a module of its own. `src/bin/console-core` is the other side.

use std::cell::{OnceCell, RefCell};

use image::RgbImage;
use moments_app::{failure::Result, module, worker::Caller};
use moments_console::{Console, ConsoleError, Dump, Input, Output, Setup, StateHash};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

// A slice crosses as a view of this worker's memory, so it is copied once, by the core.
#[wasm_bindgen]
extern "C" {
    /// The module of one console's core.
    pub type Core;

    #[wasm_bindgen(method, catch, js_name = power_on)]
    fn instantiate(
        this: &Core,
        cartridge: &[u8],
        config: &[u8],
    ) -> std::result::Result<Instance, JsValue>;

    type Instance;

    #[wasm_bindgen(method)]
    fn step(this: &Instance, input: &[u8], picture: bool, sound: bool);
    #[wasm_bindgen(method)]
    fn picture(this: &Instance) -> Vec<u32>;
    #[wasm_bindgen(method)]
    fn save_state(this: &Instance) -> usize;
    #[wasm_bindgen(method)]
    fn take_result(this: &Instance, into: &mut [u8]);
    #[wasm_bindgen(method)]
    fn sound_length(this: &Instance) -> usize;
    #[wasm_bindgen(method)]
    fn read_sound(this: &Instance, into: &mut [i16]);
    #[wasm_bindgen(method)]
    fn sample_rate(this: &Instance) -> u32;
    #[wasm_bindgen(method)]
    fn ram_length(this: &Instance) -> usize;
    #[wasm_bindgen(method)]
    fn cartridge_ram(this: &Instance) -> Vec<u8>;
    #[wasm_bindgen(method)]
    fn read_ram(this: &Instance, into: &mut [u8]);
    #[wasm_bindgen(method)]
    fn write_ram(this: &Instance, from: &[u8]);
    #[wasm_bindgen(method, catch)]
    fn load_state(this: &Instance, state: &[u8]) -> std::result::Result<(), JsValue>;
    #[wasm_bindgen(method)]
    fn state_encoding(this: &Instance) -> String;
    #[wasm_bindgen(method)]
    fn read_state_hash(this: &Instance, into: &mut [u8]);
    #[wasm_bindgen(method)]
    fn free(this: &Instance);
}

impl Core {
    /// Gives the core that a setup runs on, downloading it the first time.
    pub async fn load(setup: &Setup, caller: Caller) -> Result<Self> {
        let report = move |progress| caller.progress(progress);
        module::load(&module_of(setup), report).await
    }

    /// Starts that download early. If it fails, [`Self::load`] tries again and says why.
    pub fn prefetch(setup: &Setup) {
        let name = module_of(setup);
        spawn_local(async move { drop(module::load::<Self>(&name, drop).await) });
    }

    /// Builds a console at frame zero.
    pub fn power_on(
        &self,
        dump: &Dump,
        setup: &Setup,
    ) -> std::result::Result<Box<dyn Console>, ConsoleError> {
        let instance = self.instantiate(&setup.cartridge(dump)?, &encode(&setup.config(dump)?));
        let instance = instance.map_err(|error| ConsoleError::Unsupported(cause(&error)))?;
        Ok(Box::new(ModuleConsole {
            encoding: intern(instance.state_encoding()),
            ram_bytes: instance.ram_length(),
            instance,
            ram: OnceCell::new(),
            is_ram_written: false,
            sound: OnceCell::new(),
        }))
    }
}

fn module_of(setup: &Setup) -> String {
    module::core(setup.platform.core_id(setup.revision))
}

/// RAM and sound are copied out of the module only when they are asked for, which a replay does
/// for its last frame alone.
struct ModuleConsole {
    instance: Instance,
    encoding: &'static str,
    ram_bytes: usize,
    ram: OnceCell<Vec<u8>>,
    /// The copy may have changes that the module lacks.
    is_ram_written: bool,
    sound: OnceCell<Vec<i16>>,
}

impl ModuleConsole {
    /// The module's console, with any writes to RAM passed on.
    fn synchronised(&mut self) -> &Instance {
        if std::mem::take(&mut self.is_ram_written) {
            self.instance.write_ram(self.work_ram());
        }
        &self.instance
    }

    fn forget_copies(&mut self) {
        self.ram.take();
        self.sound.take();
    }
}

impl Console for ModuleConsole {
    fn step(&mut self, input: &Input, Output { picture, sound }: Output) {
        self.synchronised().step(&encode(input), picture, sound);
        self.forget_copies();
    }

    fn picture(&mut self) -> RgbImage {
        let size = self.instance.picture();
        let mut picture = RgbImage::new(size[0], size[1]);
        self.instance.take_result(&mut picture);
        picture
    }

    fn sound(&self) -> &[i16] {
        self.sound.get_or_init(|| {
            let mut sound = vec![0; self.instance.sound_length()];
            self.instance.read_sound(&mut sound);
            sound
        })
    }

    fn sample_rate(&self) -> u32 {
        self.instance.sample_rate()
    }

    fn work_ram(&self) -> &[u8] {
        self.ram.get_or_init(|| {
            let mut ram = vec![0; self.ram_bytes];
            self.instance.read_ram(&mut ram);
            ram
        })
    }

    fn work_ram_mut(&mut self) -> &mut [u8] {
        self.work_ram();
        self.is_ram_written = true;
        self.ram.get_mut().expect("it was just copied")
    }

    fn cartridge_ram(&mut self) -> Vec<u8> {
        self.synchronised().cartridge_ram()
    }

    fn save_state(&mut self) -> Vec<u8> {
        let mut state = vec![0; self.synchronised().save_state()];
        self.instance.take_result(&mut state);
        state
    }

    fn load_state(&mut self, state: &[u8]) -> std::result::Result<(), ConsoleError> {
        let loaded = self.synchronised().load_state(state);
        self.forget_copies();
        loaded.map_err(|error| ConsoleError::State(cause(&error)))
    }

    fn state_encoding(&self) -> &'static str {
        self.encoding
    }

    fn state_hash(&mut self) -> StateHash {
        let mut hash = StateHash(Default::default());
        self.synchronised().read_state_hash(&mut hash.0);
        hash
    }
}

impl Drop for ModuleConsole {
    fn drop(&mut self) {
        self.instance.free();
    }
}

fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("inputs and configurations are plain data")
}

/// A core's own errors are strings.
fn cause(error: &JsValue) -> String {
    error
        .as_string()
        .unwrap_or_else(|| "the core has stopped".into())
}

/// Makes an encoding's name last, with one copy however many consoles are built.
fn intern(name: String) -> &'static str {
    thread_local! {
        static NAMES: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
    }
    NAMES.with_borrow_mut(|names| {
        let known = names.iter().copied().find(|known| *known == name);
        known.unwrap_or_else(|| {
            let name = &*name.leak();
            names.push(name);
            name
        })
    })
}
