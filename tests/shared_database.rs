//! An in-memory database with a fixed name, which each Spring context sets up as it starts.

use std::process::Stdio;

use crate::support::watching::Piped;
use crate::support::{Project, eventually, has_tool};

const PRICES: &str = "src/main/java/com/acme/Prices.java";
const IMPORTS: &str = "package com.acme;
    import org.junit.jupiter.api.*;
    import org.springframework.beans.factory.annotation.Autowired;
    import org.springframework.context.annotation.Bean;
    import org.springframework.jdbc.core.JdbcTemplate;
    import org.springframework.jdbc.datasource.*;
    import org.springframework.jdbc.datasource.init.*;
    import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;";
const DATABASE: &str = r#"class Database {
    @Bean JdbcTemplate sql() {
        return new JdbcTemplate(new DriverManagerDataSource("jdbc:h2:mem:stock;DB_CLOSE_DELAY=-1"));
    }
    @Bean DataSourceInitializer schema(JdbcTemplate sql) {
        DataSourceInitializer schema = new DataSourceInitializer();
        schema.setDataSource(sql.getDataSource());
        schema.setDatabasePopulator(
            new ResourceDatabasePopulator(new org.springframework.core.io.ClassPathResource("schema.sql")));
        return schema;
    }
}"#;

fn project(schema: &str) -> Project {
    let project = Project::empty();
    let libraries = [("com.h2database", "h2", "2.3.232"), ("org.springframework", "spring-jdbc", "5.3.39")]
        .map(|(group, name, version)| {
            format!(
                "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>
                 <version>{version}</version></dependency>"
            )
        });
    let pom = Project::fixture("spring-context").read("pom.xml");
    project.write("pom.xml", pom.replace("<dependencies>", &format!("<dependencies>{}", libraries.concat())));
    let by_name = "junit.jupiter.testclass.order.default=org.junit.jupiter.api.ClassOrderer$ClassName";
    project.write("src/test/resources/junit-platform.properties", by_name);
    project.write("src/test/resources/schema.sql", schema);
    project.write(PRICES, "package com.acme; class Prices { static int lowest() { return 5; } }");
    write_class(&project, "Database", DATABASE);
    project
}

fn write_class(project: &Project, name: &str, text: &str) {
    project.write(&format!("src/test/java/com/acme/{name}.java"), format!("{IMPORTS} {text}"));
}

fn write_test(project: &Project, name: &str, beans: &str, body: &str) {
    let method = format!("@Test void runs(@Autowired JdbcTemplate sql) {{ {body} }}");
    write_class(project, name, &format!("@SpringJUnitConfig({{{beans}}}) class {name} {{ {method} }}"));
}

#[test]
fn a_class_that_only_shares_a_context_waits_for_the_database_s_writers_if_a_bean_read_it() {
    if !has_tool("mvn") {
        return;
    }
    let project = project("create table if not exists stock (amount int);");
    write_class(&project, "Counter", "class Counter { Counter(JdbcTemplate sql) {} }");
    write_test(&project, "ATest", "Database.class", r#"sql.update("insert into stock values (1)");"#);
    write_test(&project, "BTest", "Database.class, Counter.class", "");
    write_test(
        &project,
        "CTest",
        "Database.class, Counter.class",
        "Assertions.assertTrue(Prices.lowest() > 0);",
    );
    project.run().exits(0);
    project.edit(PRICES, "return 5", "return 6");
    let outcome = project.run().exits(0);
    assert_eq!((outcome.ran(), &outcome.summary()["pending"]), (vec!["CTest#runs".to_owned()], &0.into()));

    let counts = r#"class Counter {
        Counter(JdbcTemplate sql) { sql.queryForObject("select count(*) from stock", Integer.class); }
    }"#;
    write_class(&project, "Counter", counts);
    project.run().exits(0);
    project.edit(PRICES, "return 6", "return 7");
    assert_eq!(project.run().exits(0).ran(), ["ATest#runs", "BTest#runs", "CTest#runs"]);
}

#[test]
fn the_early_jvm_drops_the_database_with_the_project_s_classes() {
    if !has_tool("mvn") {
        return;
    }
    let project = project("create table stock (amount int);");
    write_test(&project, "ATest", "Database.class", "Assertions.assertEquals(5, Prices.lowest());");
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut command = project.command();
    command.args(["watch", "--format", "json"]).env("FORETEST_LOG", "foretest_orchestrator::warm=debug");
    let watcher = Piped::start(command.stderr(Stdio::from(log.reopen().unwrap())));
    watcher.next_round().exits(0);
    eventually("the early JVM is warm", || {
        fs_err::read_to_string(log.path()).unwrap().contains("the early JVM is warm")
    });

    // A new member cannot go into a loaded class, so the context starts again.
    project.edit(PRICES, "return 5; }", "return more(); } static int more() { return 6; }");
    let round = watcher.next_round().exits(1);
    let early = round.events("early");
    assert!(early.len() == 1 && early[0].to_string().contains("expected: <5>"), "{}", round.stdout);
}

#[test]
fn a_watcher_says_when_no_context_is_safe_to_keep_warm() {
    if !has_tool("mvn") {
        return;
    }
    let project = project("create table stock (amount int);");
    write_test(&project, "ATest", "Database.class", r#"new java.io.File("target/reports").mkdirs();"#);
    let watcher = Piped::start(project.command().args(["watch", "--format", "json"]));
    watcher.next_round().exits(0).says("No Spring context is kept warm");
}
