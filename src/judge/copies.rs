//! Runs a program's tests in copies of a process that has loaded it once, where that saves time.
//!
//! A program for a function problem is loaded whole. Of a script, only the heavy packages that it imports are.

use std::sync::atomic::Ordering;

use serde_json::json;

use super::input;
use super::jails::Purpose;
use super::run::{Call, Run, read_run};
use super::{Program, Task, Worker};
use crate::sandbox::{Limits, RunRequest};

/// A loader takes about as long as two short tests. With fewer tests than this, that is seldom won back.
const FEWEST_TESTS: usize = 4;

/// The request that makes an interpreter's child the program's loader, or `None` if the program should have no loader.
fn load_message(program: &Program, task: &Task, test_count: usize) -> Option<String> {
    let heavy_imports = program.toolchain.language.descriptor().heavy_imports?;
    let packages = heavy_imports(&program.source);
    let is_worth_loading = if packages.is_empty() {
        task.function.is_some() && test_count >= FEWEST_TESTS
    } else {
        test_count > 1
    };
    if !is_worth_loading {
        return None;
    }
    Some(format!(
        "s{}",
        json!({ "function": task.function, "preload": packages })
    ))
}

impl Worker {
    /// `None` if the test needs an ordinary run.
    pub(super) fn run_in_copy(
        &mut self,
        program: &Program,
        task: &Task,
        limits: Limits,
        request: RunRequest,
    ) -> Option<Run> {
        if program.needs_own_processes.load(Ordering::Relaxed) {
            return None;
        }
        let test_count = task.tests().ok()?.count();
        let message = program
            .load_message
            .get_or_init(|| load_message(program, task, test_count));
        let load = RunRequest {
            message: message.as_ref()?,
            program: program.source.as_bytes(),
            stdin: b"",
            attached: &[b""],
            ..request
        };
        let jail = self
            .jails
            .get(&self.host, program.toolchain, Purpose::Program(limits))
            .ok()?;
        let call = Call::of(task.function.as_ref(), limits);
        let request = call.with_needed_files(jail.server(), request);
        let request = RunRequest {
            stdin: &input::for_program(program, request.stdin),
            ..request
        };
        let Some(exit) = jail.run_copy(program.id, load, request) else {
            program.needs_own_processes.store(true, Ordering::Relaxed);
            return None;
        };
        let run = read_run(jail, exit, call, program.toolchain.language).ok()?;
        (!run.is_unlucky).then_some(run)
    }
}
