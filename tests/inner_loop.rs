//! Running tests by name, seeing what they print, asking what reaches a method, and debugging.

use std::io::{Read, Write};
use std::process::{Child, Stdio};

use crate::support::{Outcome, Project};

const CART: &str = "src/main/java/shop/Cart.java";
const CART_TEST: &str = "src/test/java/shop/CartTest.java";
const PRINTED: &str = "working out the tax";

/// One project for all the steps, since each new one costs a start of Maven.
#[test]
fn the_everyday_things() {
    let project = Project::fixture("cart").committed();
    output_is_kept_and_shown_on_request(&project);
    tests_run_by_name_clean_or_not(&project);
    explain_says_what_reaches_a_method(&project);
    code_that_is_gone_is_not_called_unreached(&project);
    a_debugger_stops_on_the_user_s_lines_and_nothing_is_stored(&project);
    the_command_to_run_again_keeps_the_build_s_arguments(&project);
}

fn output_is_kept_and_shown_on_request(project: &Project) {
    let quiet = project.foretest(&["run", "--junit", "../results.xml"]).exits(0);
    assert!(!quiet.stdout.contains(PRINTED));
    assert!(project.read("../results.xml").contains(&format!("<system-out>{PRINTED}")));
    project.foretest(&["report", "--output", "../report.html"]).exits(0);
    assert!(project.read("../report.html").contains(PRINTED));

    let shown = project.foretest(&["run", "--all", "--show-output"]).exits(0).events("output");
    assert_eq!(shown.len(), 1);
    assert_eq!(shown[0]["id"], "shop.CartTest#addsTax");
    assert_eq!(shown[0]["text"].as_str().map(str::trim_end), Some(PRINTED));
    for one_test in [&["run", "CartTest.addsTax"][..], &["run", "--all", "--test", "CartTest#addsTax"]] {
        project
            .foretest_human(one_test)
            .exits(0)
            .says(&format!("Output of shop.CartTest#addsTax:\n  | {PRINTED}\n"));
    }
}

fn tests_run_by_name_clean_or_not(project: &Project) {
    let ran = |args: &[&str]| project.foretest(args).exits(0).ran();
    let class = ["CartTest#addsTax", "CartTest#multiplies", "CartTest#taxesTheTotal"];
    assert_eq!(ran(&["run", "CartTest"]), class);
    assert_eq!(ran(&["-C", "src/test", "run", "java/shop/CartTest.java"]), class);
    assert_eq!(
        ran(&["run", "shop.CartTest.multiplies", "LabelTest"]),
        ["CartTest#multiplies", "LabelTest#isNamed"]
    );
    assert_eq!(ran(&["run", "--test", "CartTest"]), [""; 0]);
    project.foretest(&["run", "CartTest.adsTax"]).exits(4).says("did you mean `CartTest#addsTax`");
    project.foretest(&["run", CART]).exits(4).says("has no test");
}

fn explain_says_what_reaches_a_method(project: &Project) {
    let reach = |name: &str| -> Vec<String> {
        let lines = project.foretest(&["explain", name]).exits(0).events("reach");
        let counted =
            lines.iter().map(|line| (line["method"].as_str().unwrap(), line["tests"].as_array().unwrap()));
        counted.map(|(method, tests)| format!("{method} {}", tests.len())).collect()
    };
    assert_eq!(reach("shop.Cart#total(int,int)"), ["Cart.total(int, int) 2"]);
    assert_eq!(
        reach(CART),
        ["new Cart() 0", "Cart.label() 1", "Cart.tax(int) 2", "Cart.total(int, int) 2", "Cart.unused() 0"]
    );
    let shown = project.foretest_human(&["explain", "Cart.label"]).exits(0);
    shown.says("Cart.label() is reached by 1 test:\n  - shop.LabelTest#isNamed (passing)");
    project.foretest(&["explain", "Cart.nothing"]).exits(4);
}

fn code_that_is_gone_is_not_called_unreached(project: &Project) {
    let unreached = || project.foretest(&["rank"]).exits(0).events("plan")[0]["unreached"].to_string();
    project.edit(CART, "unused()", "brandNew()");
    assert_eq!(unreached(), r#"["Cart.brandNew()"]"#);
    project.edit(CART, "brandNew()", "other()");
    assert_eq!(unreached(), r#"["Cart.other()"]"#);
}

fn a_debugger_stops_on_the_user_s_lines_and_nothing_is_stored(project: &Project) {
    project.edit(CART, "total / 10", "total / 9");
    let state = || {
        let explained = project.foretest(&["explain", "CartTest.addsTax"]).events("explain");
        project.foretest(&["report", "--output", "../report.html"]).exits(0);
        (explained, project.read("../report.html"))
    };
    let before = state();
    let line_of =
        |file: &str, text: &str| project.read(file).lines().position(|line| line.contains(text)).unwrap() + 1;

    let (run, port) = waiting_for_a_debugger(project, &["CartTest.addsTax", "--debug=0", "--timeout", "1ms"]);
    let mut jdb = Jdb::attach(port);
    jdb.tell(&format!("stop at shop.CartTest:{}", line_of(CART_TEST, "Cart.tax(100)")), "breakpoint");
    jdb.tell("cont", &format!("shop.CartTest.addsTax(), line={} ", line_of(CART_TEST, "Cart.tax(100)")));
    jdb.tell(&format!("stop at shop.Cart:{}", line_of(CART, "total / 9")), "breakpoint");
    jdb.tell("cont", &format!("shop.Cart.tax(), line={} ", line_of(CART, "total / 9")));
    jdb.tell("print total", "total = 100");
    jdb.tell("step", "shop.CartTest.addsTax(), line=");
    jdb.tell("cont", "The application");
    let debugged = Outcome::of_child(run).exits(1).says("expected: <10> but was: <11>");
    assert_eq!(debugged.failed(), ["CartTest#addsTax"]);
    assert!(state() == before, "the debugged run left a trace");

    let agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0";
    for property in ["maven.surefire.debug", "argLine"] {
        let (run, port) =
            waiting_for_a_debugger(project, &["LabelTest", "--", &format!("-D{property}={agent}")]);
        Jdb::attach(port).tell("cont", "The application");
        assert_eq!(Outcome::of_child(run).exits(0).ran(), ["LabelTest#isNamed"], "{property}");
    }

    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let flag = format!("--debug={}", taken.local_addr().unwrap().port());
    project.foretest(&["run", "LabelTest", &flag]).exits(2).says("--debug=0");
}

fn the_command_to_run_again_keeps_the_build_s_arguments(project: &Project) {
    let run = project.foretest(&[
        "run",
        "--no-confirm",
        "CartTest.addsTax",
        "--",
        "-Dmode=quick",
        "-Ddb.password=x",
    ]);
    assert_eq!(
        run.exits(1).events("test")[0]["failure"]["rerun"],
        "foretest run --all --test 'shop.CartTest#addsTax' -- '-Dmode=quick' '-Ddb.password=...'"
    );
}

/// A run that has said how to attach, and the port that it named.
fn waiting_for_a_debugger(project: &Project, args: &[&str]) -> (Child, u16) {
    let mut command = project.command();
    command.args(["--format", "json", "run"]).args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut run = command.spawn().unwrap();
    let stdout = run.stdout.as_mut().unwrap();
    read_past(stdout, "jdb -attach 127.0.0.1:");
    let port = read_past(stdout, "`").trim_end_matches('`').parse().unwrap();
    read_past(stdout, "\n");
    (run, port)
}

#[track_caller]
fn read_past(from: &mut impl Read, text: &str) -> String {
    let mut read = Vec::new();
    while !read.ends_with(text.as_bytes()) {
        let mut byte = [0];
        assert_eq!(from.read(&mut byte).unwrap(), 1, "no {text:?} in {}", String::from_utf8_lossy(&read));
        read.extend(byte);
    }
    String::from_utf8(read).unwrap()
}

/// The JDK's own debugger.
struct Jdb(Child);

impl Jdb {
    fn attach(port: u16) -> Self {
        let mut command = std::process::Command::new(foretest_java::Jdk::find().unwrap().tool("jdb"));
        let connector = format!("com.sun.jdi.SocketAttach:hostname=127.0.0.1,port={port}");
        command
            .args(["-J-Duser.language=en", "-connect", &connector])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut jdb = Self(command.spawn().unwrap());
        read_past(jdb.0.stdout.as_mut().unwrap(), "main[1]");
        jdb
    }

    /// Waits for the answer, and for the prompt after it.
    #[track_caller]
    fn tell(&mut self, command: &str, answer: &str) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{command}").unwrap();
        let stdout = self.0.stdout.as_mut().unwrap();
        read_past(stdout, answer);
        if answer != "The application" {
            read_past(stdout, "[1] ");
        }
    }
}

impl Drop for Jdb {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
