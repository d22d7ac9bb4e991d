//! Runs the CPU one bus cycle at a time, wherever the cycle can matter.
//!
//! That is close to an interrupt or a transfer, and while the multiplier works. Elsewhere whole
//! instructions run on the plain [`Bus`], with the same result.

use moments_emulator::registers;

use super::handover::Stage;
use super::timing::REFRESH_LENGTH;
use super::{Bus, EXTRA_SLOW, FAST, NEVER, SLOW, WORK_RAM};
use crate::cpu::{self, Activity, Bus as _, Cpu, Vector};

/// No instruction has more than nine cycles.
const LONGEST_INSTRUCTION: u32 = 9 * EXTRA_SLOW;

/// How far the CPU has got with its next instruction, and with the interrupts that it has seen.
#[derive(Default)]
pub(super) struct Pipeline {
    /// Whether a block transfer stopped the CPU just after it fetched `opcode`.
    fetched: bool,
    opcode: u8,
    /// The interrupt lines as the latest cycle began. An instruction's last cycle decides.
    nmi_seen: bool,
    irq_seen: bool,
    nmi_accepted: bool,
    #[cfg(test)]
    pub always_step: bool,
}
registers!(Pipeline: fetched, opcode, nmi_seen, irq_seen, nmi_accepted);

impl Bus {
    /// An instruction that starts before this time meets nothing that depends on its cycles.
    #[inline(always)]
    fn calm_until(&self) -> u32 {
        #[cfg(test)]
        if self.pipeline.always_step {
            return 0;
        }
        if self.handover.stage != Stage::Free
            || self.io.arithmetic.is_busy()
            || self.pipeline.fetched
            || self.pipeline.nmi_accepted
        {
            return 0;
        }
        self.next_wake(false)
            .saturating_sub(REFRESH_LENGTH)
            .min(self.next_hdma())
            .saturating_sub(LONGEST_INSTRUCTION)
    }

    #[inline(always)]
    pub(super) fn step_arithmetic(&mut self) {
        if self.io.arithmetic.is_busy() {
            self.io.arithmetic.step();
            self.watch.disturb();
        }
    }
}

struct Stepper<'a>(&'a mut Bus);

impl Stepper<'_> {
    /// Looks at the interrupt lines. The cycle that a block transfer held up has done so already.
    #[inline(always)]
    fn poll(&mut self) {
        let bus = &mut *self.0;
        bus.catch_up();
        if bus.handover.stage != Stage::Returned {
            bus.pipeline.nmi_seen = bus.interrupts.nmi_at <= bus.clock;
            bus.pipeline.irq_seen = bus.interrupts.irq_at <= bus.clock;
        }
    }
}

impl cpu::Bus for Stepper<'_> {
    #[inline(never)]
    fn read(&mut self, address: u32) -> u8 {
        self.poll();
        let (index, cycles) = self.0.locate(address);
        if index < self.0.memory.len() {
            self.0.begin_cycle(cycles);
            self.0.step_arithmetic();
        }
        self.0.read(address)
    }

    #[inline(never)]
    fn write(&mut self, address: u32, value: u8) {
        self.poll();
        if self.0.locate(address).0 < WORK_RAM {
            self.0.begin_cycle(SLOW);
            self.0.step_arithmetic();
        }
        self.0.write(address, value);
    }

    #[inline(never)]
    fn idle(&mut self) {
        self.poll();
        self.0.begin_cycle(FAST);
        self.0.step_arithmetic();
        self.0.idle();
    }

    #[inline(never)]
    fn idle_after_opcode(&mut self, registers: &cpu::Registers) {
        self.poll();
        let pipeline = &self.0.pipeline;
        if pipeline.nmi_seen || (pipeline.irq_seen && !registers.irq_masked) {
            self.read(registers.program_address());
        } else {
            self.idle();
        }
    }

    fn begin_halt(&mut self) {}

    fn may_continue(&self) -> bool {
        false
    }

    fn irq_due(&mut self) -> bool {
        self.0.pipeline.irq_seen
    }

    fn irq_unmasked(&mut self, late: bool) {
        self.0.pipeline.irq_seen &= !late;
        if self.0.interrupts.irq_at != NEVER {
            self.0.watch.disturb();
        }
    }

    fn vector(&mut self, address: u16, read: u16) -> u16 {
        self.0.vector_at(address, read)
    }

    fn jumped_back(&mut self, registers: &cpu::Registers) {
        self.0.skip_if_idle(registers);
    }
}

impl Cpu<Stepper<'_>> {
    /// Runs an instruction or enters an interrupt, unless a block transfer cuts in.
    fn run_instruction(&mut self) {
        let opcode = if std::mem::take(&mut self.bus.0.pipeline.fetched) {
            std::mem::take(&mut self.bus.0.pipeline.opcode)
        } else {
            let opcode = self.bus.read(self.r.program_address());
            if self.bus.0.blocks_have_the_bus() {
                self.bus.poll();
                (self.bus.0.pipeline.fetched, self.bus.0.pipeline.opcode) = (true, opcode);
                return;
            }
            opcode
        };
        let nmi = std::mem::take(&mut self.bus.0.pipeline.nmi_accepted);
        if nmi || self.r.irq_accepted {
            self.bus.0.watch.disturb();
            self.finish_interrupt(if nmi { Vector::NMI } else { Vector::IRQ });
        } else {
            self.finish_instruction(opcode);
        }
        if self.r.activity == Activity::Running {
            self.accept_interrupts();
        }
    }

    /// One cycle of WAI or STP. An interrupt ends WAI a cycle later, even if it is masked.
    fn wait(&mut self) {
        self.bus.idle();
        let pipeline = &self.bus.0.pipeline;
        if self.r.activity == Activity::Waiting && (pipeline.nmi_seen || pipeline.irq_seen) {
            self.r.activity = Activity::Running;
            self.accept_interrupts();
            self.bus.idle();
        }
    }

    fn accept_interrupts(&mut self) {
        let bus = &mut *self.bus.0;
        if bus.pipeline.nmi_seen {
            (bus.pipeline.nmi_accepted, bus.interrupts.nmi_at) = (true, NEVER);
        }
        self.r.irq_accepted |= bus.pipeline.irq_seen && !self.r.irq_masked;
    }
}

impl Cpu<Bus> {
    /// Runs until the frame has ended, with every event on its own cycle.
    pub(super) fn run_by_cycles(&mut self) {
        loop {
            let bus = &mut self.bus;
            bus.catch_up();
            if bus.beam.frame_ended {
                break;
            }
            if bus.blocks_have_the_bus() {
                bus.run_blocks();
                continue;
            }
            let wake = match self.r.activity {
                Activity::Running => {
                    let calm_until = bus.calm_until();
                    if bus.clock < calm_until && !self.r.irq_accepted {
                        bus.deadline = calm_until.min(bus.beam.next_event);
                        self.run();
                    } else {
                        self.step();
                    }
                    continue;
                }
                Activity::Waiting => bus.interrupts.next(false),
                Activity::Stopped => NEVER,
            };
            if wake > bus.clock && bus.handover.stage == Stage::Free && !bus.io.arithmetic.is_busy()
            {
                bus.sleep(wake);
            } else {
                self.step();
            }
        }
    }

    #[inline(never)]
    fn step(&mut self) {
        let mut cpu = Cpu {
            r: self.r.clone(),
            bus: Stepper(&mut self.bus),
        };
        match cpu.r.activity {
            Activity::Running => cpu.run_instruction(),
            _ => cpu.wait(),
        }
        self.r = cpu.r;
        // Whole instructions do not poll, and a state must not show which way was taken.
        let pipeline = &mut self.bus.pipeline;
        pipeline.nmi_seen &= pipeline.fetched;
        pipeline.irq_seen &= pipeline.fetched;
    }
}
