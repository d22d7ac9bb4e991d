//! How DMA and HDMA take the bus from the CPU, and give it back.
//!
//! After a request the CPU runs one more cycle, even in the middle of an instruction. The transfer
//! then waits for the next tick of its own clock, which has eight master cycles. Afterwards the
//! CPU waits until it has lost a whole number of the cycle that it was about to run.

use moments_emulator::registers;

use super::{Bus, SLOW};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// Nothing wants the bus.
    #[default]
    Free,
    /// The CPU has one more cycle.
    Requested,
    /// The CPU has had it.
    Granted,
    /// A block transfer has ended, and the CPU has yet to fall in with its own clock.
    Returned,
}
registers!(enum Stage: Free, Requested, Granted, Returned);

/// What HDMA is waiting to do.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum HdmaTask {
    #[default]
    None,
    SetUp,
    Line,
}
registers!(enum HdmaTask: None, SetUp, Line);

#[derive(Default)]
pub(super) struct Handover {
    pub stage: Stage,
    task: HdmaTask,
}
registers!(Handover: stage, task);

impl Handover {
    pub fn request(&mut self) {
        if self.stage == Stage::Free {
            self.stage = Stage::Requested;
        }
    }

    pub fn request_hdma(&mut self, task: HdmaTask) {
        self.task = task;
        self.request();
    }
}

impl Bus {
    /// Does what comes before a CPU cycle that lasts `cycle`. Returns whether the CPU was paused.
    #[inline(always)]
    pub(super) fn begin_cycle(&mut self, cycle: u32) -> bool {
        self.catch_up();
        self.handover.stage != Stage::Free && self.hand_over(cycle)
    }

    #[inline(never)]
    fn hand_over(&mut self, cycle: u32) -> bool {
        let pause = match self.handover.stage {
            Stage::Free | Stage::Requested => {
                self.handover.stage = Stage::Granted;
                return false;
            }
            // A block can outlast the frame, so it is moved where the CPU can be left.
            Stage::Granted if self.dma.is_active() => return false,
            Stage::Granted => {
                let wait = SLOW - self.clock % SLOW;
                match self.run_hdma_task(self.clock + wait) {
                    0 => 0,
                    cycles => (wait + cycles + 1).next_multiple_of(cycle),
                }
            }
            Stage::Returned => self.dma.wait_for_cpu(cycle),
        };
        self.clock += pause;
        self.beam.paused += pause;
        self.catch_up();
        self.handover.stage = match self.handover.task {
            HdmaTask::None => Stage::Free,
            _ => Stage::Granted,
        };
        pause != 0
    }

    /// Returns the cycles taken, which are none if the channels have been disabled meanwhile.
    fn run_hdma_task(&mut self, now: u32) -> u32 {
        match std::mem::take(&mut self.handover.task) {
            HdmaTask::None => 0,
            HdmaTask::SetUp => self.set_up_hdma(),
            HdmaTask::Line => self.run_hdma(now),
        }
    }

    pub(super) fn blocks_have_the_bus(&self) -> bool {
        self.handover.stage == Stage::Granted && self.dma.is_active()
    }

    /// Moves blocks until they are done or the next event is due. HDMA cuts in between two bytes,
    /// and waits for neither clock, but the block takes a cycle to start again.
    pub(super) fn run_blocks(&mut self) {
        self.move_blocks(0);
        self.catch_up();
        if let cycles @ 1.. = self.run_hdma_task(self.clock) {
            self.spend_on_dma(cycles + SLOW);
        }
        if !self.dma.is_active() {
            self.handover.stage = Stage::Returned;
        }
    }
}
