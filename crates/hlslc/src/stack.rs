//! A stack deep enough for the nesting limits, whatever the caller's thread has.

cfg_select! {
    any(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")), all(windows, target_arch = "x86_64")) => {
        /// Reserved, not committed: only the pages that are touched cost anything.
        const SIZE: usize = if cfg!(debug_assertions) { 256 << 20 } else { 64 << 20 };

        pub struct DeepStack(Option<corosensei::stack::DefaultStack>);

        impl Default for DeepStack {
            fn default() -> Self {
                DeepStack(corosensei::stack::DefaultStack::new(SIZE).ok())
            }
        }

        impl DeepStack {
            /// Switches stacks on the same thread, so that callbacks run where their owner expects.
            pub fn run<R>(&mut self, work: impl FnOnce() -> R) -> R {
                match &mut self.0 {
                    Some(stack) => corosensei::on_stack(stack, work),
                    None => work(),
                }
            }
        }
    }
    _ => {
        #[derive(Default)]
        pub struct DeepStack {}

        impl DeepStack {
            pub fn run<R>(&mut self, work: impl FnOnce() -> R) -> R {
                work()
            }
        }
    }
}
