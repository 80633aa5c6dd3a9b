fn main() -> std::process::ExitCode {
    bookdesk::cli::main()
}
