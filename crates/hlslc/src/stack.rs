//! A stack deep enough for the nesting limits, whatever the caller's thread has.

/// Reserved, not committed: only the pages that are touched cost anything.
const SIZE: usize = if cfg!(debug_assertions) { 256 << 20 } else { 64 << 20 };

/// Switches stacks on the same thread, so that callbacks run where their owner expects.
pub fn on_deep_stack<R>(work: impl FnOnce() -> R) -> R {
    cfg_select! {
        any(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")), all(windows, target_arch = "x86_64")) => {
            match corosensei::stack::DefaultStack::new(SIZE) {
                Ok(stack) => corosensei::on_stack(stack, work),
                Err(_) => work(),
            }
        }
        _ => {
            let _ = SIZE;
            work()
        }
    }
}
