//! A Spring Boot application: what an edit selects, and the JVMs that `watch` keeps warm for it.

use crate::support::watching::{Hold, Piped, WarmWatcher};
use crate::support::{Project, eventually, has_tool};

const PRICES: &str = "src/main/java/com/example/bookings/Prices.java";
const SEVENTH_NIGHT: &str = "BookingApiTest#theSeventhNightIsFree";

fn source(name: &str) -> String {
    format!("src/main/java/com/example/bookings/{name}.java")
}

fn selected(project: &Project) -> Vec<String> {
    let ranks = project.foretest(&["rank"]).exits(0).events("rank");
    let ids = ranks.iter().filter(|rank| rank["selected"] == true).map(|rank| rank["id"].as_str().unwrap());
    let mut ids: Vec<String> =
        ids.map(|id| id.trim_start_matches("com.example.bookings.").to_owned()).collect();
    ids.sort();
    ids
}

/// Gives what the edit selects, and takes it back.
fn selected_by(project: &Project, edit: impl FnOnce()) -> Vec<String> {
    edit();
    let ids = selected(project);
    project.git(&["checkout", "--quiet", "."]);
    project.git(&["clean", "--quiet", "-fd"]);
    ids
}

/// One project for all the steps, since each first run starts two contexts.
#[test]
fn an_application_is_selected_narrowly_and_kept_warm() {
    if !has_tool("mvn") {
        return;
    }
    let project = Project::example("bookings");
    // JUnit would write a file for each request, which would also count against warming up.
    project.write(
        "src/test/resources/junit-platform.properties",
        "junit.platform.listeners.uid.tracking.enabled=true",
    );
    let project = project.committed();
    assert_eq!(project.run().exits(0).ran().len(), 8);
    harmless_edits_select_nothing(&project);
    what_spring_takes_from_a_class_selects_its_contexts(&project);
    one_context_does_not_depend_on_another(&project);
    a_new_query_is_checked_by_one_test_of_each_context(&project);
    a_test_runs_without_the_rest_of_its_class(&project);
    a_stamp_only_selects_its_user_and_can_be_ignored(&project);
    an_early_failure_comes_before_the_real_one(&project);
}

fn harmless_edits_select_nothing(project: &Project) {
    let with_member = |class: &str, member: &str| {
        let text = project.read(&source(class));
        project.write(&source(class), format!("{} {member} }}", text.trim_end().strip_suffix('}').unwrap()));
    };
    let ids = selected_by(project, || {
        with_member("BookingController", "private int twice(int n) { return 2 * n; }");
        with_member("Reception", "private int calls; public int calls() { return calls; }");
        project
            .write(&source("Spare"), "package com.example.bookings; class Spare extends RuntimeException {}");
        project.edit(
            "src/test/java/com/example/bookings/ReceptionTest.java",
            "  @Autowired",
            "  @Test void more() {}\n  @Autowired",
        );
    });
    assert_eq!(
        ids,
        ["ReceptionTest#keepsRoomsApart", "ReceptionTest#more", "ReceptionTest#refusesATakenRoom"]
    );
}

fn what_spring_takes_from_a_class_selects_its_contexts(project: &Project) {
    let class = |name: &str, text: &str| {
        project.write(&source(name), format!("package com.example.bookings; {text}"))
    };
    let edits: [&dyn Fn(); 4] = [
        &|| class("Audit", "@org.springframework.stereotype.Service class Audit {}"),
        &|| class("Guest", "@jakarta.persistence.Entity class Guest {}"),
        &|| class("Archive", "interface Archive extends Bookings {}"),
        &|| {
            project.edit(
                PRICES,
                "  long of(",
                "  @jakarta.annotation.PostConstruct private void start() {}\n  long of(",
            )
        },
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        assert!(
            selected_by(project, edit).contains(&"BookingApiTest#aStayEndsAfterItBegins".to_owned()),
            "edit {number}"
        );
    }
}

/// The context that starts first sets system properties, and fills a database of its own.
fn one_context_does_not_depend_on_another(project: &Project) {
    let constructor = "class BookingController { { Thread.yield(); }";
    let ids = selected_by(project, || {
        project.edit(&source("BookingController"), "class BookingController {", constructor)
    });
    let is_only_the_api =
        |ids: &[String]| ids.len() == 4 && ids.iter().all(|id| id.starts_with("BookingApiTest"));
    assert!(is_only_the_api(&ids), "{ids:?}");

    // The other context's scan reads the controller too, but makes no bean of it.
    let ids = selected_by(project, || project.edit(&source("BookingController"), "\"/prices", "\"/rates"));
    assert!(is_only_the_api(&ids), "{ids:?}");
}

fn a_new_query_is_checked_by_one_test_of_each_context(project: &Project) {
    project.edit(&source("Bookings"), "  List<Booking>", "  long countByRoom(int room);\n  List<Booking>");
    let outcome = project.run().exits(0);
    assert_eq!(outcome.events("plan")[0]["selected"], 2);
    assert!(outcome.ran().len() < 6 && outcome.summary()["pending"] == 0, "{}", outcome.stdout);
    assert_eq!(selected(project), [""; 0]);

    project.edit(&source("Bookings"), "countByRoom", "countByFloor");
    assert_eq!(project.foretest(&["run", "--no-confirm"]).exits(1).failed().len(), 6);
    project.edit(&source("Bookings"), "countByFloor", "countByRoom");
    project.run().exits(0);
    project.commit("Count bookings");
}

fn a_test_runs_without_the_rest_of_its_class(project: &Project) {
    for test in ["BookingApiTest#knowsWhenItWasBuilt", "BookingApiTest#aStayEndsAfterItBegins"] {
        let outcome = project.foretest(&["run", "--all", "--test", &format!("*.{test}")]).exits(0);
        assert_eq!(outcome.ran(), [test]);
        assert!(!outcome.mentions("stays at risk"), "{}", outcome.stdout);
    }
}

fn a_stamp_only_selects_its_user_and_can_be_ignored(project: &Project) {
    project.edit("pom.xml", "  <dependencies>", "  <!-- A comment. -->\n  <dependencies>");
    assert_eq!(selected(project), ["BookingApiTest#knowsWhenItWasBuilt"]);
    project.write("pipeline.toml", "ignore = [\"src/main/resources/static/**\"]");
    project.write("src/main/resources/static/index.html", "<p>Welcome");
    assert_eq!(selected(project), ["BookingApiTest#knowsWhenItWasBuilt"]);
}

fn an_early_failure_comes_before_the_real_one(project: &Project) {
    let watcher = WarmWatcher::start(project, 2);

    let hold = Hold::new(project);
    let round = hold.until_early_failure(|| {
        project.edit(PRICES, "if (nights >= 7", &format!("{} if (nights > 7", hold.statement_in("Prices")));
        &watcher.rounds
    });
    let round = round.exits(1);
    assert_eq!(round.failed_early(), [SEVENTH_NIGHT], "{}", round.stdout);
    assert_eq!(round.failed(), [SEVENTH_NIGHT]);
    assert_eq!(watcher.times_logged("the tests get a JVM whose contexts were loaded ahead"), 1);
    eventually("both JVMs are warm again", || watcher.times_logged("is warm") == 4);

    project.git(&["add", "-A"]);
    let arguments = ["hook", "run", "--stage", "pre-commit", "--no-confirm", "--format", "json"];
    let hook = hold.until_early_failure(|| Piped::start(project.command().args(arguments))).exits(1);
    assert_eq!(hook.failed_early(), [SEVENTH_NIGHT], "{}", hook.stdout);

    // The constructor ran when the context was loaded, so that context is of no use.
    project.write(
        PRICES,
        project
            .read(PRICES)
            .replace("nights > 7", "nights >= 7")
            .replace("= nightlyRate;", "= nightlyRate + 1;"),
    );
    assert_eq!(watcher.rounds.next_round().exits(1).failed(), [SEVENTH_NIGHT]);
    assert_eq!(watcher.times_logged("the tests get a JVM whose contexts were loaded ahead"), 1);
}
