//! Which of Surefire's parameters a direct launch can stand. Any other sends the suite through Maven.

/// The parameters that are reproduced.
const REPRODUCED: &str = "additionalClasspathElements argLine basedir classesDirectory classpathDependencyExcludes \
    classpathDependencyScopeExclude dependenciesToScan enableAssertions environmentVariables excludeJUnit5Engines \
    excludedGroups excludes excludesFile failIfNoSpecifiedTests failIfNoTests failOnFlakeCount forkCount forkMode \
    forkedProcessTimeoutInSeconds groups includeJUnit5Engines includes includesFile jdkToolchain jvm \
    parallelTestsTimeoutForcedInSeconds parallelTestsTimeoutInSeconds promoteUserPropertiesToSystemProperties \
    properties rerunFailingTestsCount reuseForks runOrder skip skipExec skipITs skipTests systemProperties \
    systemPropertiesFile systemPropertyVariables test testClassesDirectory useModulePath workingDirectory";

/// The parameters that shape reports or scheduling, and no test's outcome.
/// One test at a time is among the schedules that `parallel` allows.
const HARMLESS: &str = "consoleOutputReporter debugForkedProcess disableXmlReport enableOutErrElements \
    enableProcessChecker enablePropertiesElement encoding forkNode forkedProcessExitTimeoutInSeconds parallel \
    parallelOptimized perCoreThreadCount printSummary redirectTestOutputToFile reportFormat reportNameSuffix \
    reportsDirectory runOrderRandomSeed runOrderStatisticsFileChecksum shutdown skipAfterFailureCount \
    statelessTestsetInfoReporter statelessTestsetReporter summaryFile tempDir testFailureIgnore \
    testSourceDirectory threadCount threadCountClasses threadCountMethods threadCountSuites trimStackTrace useFile \
    useManifestOnlyJar useUnlimitedThreads reportTestTimestamp stackTraceFilterPrefixes stackTraceMaxFrames";

pub(super) fn is_known(name: &str) -> bool {
    REPRODUCED.split_whitespace().chain(HARMLESS.split_whitespace()).any(|known| known == name)
}
