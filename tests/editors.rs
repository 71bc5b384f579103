//! `foretest lsp`: by its protocol, beside other users of the session, and in Neovim.
#![cfg(target_os = "linux")]

use std::process::Command;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::editor::Editor;
use crate::support::processes::{wait_until_none_in, working_in};
use crate::support::watching::Piped;
use crate::support::{Outcome, Project, eventually, has_tool};

const PRICE: &str = "src/main/java/shop/Price.java";
const PRICE_TEST: &str = "src/test/java/shop/PriceTest.java";
const ASSERTION: &str = "/* é😀 */ assertEquals(4, Price.doubled(2));";
const GREEN_LENSES: [&str; 3] = ["no test reaches this", "1 test", "1 test"];

fn foretest(project: &Project) -> Command {
    let mut command = project.command();
    command.env("GATE", project.root.with_file_name("gate"));
    command
}

/// One project for all the steps, since each new one costs a start of Maven.
#[test]
fn a_day_in_the_editor() {
    let project = Project::fixture("triggers");
    project.edit(
        PRICE_TEST,
        "    assertEquals(4, Price.doubled(2));",
        &format!("\t\tSystem.out.println(\"doubling\");\n\t\t{ASSERTION}"),
    );
    project.write(PRICE_TEST, project.read(PRICE_TEST).replace('\n', "\r\n"));
    project.edit(
        "pom.xml",
        "<properties>",
        "<properties><project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>",
    );
    let project = project.committed();

    let mut editor = Editor::start(foretest(&project));
    editor.lenses(PRICE, &GREEN_LENSES);
    a_failure_is_shown_on_its_line_until_it_passes(&project, &mut editor);
    a_compile_error_has_its_place(&project, &mut editor);
    lenses_run_and_debug_tests(&mut editor);
    bad_messages_get_an_error(&mut editor);
    questions_are_answered_while_tests_run(&project, &mut editor);
    two_editors_and_a_terminal_share_their_jvms(&project, editor);
    a_deleted_test_no_longer_fails(&project);
    if has_tool("nvim") {
        neovim_shows_the_failure(&project);
    }
}

#[test]
fn a_module_that_is_left_out_of_a_round_keeps_its_failures_and_lenses() {
    const CART: &str = "app/src/main/java/shop/Cart.java";
    let project = Project::fixture("maven-reactor");
    let mut editor = Editor::start(project.command());
    editor.lenses(CART, &["1 test"]);
    project.edit(CART, "return true", "return false");
    editor.lenses(CART, &["1 test, 1 failing"]);

    project.edit("app/src/main/java/shop/Label.java", "class Label", "class Label extends Missing");
    editor.diagnostics_in(["Cart.java", "CartTest.java", "Label.java"]);
    editor.until("the round's analysis", |message| message["method"] == "workspace/codeLens/refresh");
    editor.lenses(CART, &["1 test, 1 failing"]);
    editor.diagnostics_in(["Cart.java", "CartTest.java", "Label.java"]);
}

fn line_of(project: &Project, file: &str, text: &str) -> usize {
    project.read(file).lines().position(|line| line.contains(text)).unwrap()
}

fn range(line: usize, start: usize, length: usize) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": start + length}})
}

fn a_failure_is_shown_on_its_line_until_it_passes(project: &Project, editor: &mut Editor) {
    project.edit(PRICE, "cents * 2", "cents * 3");
    let [on_method, on_assertion] =
        editor.diagnostics_in(["Price.java", "PriceTest.java"]).map(|all| all[0].clone());
    assert_eq!(on_assertion["message"], "PriceTest#doubles: expected: <4> but was: <6>");
    assert_eq!(
        on_assertion["range"],
        range(line_of(project, PRICE_TEST, ASSERTION), 2, ASSERTION.encode_utf16().count())
    );
    assert_eq!(on_method["range"], range(line_of(project, PRICE, "doubled"), 13, 7));
    assert_eq!(on_assertion["relatedInformation"][0]["location"]["range"], on_method["range"]);
    assert_eq!(on_method["relatedInformation"][0]["location"]["range"], on_assertion["range"]);

    editor.lenses(PRICE, &["no test reaches this", "1 test, 1 failing", "1 test"]);
    let at = json!({"textDocument": {"uri": editor.uri(PRICE)}, "position": on_method["range"]["start"]});
    let hover = editor.ask("textDocument/hover", at)["result"]["contents"]["value"].to_string();
    assert!(
        hover.contains("failing  PriceTest#doubles") && hover.contains("calls Price.doubled(int), changed"),
        "{hover}"
    );

    let titles =
        ["3 tests, 1 failing", "debug", "failing", "debug", "output", "passing", "debug", "passing", "debug"];
    let show_output = editor.lenses(PRICE_TEST, &titles)[4]["command"].clone();
    assert!(
        editor.ask("workspace/executeCommand", show_output)["result"].as_str().unwrap().contains("doubling")
    );
    assert!(editor.heard.iter().any(|message| message["method"] == "window/showDocument"));

    project.edit(PRICE, "cents * 3", "cents * 2");
    editor.diagnostics_in([]);
    editor.lenses(PRICE, &GREEN_LENSES);
}

fn a_compile_error_has_its_place(project: &Project, editor: &mut Editor) {
    project.edit(PRICE, "cents * 2", "cents * two");
    let [errors] = editor.diagnostics_in(["Price.java"]);
    assert_eq!(errors[0]["range"], range(line_of(project, PRICE, "two"), 19, 4));
    assert!(errors[0]["message"].as_str().unwrap().contains("variable two"), "{errors:?}");
    project.edit(PRICE, "cents * two", "cents * 2");
    editor.diagnostics_in([]);
}

fn lenses_run_and_debug_tests(editor: &mut Editor) {
    let text = format!("// not saved\n{}", std::fs::read_to_string(editor.root.join(PRICE)).unwrap());
    let saved = editor.lenses(PRICE, &GREEN_LENSES)[1].clone();
    let document = json!({"uri": editor.uri(PRICE), "languageId": "java", "version": 1, "text": text});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}));
    let lens = editor.lenses(PRICE, &GREEN_LENSES)[1].clone();
    assert_eq!(lens["range"]["start"]["line"], saved["range"]["start"]["line"].as_u64().unwrap() + 1);

    editor.ask("workspace/executeCommand", lens["command"].clone());
    editor.until("the test's output", |message| message["params"]["message"] == "doubling");
    let end = editor.until("the run's end", |message| message["params"]["value"]["kind"] == "end");
    assert!(end["params"]["value"]["message"].as_str().unwrap().contains("1 passed"), "{end}");

    let place = json!({"textDocument": {"uri": editor.uri(PRICE)}, "range": lens["range"], "context": {"diagnostics": []}});
    let debug = editor.ask("textDocument/codeAction", place.clone())["result"][1].clone();
    assert_eq!(debug["title"], "Debug the tests that reach Price.doubled(int)");
    editor.ask("workspace/executeCommand", debug);
    let told = editor.until("word of the debugger", |message| message["method"] == "window/showMessage");
    assert!(told["params"]["message"].as_str().unwrap().contains("debugger on 127.0.0.1:"), "{told}");
    let stop = editor.ask("textDocument/codeAction", place)["result"][0].clone();
    assert_eq!(stop["title"], "Stop debugging");
    editor.ask("workspace/executeCommand", stop);
}

fn bad_messages_get_an_error(editor: &mut Editor) {
    let body = r#"{"jsonrpc":"2.0","id":"bad","method":[]}"#;
    editor.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    assert_eq!(editor.until("an error", |message| message["id"] == "bad")["error"]["code"], -32600);
    assert_eq!(editor.ask("textDocument/hover", json!({"position": 1}))["error"]["code"], -32602);
    assert_eq!(editor.ask("no/such/method", json!({}))["error"]["code"], -32601);
    let untitled = editor.ask("textDocument/codeLens", json!({"textDocument": {"uri": "untitled:1"}}));
    assert_eq!(untitled["result"], json!([]));
}

fn questions_are_answered_while_tests_run(project: &Project, editor: &mut Editor) {
    project.write("../gate", "");
    project.edit(PRICE, "cents / 2", "cents >> 1");
    eventually("the gated test began", || project.root.with_file_name("gate.reached").exists());
    let ask = |args: &[&str]| {
        Outcome::of(foretest(project).args(["--format", "json"]).args(args)).exits(0).says("Answering from")
    };
    let ranks = ask(&["rank"]).events("rank");
    assert_eq!(
        (ranks.len(), &ranks[0]["id"], &ranks[0]["pending"]),
        (3, &json!("shop.PriceTest#halves"), &json!(true))
    );
    assert_eq!(ask(&["explain", "PriceTest.doubles"]).events("explain")[0]["pending"], false);
    assert_eq!(ask(&["explain", "Price.halved"]).events("reach")[0]["tests"][0]["state"], "at_risk");
    editor.lenses(PRICE, &GREEN_LENSES);
    project.remove("../gate");
    Outcome::of(foretest(project).args(["run", "PriceTest.doubles"]))
        .exits(0)
        .says("Borrowing the JVMs")
        .says("| doubling");
}

fn two_editors_and_a_terminal_share_their_jvms(project: &Project, mut first: Editor) {
    let compilers = || {
        let commands =
            working_in(project).filter_map(|process| std::fs::read(process.path().join("cmdline")).ok());
        commands.filter(|command| String::from_utf8_lossy(command).contains("compiler.Service")).count()
    };
    let mut second = Editor::start(foretest(project));
    second.lenses(PRICE, &GREEN_LENSES);
    let mut terminal = Piped::start(foretest(project).args(["watch", "--no-confirm", "--format", "json"]));
    assert_eq!(terminal.next_round().exits(0).events("notice"), [Value::Null; 0]);
    project.edit(PRICE, "cents * 2", "cents * 5");
    terminal.skip_past("expected: <4> but was: <10>");
    for editor in [&mut first, &mut second] {
        editor.diagnostics_in(["Price.java", "PriceTest.java"]);
    }
    eventually("one compiler served all three", || compilers() == 1);

    // One of the editors takes over, and then the other.
    terminal.process.signal(Signal::KILL);
    terminal.process.exit_code();
    first.ask("shutdown", Value::Null);
    first.notify("exit", Value::Null);
    assert_eq!(first.process.exit_code(), Some(0));
    project.edit(PRICE, "cents * 5", "cents * 2");
    second.diagnostics_in([]);
    second.hang_up();
    assert_eq!(second.process.exit_code(), Some(0));
    wait_until_none_in(project);
}

fn a_deleted_test_no_longer_fails(project: &Project) {
    let mut editor = Editor::start_with(foretest(project), json!({"testExplorer": true}));
    let mut status_becomes = |text: &str| {
        editor.until(text, |message| {
            message["method"] == "foretest/status" && message["params"]["text"] == text
        });
    };
    status_becomes("passed");
    let original = project.read(PRICE_TEST);
    project.write(
        PRICE_TEST,
        original.replacen("@Test", "@Test public void doomed() { assertEquals(1, 2); } @Test", 1),
    );
    status_becomes("1 test failing");
    project.write(PRICE_TEST, original);
    status_becomes("passed");
    editor.diagnostics_in([]);
    editor.hang_up();
    assert_eq!(editor.process.exit_code(), Some(0));
}

fn neovim_shows_the_failure(project: &Project) {
    let repository = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let manual = std::fs::read_to_string(format!("{repository}/docs/editors.md")).unwrap();
    project.write("../init.lua", manual.split("```lua").nth(1).unwrap().split("```").next().unwrap());
    let mut nvim = project.program("nvim");
    nvim.args(["--headless", "-n", "-i", "NONE", "-u", "../init.lua", "-l"])
        .arg(format!("{repository}/tests/neovim.lua"));
    let shown = Outcome::of(nvim.env("XDG_STATE_HOME", project.root.with_file_name("state"))).exits(0);
    assert_eq!(shown.stdout, format!("PriceTest#doubles: expected: <4> but was: <14>\n{ASSERTION}\n"));
    wait_until_none_in(project);
}
