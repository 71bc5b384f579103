//! The settings that are drawn for Maven.

use super::draw::{BuildTool, Setting, setting, texts};

pub(super) const MAVEN: BuildTool = BuildTool {
    program: "mvn",
    args: &["--batch-mode", "--fail-at-end", "test"],
    reports: "target/surefire-reports",
    settings: SETTINGS,
    root_file,
    build_file,
    has_failed: |log, module| log.contains(&format!("on project {module}:")),
};

const NEW_CLASS: &[&str] = &["new test class"];
const SPECS: &[&str] = &["spec changes", "new spec"];
const OVERLAY: &[&str] = &["overlay changes", "overlay goes", "new overlay", "resource changes"];

#[rustfmt::skip]
const SETTINGS: &[Setting] = &[
    setting("version", "old Surefire", "2.22.2"),
    setting("version", "new Surefire", "3.5.4"),
    setting("surefire includes", "include by suffix", "<includes><include>**/*Spec.java</include><include>**/*Test.java</include></includes>").with_edits(NEW_CLASS),
    setting("surefire includes", "include by regex", "<includes><include>%regex[.*(Probe|slow).*]</include></includes>").with_edits(NEW_CLASS),
    setting("surefire includes", "include by package", "<includes><include>demo.slow.*Test, Probe*</include></includes>").with_edits(NEW_CLASS),
    setting("surefire includes", "include with a negation", "<includes><include>demo/**, !Slow*</include></includes>").with_edits(NEW_CLASS),
    setting("surefire includes", "include matches nothing", "<includes><include>**/None*.java</include></includes>"),
    setting("surefire excludes", "exclude ends in a slash", "<excludes><exclude>**/slow/</exclude></excludes>").with_edits(NEW_CLASS),
    setting("surefire excludes", "exclude a tree", "<excludes><exclude>**/slow/**</exclude></excludes>").with_edits(NEW_CLASS),
    setting("surefire excludes", "exclude by name", "<excludes><exclude>Test*</exclude></excludes>"),
    setting("surefire test", "named classes", "<test>*Spec, ProbeTest</test>"),
    setting("surefire test", "named methods", "<test>ProbeTest#reads*+has*, SlowTest</test>"),
    setting("surefire test", "named class is missing", "<test>MissingTest</test>"),
    setting("surefire args", "assertions off by -da", "<argLine>-Xmx256m -da</argLine>"),
    setting("surefire args", "assertions off in a package", "<argLine>-da:demo...</argLine>"),
    setting("surefire args", "assertions on by -ea", "<argLine>-ea -Xmx256m -Dmode=other</argLine>"),
    setting("surefire args", "small heap", "<argLine>-Xmx256m</argLine>"),
    setting("surefire assertions", "assertions disabled", "<enableAssertions>false</enableAssertions>"),
    setting("surefire groups", "only a tag", "<groups>slow</groups>"),
    setting("surefire groups", "without a tag", "<excludedGroups>slow</excludedGroups>"),
    setting("surefire groups", "tag that nothing has", "<groups>none</groups>"),
    setting("surefire properties", "property file", "<systemPropertiesFile>config/values.properties</systemPropertiesFile>").with_edits(&["values change"]),
    setting("surefire variables", "variable", "<environmentVariables><DRAWN>1</DRAWN></environmentVariables>"),
    setting("surefire folder", "working folder", "<workingDirectory>${project.build.directory}</workingDirectory>"),
    setting("surefire forks", "a JVM for each class", "<reuseForks>false</reuseForks>"),
    setting("surefire loader", "isolated class loader", "<useSystemClassLoader>false</useSystemClassLoader>"),
    setting("surefire verdict", "fails without tests", "<failIfNoTests>true</failIfNoTests>"),
    setting("resources", "two resource folders", "<resource><directory>src/main/overlay</directory></resource><resource><directory>src/main/resources</directory></resource>").with_edits(OVERLAY),
    setting("resources", "filtered second folder", "<resource><directory>src/main/resources</directory></resource><resource><directory>src/main/overlay</directory><filtering>true</filtering></resource>").with_edits(OVERLAY),
    setting("resources", "filtered resources", "<resource><directory>src/main/resources</directory><filtering>true</filtering></resource>").with_edits(&["values change", "resource changes"]),
    setting("resources", "excluded resources", "<resource><directory>src/main/resources</directory><excludes><exclude>more</exclude><exclude>plain.*</exclude></excludes></resource>").with_edits(&["new resource"]),
    setting("profile", "profile by optional file", "<profile><id>local</id><activation><file><exists>local.properties</exists></file></activation><properties><argLine>-Dmode=other</argLine></properties></profile>").with_edits(&["optional file appears"]),
    setting("plugin specs", "copies specs", "<plugin><artifactId>maven-resources-plugin</artifactId><executions><execution><phase>generate-resources</phase><goals><goal>copy-resources</goal></goals><configuration><outputDirectory>${project.build.outputDirectory}</outputDirectory><resources><resource><directory>specs</directory></resource></resources></configuration></execution></executions></plugin>").with_edits(SPECS),
    setting("plugin specs", "Ant copies specs", "<plugin><artifactId>maven-antrun-plugin</artifactId><version>3.1.0</version><executions><execution><phase>generate-resources</phase><goals><goal>run</goal></goals><configuration><target><property name='start' value='spe'/><copy todir='${project.build.outputDirectory}'><fileset dir='${start}cs'/></copy></target></configuration></execution></executions></plugin>").with_edits(SPECS),
    setting("plugin values", "reads optional properties", "<plugin><groupId>org.codehaus.mojo</groupId><artifactId>properties-maven-plugin</artifactId><version>1.2.1</version><executions><execution><phase>initialize</phase><goals><goal>read-project-properties</goal></goals><configuration><quiet>true</quiet><files><file>local.properties</file></files></configuration></execution></executions></plugin>").with_edits(&["optional file appears"]),
];

fn root_file(modules: &[String]) -> (&'static str, String) {
    let modules: String = modules.iter().map(|module| format!("<module>{module}</module>")).collect();
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>drawn</groupId><artifactId>root</artifactId>
         <version>1</version><packaging>pom</packaging><modules>{modules}</modules></project>"
    );
    ("pom.xml", pom)
}

fn build_file(module: &str, settings: &[&Setting]) -> (&'static str, String) {
    let [version, surefire, resources, profiles, plugins] =
        ["version", "surefire", "resources", "profile", "plugin"].map(|topic| texts(settings, topic));
    let version = if version.is_empty() { "3.2.5" } else { &version };
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>drawn</groupId><artifactId>{module}</artifactId>
         <version>1</version>
         <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
           <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties>
         <dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
           <version>5.10.2</version><scope>test</scope></dependency></dependencies>
         <build><filters><filter>config/values.properties</filter></filters><resources>{resources}</resources>
           <plugins>{plugins}<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
             <plugin><artifactId>maven-surefire-plugin</artifactId><version>{version}</version>
               <configuration>{surefire}</configuration></plugin></plugins></build>
         <profiles>{profiles}</profiles></project>"
    );
    ("pom.xml", pom)
}
