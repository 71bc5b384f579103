//! The settings that are drawn for Gradle.

use super::draw::{BuildTool, Setting, setting, texts};

pub(super) const GRADLE: BuildTool = BuildTool {
    program: "gradle",
    args: &["--no-daemon", "--console=plain", "--continue", "test"],
    reports: "build/test-results/test",
    settings: SETTINGS,
    root_file: |modules| ("settings.gradle", format!("include '{}'", modules.join("', '"))),
    build_file,
    has_failed: |log, module| {
        log.lines().any(|line| line.starts_with(&format!("> Task :{module}:")) && line.ends_with("FAILED"))
    },
};

const NEW_CLASS: &[&str] = &["new test class"];
const SPECS: &[&str] = &["spec changes", "new spec"];
const OVERLAY: &[&str] = &["overlay changes", "overlay goes", "new overlay", "resource changes"];

#[rustfmt::skip]
const SETTINGS: &[Setting] = &[
    setting("includes", "include by suffix", "test.include '**/*Test.class'").with_edits(NEW_CLASS),
    setting("includes", "include ends in a slash", "test.include 'demo/slow/', '**/Probe*'").with_edits(NEW_CLASS),
    setting("includes", "include matches nothing", "test.include '**/None*'"),
    setting("excludes", "exclude names a folder", "test.exclude 'demo/slow'").with_edits(NEW_CLASS),
    setting("excludes", "exclude fits a folder and a class", "test.exclude '**/*low*'").with_edits(NEW_CLASS),
    setting("excludes", "exclude by closure", "test.exclude { it.name.startsWith('Slow') }").with_edits(NEW_CLASS),
    setting("filter", "filter by class", "test.filter.includeTestsMatching '*Test'").with_edits(NEW_CLASS),
    setting("filter", "filter by method", "test.filter { includeTestsMatching 'ProbeTest.reads*'; includeTestsMatching 'demo.slow.*' }"),
    setting("filter", "filter leaves methods out", "test.filter { excludeTestsMatching '*.two'; excludeTestsMatching 'Cart*' }"),
    setting("filter", "filter matches nothing", "test.filter.includeTestsMatching 'Missing'"),
    setting("tags", "only a tag", "test.useJUnitPlatform { includeTags 'slow' }"),
    setting("tags", "without a tag", "test.useJUnitPlatform { excludeTags 'slow' }"),
    setting("heap", "large heap", "test.maxHeapSize = '1g'"),
    setting("heap", "large heap by argument", "test.jvmArgs '-Xmx1g'"),
    setting("assertions", "assertions disabled", "test.enableAssertions = false"),
    setting("assertions", "assertions off by -da", "test.jvmArgs '-da'"),
    setting("property", "optional file", "test.systemProperty 'mode', file('local' + '.properties').exists() ? 'other' : 'default'").with_edits(&["optional file appears"]),
    setting("property", "file by provider", "test.systemProperty 'mode', providers.fileContents(layout.projectDirectory.dir('config').file('values.properties')).asText.get() - 'mode='").with_edits(&["values change"]),
    setting("property", "file in doFirst", "test.doFirst { systemProperty 'mode', new File(projectDir, ['config', 'values.properties'].join('/')).text - 'mode=' }").with_edits(&["values change"]),
    setting("property", "listed folder", "test.systemProperty 'mode', file('specs').list().size() == 1 ? 'default' : 'other'").with_edits(&["new spec"]),
    setting("variable", "variable", "test.environment 'DRAWN', '1'"),
    setting("folder", "working folder", "test.workingDir = file('config')"),
    setting("forks", "a JVM for each class", "test.forkEvery = 1"),
    setting("resources", "first resource wins", "sourceSets.main.resources.srcDir 'src/main/overlay'; processResources.duplicatesStrategy = 'exclude'").with_edits(OVERLAY),
    setting("resources", "last resource wins", "sourceSets.main.resources.srcDir 'src/main/overlay'; processResources.duplicatesStrategy = 'include'").with_edits(OVERLAY),
    setting("resources", "excluded resource folder", "sourceSets.main.resources.exclude 'more'").with_edits(&["new resource"]),
    setting("resources", "resources excluded by the task", "processResources.exclude '**/extra.txt'").with_edits(&["new resource"]),
    setting("resources", "resources excluded by closure", "sourceSets.main.resources.exclude { it.name == 'extra.txt' }").with_edits(&["new resource"]),
    setting("resources", "expanded resources", "processResources.expand(mode: file('config/values.properties').text)").with_edits(&["values change", "resource changes"]),
    setting("specs", "copies specs", "sourceSets.test.resources.srcDir(tasks.register('specs', Copy) { from 'specs'; into layout.buildDirectory.dir('specs') })").with_edits(SPECS),
    setting("specs", "task declares nothing", "processTestResources.dependsOn(tasks.register('specs') { doLast { project.copy { from 'specs'; into 'build/specs' } } }); sourceSets.test.resources.srcDir 'build/specs'").with_edits(SPECS),
    setting("specs", "specs among the resources", "processTestResources.from 'specs'").with_edits(SPECS),
];

fn build_file(_module: &str, settings: &[&Setting]) -> (&'static str, String) {
    let script = format!(
        "plugins {{ id 'java' }}
         repositories {{ mavenCentral() }}
         dependencies {{
           testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
           testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
         }}
         test.useJUnitPlatform()
         {}",
        texts(settings, "")
    );
    ("build.gradle", script)
}
