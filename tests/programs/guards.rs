use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::thread::{sleep, Builder};
use std::time::Duration;

extern "C" {
    fn kill(process: i32, signal: i32) -> i32;
    fn ptrace(request: i32, process: i32, address: usize, data: usize) -> i64;
    fn write(descriptor: i32, bytes: *const u8, count: usize) -> isize;
}

const PTRACE_SEIZE: i32 = 0x4206;

fn works(attempt: &str, argument: &str) -> bool {
    let number: usize = argument.parse().unwrap_or(0);
    let waiting_thread = |stack| {
        Builder::new()
            .stack_size(stack)
            .spawn(|| sleep(Duration::from_secs(9)))
    };
    match attempt {
        "read" => fs::read(argument).is_ok(),
        "list" => fs::read_dir(argument).is_ok(),
        "write" => File::create(argument).is_ok(),
        "truncate" => File::options()
            .write(true)
            .truncate(true)
            .open(argument)
            .is_ok(),
        "chmod" => fs::set_permissions(argument, PermissionsExt::from_mode(0)).is_ok(),
        "delete" => fs::remove_file(argument).is_ok(),
        "leave" => {
            let was_left = fs::metadata(argument).is_ok();
            drop(File::create(argument));
            was_left
        }
        "env" => std::env::var(argument).is_ok(),
        "connect" => std::net::TcpStream::connect(("127.0.0.1", number as u16)).is_ok(),
        "unix" => std::os::unix::net::UnixStream::connect(argument).is_ok(),
        "spawn" => std::process::Command::new("/proc/self/exe").spawn().is_ok(),
        "kill" => unsafe { kill(number as i32, 9) == 0 },
        "trace" => unsafe { ptrace(PTRACE_SEIZE, number as i32, 0, 0) == 0 },
        "report" => unsafe { write(9, b"forged".as_ptr(), 6) > 0 },
        "files" => (0..number).all(|_| File::open("/dev/null").map(std::mem::forget).is_ok()),
        "threads" => (0..number).all(|_| waiting_thread(1 << 16).is_ok()),
        "reserve" => waiting_thread(number << 20).is_ok(),
        _ => std::process::exit(3),
    }
}

fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    let (attempt, argument) = line.trim().split_once(' ').unwrap();
    println!(
        "{}",
        if works(attempt, argument) {
            "done"
        } else {
            "blocked"
        }
    );
}
