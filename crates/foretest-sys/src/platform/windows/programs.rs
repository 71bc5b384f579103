//! The system's own programs, and how programs are named and spoken to.

use std::os::windows::process::CommandExt;

use encoding_rs::Encoding;
use windows_sys::Win32::Globalization::GetACP;

/// The name of a script, given its name on Unix and here.
pub const fn script_name(_unix: &'static str, windows: &'static str) -> &'static str {
    windows
}

/// How programs encode their arguments and what they print: in the ANSI code page.
pub fn native_encoding() -> &'static Encoding {
    // SAFETY: it takes no argument, and cannot fail.
    let page = unsafe { GetACP() };
    u16::try_from(page).ok().and_then(codepage::to_encoding).unwrap_or(encoding_rs::UTF_8)
}

/// The command that shows a desktop notification.
pub fn notification(title: &str, body: &str) -> duct::Expression {
    let script = "Add-Type -AssemblyName System.Windows.Forms; \
        $icon = New-Object System.Windows.Forms.NotifyIcon; \
        $icon.Icon = [System.Drawing.SystemIcons]::Information; $icon.Visible = $true; \
        $icon.ShowBalloonTip(4000, $env:FORETEST_TITLE, $env:FORETEST_BODY, 'None'); \
        Start-Sleep 4; $icon.Dispose()";
    let command = duct::cmd("powershell", ["-NoProfile", "-Command", script]);
    command.env("FORETEST_TITLE", title).env("FORETEST_BODY", body)
}

/// The command that runs a line of the user's own.
pub fn shell(line: &str) -> duct::Expression {
    let line = line.to_owned();
    duct::cmd("cmd", ["/C"]).before_spawn(move |command| {
        command.raw_arg(&line);
        Ok(())
    })
}
