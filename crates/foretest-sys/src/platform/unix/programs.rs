//! The system's own programs, and how programs are named and spoken to.

use encoding_rs::Encoding;

/// The name of a script, given its name here and on Windows.
pub const fn script_name(unix: &'static str, _windows: &'static str) -> &'static str {
    unix
}

/// How programs encode their arguments and what they print.
pub fn native_encoding() -> &'static Encoding {
    encoding_rs::UTF_8
}

/// The command that shows a desktop notification.
pub fn notification(title: &str, body: &str) -> duct::Expression {
    if cfg!(target_os = "macos") {
        let script =
            "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
        return duct::cmd("osascript", ["-e", script, "--", title, body]);
    }
    // Notification servers read the body as markup, and notify-send expands backslashes in it.
    let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('\\', "\\\\");
    duct::cmd("notify-send", ["--app-name=foretest", "--", title, &body])
}

/// The command that runs a line of the user's own.
pub fn shell(line: &str) -> duct::Expression {
    duct::cmd("/bin/sh", ["-c", line])
}
