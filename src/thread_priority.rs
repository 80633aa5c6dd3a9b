//! Work that gets the processor only when the desk does not want it.

/// Lowers the calling thread for good, with any thread that it goes on to start. Only Linux gives each thread a
/// priority of its own. Such a thread must not take the library's write lock, or the desk would wait for it.
pub fn lower_this_thread() {
    #[cfg(target_os = "linux")]
    rustix::process::setpriority_process(None, 10).ok();
}

/// Runs `work` on a lowered thread of its own.
pub async fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> anyhow::Result<T> {
    let (done, result) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().spawn(move || {
        lower_this_thread();
        done.send(work()).ok();
    })?;
    result.await.map_err(|_| anyhow::anyhow!("a panic"))
}
