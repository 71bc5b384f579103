//! Which frames of a stack are the project's own.

use foretest_core::event::Frame;
use foretest_java::Launch;

const MOST_FRAMES: usize = 20;

/// The frames whose class is in one of the launch's output folders, without repeats.
pub(crate) fn own_frames(frames: Vec<Frame>, launch: &Launch) -> Vec<Frame> {
    let mut own: Vec<Frame> = Vec::new();
    for frame in frames {
        let class_file = format!("{}.class", frame.class.replace('.', "/"));
        if !own.contains(&frame)
            && launch.outputs.iter().any(|output| output.path.join(&class_file).is_file())
        {
            own.push(frame);
        }
        if own.len() == MOST_FRAMES {
            break;
        }
    }
    own
}
