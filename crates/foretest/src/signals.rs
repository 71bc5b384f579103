//! Ctrl-C and SIGTERM.

use foretest_core::{Cancel, Result, exit_code};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// The first signal asks the command to stop. A second one does not wait for it.
pub(crate) fn cancel_on_signals(cancel: &Cancel) -> Result<()> {
    foretest_sys::shut_down_on(cancel);
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, exit_code::INTERRUPTED.into(), cancel.flag())?;
        flag::register(signal, cancel.flag())?;
    }
    Ok(())
}
