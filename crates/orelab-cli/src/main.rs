//! The `orelab` binary.

fn main() -> std::process::ExitCode {
    orelab_cli::main()
}
