//! `POST /run_code`: SandboxFusion's route, which runs one program on one input and leaves the judging to its client.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use tracing::warn;

use super::admission::parse_body;
use super::exchange::Client;
use super::time_limit;
use super::{Refusal, Service, off_the_main_thread};
use crate::judge::{Program, Transcript, Verdict, Worker};
use crate::language::Language;
use crate::sandbox::Limits;
use crate::text::digest;

/// As in SandboxFusion.
const DEFAULT_TIMEOUT_SECONDS: f64 = 10.0;
/// Stands for an end by a signal or at a limit, where there is no exit status.
const NO_EXIT_STATUS: i32 = -1;

/// Other fields, such as `compile_timeout`, are ignored.
#[derive(Deserialize, JsonSchema)]
pub struct RunCodeRequest {
    code: String,
    /// `python`, `cpp`, `java`, `rust`, `go` or `nodejs`.
    language: String,
    stdin: Option<String>,
    /// Seconds of CPU time, 10 by default. The program may sleep for as long again.
    run_timeout: Option<f64>,
    /// It cannot raise the service's own limit, which is also what a negative value stands for.
    #[serde(rename = "memory_limit_MB")]
    memory_limit_mb: Option<i64>,
    /// It must be empty.
    files: Option<BTreeMap<String, Option<String>>>,
    /// It must be empty.
    fetch_files: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
pub struct RunCodeResponse {
    status: RunStatus,
    /// It names the limit, if the program passed one, or what the host lacks.
    message: String,
    /// It is null for an interpreted language.
    compile_result: Option<CommandResult>,
    /// It is null if the compiler failed, and with `SandboxError`.
    run_result: Option<CommandResult>,
    /// It is always empty.
    files: BTreeMap<String, String>,
}

#[derive(Serialize, JsonSchema)]
enum RunStatus {
    Success,
    Failed,
    /// The host lacks something that contest sites provide, and the program may have failed for that.
    SandboxError,
}

#[derive(Serialize, JsonSchema)]
struct CommandResult {
    status: CommandStatus,
    /// Seconds of CPU time. It is null for the compiler, which runs once for many requests.
    execution_time: Option<f64>,
    /// It is -1 if a signal or a limit on memory or output ended the program.
    return_code: Option<i32>,
    stdout: String,
    stderr: String,
}

#[derive(Serialize, JsonSchema)]
enum CommandStatus {
    Finished,
    TimeLimitExceeded,
}

pub async fn run_code(
    State(service): State<Arc<Service>>,
    Extension(client): Extension<Client>,
    request: Request,
) -> Result<Json<RunCodeResponse>, Refusal> {
    match run(service, client, request).await {
        Ok(transcript) => Ok(Json(RunCodeResponse::of(transcript))),
        Err(refusal) => Err(refusal.for_verl()),
    }
}

async fn run(
    service: Arc<Service>,
    client: Client,
    request: Request,
) -> Result<Transcript, Refusal> {
    let (body, _room_for_body) = service.admission.read_body(request).await?;
    let _room_in_queue = service.admission.admit_programs(1)?;
    let planner = service.clone();
    let (request, language) = off_the_main_thread(move || {
        let request: RunCodeRequest = parse_body(body)?;
        let language = planner.installed_language(&request.language)?;
        Ok((request, language))
    })
    .await?;
    let limits = request.limits(service.judge.settings().limits)?;

    let (announce_start, started) = oneshot::channel();
    let programs = service.programs.clone();
    let work = move |worker: &mut Worker, is_cancelled: &dyn Fn() -> bool| {
        let _ = announce_start.send(());
        // A client sends the same program with each of its tests, and it is compiled once.
        let key = digest([language.descriptor().name, &request.code]);
        let program = programs.get_or_make(&key, || program_of(language, request.code));
        let input = request.stdin.unwrap_or_default();
        let transcript = worker.transcribe(&program, input.as_bytes(), limits, is_cancelled);
        programs.keep(key, program.clone(), program.size());
        transcript
    };
    let (sender, result) = oneshot::channel();
    let ticket = service.judge.ticket(client.0);
    ticket.on_worker(work, |transcript| drop(sender.send(transcript.flatten())));

    // A client whose own time runs out does not try again, so it is refused before that.
    if tokio::time::timeout(service.max_wait, started)
        .await
        .is_err()
    {
        return Err(Refusal::try_again("no worker became free in time"));
    }
    let transcript = result.await.map_err(Refusal::try_again)?;
    transcript.map_err(|error| {
        warn!("a program could not be run: {error:#}");
        Refusal::try_again(format!("{error:#}"))
    })
}

/// verl wraps a function in a script that parses all between two line feeds as JSON, and so fails on a last one.
fn program_of(language: Language, code: String) -> Program {
    let program = Program::new(language, code);
    if program.source.contains("_SANDBOX_FN_NAME") {
        program.taking_open_last_line()
    } else {
        program
    }
}

impl RunCodeRequest {
    /// It also refuses what the service cannot do.
    fn limits(&self, own: Limits) -> Result<Limits, Refusal> {
        if self.files.iter().flatten().count() + self.fetch_files.iter().flatten().count() > 0 {
            return Err(Refusal::invalid(
                "files and fetch_files are not supported: a program has standard input and output",
            ));
        }
        let seconds = self.run_timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let memory_mb = match self.memory_limit_mb {
            Some(asked @ 1..) => (asked as u64).clamp(*Limits::MEMORY_MB.start(), own.memory_mb),
            _ => own.memory_mb,
        };
        time_limit::applied(Limits { memory_mb, ..own }, seconds, "run_timeout")
    }
}

impl RunCodeResponse {
    fn of(transcript: Transcript) -> Self {
        let mut run = CommandResult {
            status: CommandStatus::Finished,
            execution_time: Some(transcript.cpu.as_secs_f64()),
            return_code: Some(0),
            stdout: transcript.stdout,
            stderr: transcript.stderr,
        };
        let mut response = Self {
            status: RunStatus::Success,
            message: String::new(),
            compile_result: transcript
                .has_compiler
                .then(|| CommandResult::of_compiler(0, String::new())),
            run_result: None,
            files: BTreeMap::new(),
        };
        if let Some(failure) = transcript.failure {
            response.status = RunStatus::Failed;
            run.return_code = Some(failure.exit_status.unwrap_or(NO_EXIT_STATUS));
            if failure.verdict.is_over_limit() {
                response.message = failure.verdict.to_string();
            }
            match failure.verdict {
                Verdict::Fault => {
                    response.status = RunStatus::SandboxError;
                    response.message = failure.error;
                    response.compile_result = None;
                    return response;
                }
                Verdict::CompileError if transcript.has_compiler => {
                    response.compile_result = Some(CommandResult::of_compiler(1, failure.error));
                    return response;
                }
                Verdict::CompileError => {
                    run.return_code = Some(1);
                    run.stderr = failure.error;
                }
                Verdict::TimeLimit => {
                    run.status = CommandStatus::TimeLimitExceeded;
                    run.return_code = None;
                }
                _ => {}
            }
        }
        response.run_result = Some(run);
        response
    }
}

impl CommandResult {
    fn of_compiler(return_code: i32, stderr: String) -> Self {
        Self {
            status: CommandStatus::Finished,
            execution_time: None,
            return_code: Some(return_code),
            stdout: String::new(),
            stderr,
        }
    }
}
