//! Runs small programs under the agent. These tests need only a JDK and ASM's jars.

mod constructs;
mod harness;
mod initialisers;
mod oracle;
mod programs;
