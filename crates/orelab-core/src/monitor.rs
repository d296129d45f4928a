use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

/// How far one stage of a long call has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is being counted, such as `"trees"`.
    pub stage: &'static str,
    /// Steps finished.
    pub done: u64,
    /// Steps in this stage.
    pub total: u64,
}

/// A long call stopped because its [`Monitor`] asked it to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

type Hook<'a> = &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync);

/// The progress and cancel hook of a long call. The default watches nothing.
///
/// The hook may be called from several threads at once. Returning `Break` cancels the call.
///
/// ```
/// use std::ops::ControlFlow::{Break, Continue};
/// use orelab_core::{Monitor, Progress};
///
/// let stop_at_half = |p: Progress| if 2 * p.done < p.total { Continue(()) } else { Break(()) };
/// let task = Monitor::new(&stop_at_half).task("blocks", 100);
/// assert!(task.advance(10).is_ok());
/// assert!(task.advance(40).is_err());
/// ```
#[derive(Clone, Copy, Default)]
pub struct Monitor<'a>(Option<Hook<'a>>);

impl<'a> Monitor<'a> {
    /// Reports to `hook`.
    pub fn new(hook: &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)) -> Self {
        Self(Some(hook))
    }

    /// Begins a stage of `total` steps.
    pub fn task(self, stage: &'static str, total: usize) -> Task<'a> {
        Task { hook: self.0, stage, total: total as u64, done: AtomicU64::new(0) }
    }
}

impl fmt::Debug for Monitor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").field("watching", &self.0.is_some()).finish()
    }
}

/// The counter of one stage, to be shared by the threads that work on it.
pub struct Task<'a> {
    hook: Option<Hook<'a>>,
    stage: &'static str,
    total: u64,
    done: AtomicU64,
}

impl Task<'_> {
    /// Counts `steps` more as finished.
    ///
    /// # Errors
    /// [`Cancelled`] if the hook asks to stop.
    pub fn advance(&self, steps: usize) -> Result<(), Cancelled> {
        let Some(hook) = self.hook else { return Ok(()) };
        let done = self.done.fetch_add(steps as u64, Ordering::Relaxed) + steps as u64;
        match hook(Progress { stage: self.stage, done, total: self.total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Cancelled),
        }
    }
}
