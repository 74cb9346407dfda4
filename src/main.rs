use mimalloc::MiMalloc;
use prentice::MeteredAllocator;

/// A small request spends much of its time allocating, and this allocator is quicker at that.
#[global_allocator]
static ALLOCATOR: MeteredAllocator<MiMalloc> = MeteredAllocator(MiMalloc);

fn main() -> std::process::ExitCode {
    prentice::cli::main()
}
