//! The consoles through the public interface, on games of our own.

mod descriptions;
mod games;
mod golden;
mod loading;
mod nes_programs;
mod patches;
mod running;
