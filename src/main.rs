fn main() -> std::process::ExitCode {
    prentice::cli::main()
}
