//! Which frames of a stack are the project's own, and where their source is.

use std::path::Path;

use foretest_core::event::Frame;

use foretest_java::Launch;
use foretest_sys::relative_name;

const MOST_FRAMES: usize = 20;
const LANGUAGES: [&str; 4] = ["java", "kotlin", "groovy", "scala"];

/// The frames whose class is in one of the launch's output folders, without repeats.
pub(crate) fn own_frames(frames: Vec<Frame>, launch: &Launch, project_root: &Path) -> Vec<Frame> {
    let mut own: Vec<Frame> = Vec::new();
    for mut frame in frames {
        let class = frame.class.replace('.', "/");
        let output =
            launch.outputs.iter().find(|output| output.path.join(format!("{class}.class")).is_file());
        let Some(output) = output else { continue };
        let package = class.rsplit_once('/').map_or("", |(package, _)| package);
        let sources = project_root
            .join(if output.module == "." { "" } else { &output.module })
            .join(if output.is_test { "src/test" } else { "src/main" });
        let mut usual_places =
            LANGUAGES.iter().map(|language| sources.join(language).join(package).join(&frame.file));
        if let Some(path) = usual_places.find(|path| path.is_file()) {
            frame.file = relative_name(project_root, &path);
        }
        if !own.contains(&frame) {
            own.push(frame);
        }
        if own.len() == MOST_FRAMES {
            break;
        }
    }
    own
}
