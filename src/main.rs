fn main() -> std::process::ExitCode {
    contestbench::main()
}
