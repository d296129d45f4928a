//! The `orelab` command, for the tests to run.

fn main() -> std::process::ExitCode {
    orelab_cli::main()
}
