//! The TestNG classes that the tests of other classes may need, found without loading any.

use regex::bytes::Regex;

use crate::{Framework, Launch};

/// Those with set-up or listeners for the whole suite, and those with groups if any test depends on one.
pub fn companions(launch: &Launch) -> Vec<String> {
    if launch.framework != Framework::TestNg {
        return Vec::new();
    }
    let read = |class: &String| {
        let file = format!("{}.class", class.replace('.', "/"));
        launch
            .outputs
            .iter()
            .find_map(|output| std::fs::read(output.path.join(&file)).ok())
            .unwrap_or_default()
    };
    let classes: Vec<Vec<u8>> = launch.test_classes.iter().map(read).collect();
    let pattern = |text: &str| Regex::new(text).expect("the pattern is valid");
    let mut marks = String::from("Lorg/testng/annotations/((Before|After)(Suite|Test|Groups)|Listeners);");
    let dependency = pattern("dependsOnGroups");
    if classes.iter().any(|bytes| dependency.is_match(bytes)) {
        marks.push_str("|groups");
    }
    let marks = pattern(&marks);
    let marked = launch.test_classes.iter().zip(&classes).filter(|(_, bytes)| marks.is_match(bytes));
    marked.map(|(class, _)| class.clone()).collect()
}
