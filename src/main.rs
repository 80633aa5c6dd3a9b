/// Imports and searches make many small strings, on more than one thread.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // SAFETY: no other thread has started.
    unsafe { bookdesk::db::stop_counting_memory() };
    bookdesk::cli::main()
}
