//! Spring contexts beside what applications often have: an in-memory database with a fixed name, and JaCoCo.

use crate::support::watching::{Hold, Piped, WarmWatcher};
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
    let watcher = WarmWatcher::start(&project, 2);

    // A new member cannot go into a loaded class, so the context starts again.
    let hold = Hold::new(&project);
    let more = format!("return more(); }} static int more() {{ {} return 6; }}", hold.statement_in("Prices"));
    let round = hold.until_early_failure(|| {
        project.edit(PRICES, "return 5; }", &more);
        &watcher.rounds
    });
    let round = round.exits(1);
    let early = round.events("early");
    assert!(early.len() == 1 && early[0].to_string().contains("expected: <5>"), "{}", round.stdout);
}

#[test]
fn an_early_answer_does_not_wait_for_the_context_that_is_being_loaded_ahead() {
    if !has_tool("mvn") {
        return;
    }
    let project = project("create table if not exists stock (amount int);");
    let hold = Hold::new(&project);
    write_class(&project, "Slow", &format!("class Slow {{ Slow() {{ {} }} }}", hold.statement_in("Slow")));
    write_test(
        &project,
        "ATest",
        "Database.class, Slow.class",
        "Assertions.assertTrue(Prices.lowest() > 0);",
    );
    let watcher = WarmWatcher::start(&project, 2);

    let round = hold.until_early_failure(|| {
        // This uses up the JVM that was ready, and the next one is held in its context's start.
        project.edit(PRICES, "return 5", "return 6");
        watcher.rounds.next_round().exits(0);
        eventually("the early JVM is warm again", || watcher.times_logged("the early JVM is warm") == 2);
        project.edit(PRICES, "return 6", "return 0");
        &watcher.rounds
    });
    assert_eq!(round.exits(1).failed_early(), ["ATest#runs"]);
}

#[test]
fn another_suite_does_not_wait_for_the_context_that_is_being_loaded_ahead() {
    if !has_tool("mvn") {
        return;
    }
    let project = project("create table if not exists stock (amount int);");
    let plain_suite = "maven-surefire-plugin</artifactId><executions><execution><id>plain</id>
        <goals><goal>test</goal></goals><configuration><includes><include>*Check</include></includes></configuration>
        </execution></executions>";
    project.edit("pom.xml", "maven-surefire-plugin</artifactId>", plain_suite);
    let (hold, check) = (Hold::new(&project), "Assertions.assertTrue(Prices.lowest() > 0);");
    write_class(&project, "Slow", &format!("class Slow {{ Slow() {{ {} }} }}", hold.statement_in("Slow")));
    write_test(&project, "ATest", "Database.class, Slow.class", check);
    write_class(
        &project,
        "PricesCheck",
        &format!("class PricesCheck {{ @Test void lowest() {{ {check} }} }}"),
    );
    let watcher = WarmWatcher::start(&project, 2);

    let round = hold.until(
        |so_far| !so_far.failed().is_empty(),
        || {
            // This uses up the JVM that was ready, and the next one is held in its context's start.
            project.edit("src/test/java/com/acme/ATest.java", "> 0", "> 1");
            watcher.rounds.next_round().exits(0);
            project.edit(PRICES, "return 5", "return 0");
            &watcher.rounds
        },
    );
    assert_eq!(round.exits(1).failed(), ["ATest#runs", "PricesCheck#lowest"]);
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

/// JaCoCo keeps its probes in another way from Java 11 on.
#[test]
fn a_context_that_was_loaded_ahead_takes_a_new_body_under_jacoco() {
    if !has_tool("mvn") {
        return;
    }
    for level in [">8<", ">11<"] {
        let project = project("create table stock (amount int);");
        let jacoco = "<plugins><plugin><groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId>
            <version>0.8.14</version>
            <executions><execution><goals><goal>prepare-agent</goal></goals></execution></executions></plugin>";
        project.write("pom.xml", project.read("pom.xml").replace("<plugins>", jacoco).replace(">8<", level));
        project.edit(PRICES, "static int", "int");
        let body = "Assertions.assertEquals(5, prices.lowest());";
        let members = format!("@Autowired Prices prices; @Test void runs() {{ {body} }}");
        write_class(
            &project,
            "ATest",
            &format!("@SpringJUnitConfig(Prices.class) class ATest {{ {members} }}"),
        );
        let watcher = WarmWatcher::start(&project, 2);

        project.edit(PRICES, "return 5;", "int n = 0; while (n < 6) { n += n > 2 ? 1 : 3; } return n;");
        watcher.rounds.next_round().exits(1).says("but was: <6>");
        assert_eq!(watcher.times_logged("the tests get a JVM whose contexts were loaded ahead"), 1);
    }
}
