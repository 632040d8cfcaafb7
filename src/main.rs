fn main() -> std::process::ExitCode {
    towonel_operator::run()
}
