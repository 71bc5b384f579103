package foretest.maven;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.maven.plugin.MojoExecution;

/** What a step of the build means for the tests. What is not known gets the most careful role. */
enum Role {
  /** Checks, formats or reports. It makes nothing that tests use, and is left out. */
  CHECK,
  /** Sets properties, or writes only into the class folders. */
  SETUP,
  /** Makes files from other files. It runs again when those change. */
  GENERATOR,
  /** A generator that may run code of the modules upstream. */
  GENERATOR_USING_CLASSES,
  /** A run of javac into a class folder. */
  JAVAC,
  /** A run of the Kotlin compiler that foretest can stand in for. */
  KOTLINC,
  /** Kotlin's annotation processing, which does nothing in a module that has no processor. */
  KAPT,
  /** Another compiler. Of the code upstream, it sees only what javac would. */
  COMPILER,
  /** Makes, changes or reads the module's classes, so that only Maven can build them. */
  MAKES_CLASSES,
  /** Surefire or Failsafe. */
  TESTS,
  /** Something else in the test phase, which foretest does not cover. */
  OTHER_TESTS;

  private static final Pattern CHECKS =
      Pattern.compile(
          "(enforcer|apache-rat|checkstyle|pmd|spotbugs|findbugs|spotless|formatter|impsort|fmt"
              + "|spring-javaformat|googleformatter|prettier|ktlint|detekt|sortpom|tidy"
              + "|animal-sniffer|forbiddenapis|japicmp|revapi|clirr|modernizer|duplicate-finder"
              + "|dependency-check|dependency-scope|dependency-versions-check|ossindex|editorconfig"
              + "|git-build-hook|githook|git-code-format|flatten|javadoc|source"
              + "|clean|artifact|jdeps|pitest|versions|central-publishing):.*"
              + "|jacoco:(report.*|check|merge|instrument|restore-instrumented-classes)"
              + "|license:(check.*|format|remove.*|update-.*)"
              + "|dependency:analyze.*|bundle:(manifest|cleanVersions)|bnd:bnd-process");
  private static final Pattern SETUPS =
      Pattern.compile(
          "(build-helper|buildnumber|toolchains|git-commit-id|directory):.*"
              + "|resources:(resources|testResources)|remote-resources:process"
              + "|jacoco:prepare-agent.*|dependency:properties|spring-boot:build-info");
  private static final Pattern GENERATORS =
      Pattern.compile(
          "(resources|dependency|properties|templating|replacer|protobuf|protoc-jar|antlr[34]|avro"
              + "|javacc|ph-javacc|jflex|modello|jaxb.*|openapi-generator|swagger-codegen"
              + "|jsonschema2pojo|cxf-codegen|download|frontend|license|cyclonedx|spdx):.*");
  private static final Pattern COMPILERS =
      Pattern.compile("(compiler|kotlin|scala):.*|gmaven.*:.*([cC]ompile|Stubs).*");
  private static final Pattern CLASS_PHASES =
      Pattern.compile("compile|process-classes|test-compile|process-test-classes");
  private static final Pattern RUNS_CODE = Pattern.compile("(?i)classpath|<java[ >c]|classes");

  static Role of(MojoExecution step) {
    String name = name(step);
    String phase = String.valueOf(step.getLifecyclePhase());
    if (name.equals("surefire:test") || isFailsafe(step)) {
      return TESTS;
    } else if (CHECKS.matcher(name).matches() || onlyPrints(step)) {
      return CHECK;
    } else if (SETUPS.matcher(name).matches()) {
      return SETUP;
    } else if (phase.equals("test")) {
      return OTHER_TESTS;
    } else if (isPlainJavac(step)) {
      return JAVAC;
    } else if (name.matches("kotlin:(test-)?kapt")) {
      return KAPT;
    } else if (Kotlinc.isPlain(step)) {
      return KOTLINC;
    } else if (GENERATORS.matcher(name).matches()) {
      return GENERATOR;
    } else if (COMPILERS.matcher(name).matches()) {
      return COMPILER;
    } else if (name.startsWith("aspectj:") || name.startsWith("clojure:")) {
      return MAKES_CLASSES;
    }
    boolean runsCode =
        name.equals("antrun:run")
            ? RUNS_CODE.matcher(String.valueOf(step.getConfiguration().getChild("target"))).find()
                || RUNS_CODE
                    .matcher(String.valueOf(step.getConfiguration().getChild("tasks")))
                    .find()
            : step.getMojoDescriptor().getDependencyResolutionRequired() != null;
    if (CLASS_PHASES.matcher(phase).matches() || (runsCode && phase.contains("-test-"))) {
      return MAKES_CLASSES;
    }
    return runsCode ? GENERATOR_USING_CLASSES : GENERATOR;
  }

  /** Whether the programs that the step starts read only what its parameters and folders hold. */
  static boolean isKnown(MojoExecution step) {
    return SETUPS.matcher(name(step)).matches() || GENERATORS.matcher(name(step)).matches();
  }

  /** Such as {@code surefire:test}. */
  static String name(MojoExecution step) {
    String plugin = step.getArtifactId().replaceAll("^maven-|(-maven)?(-plugin)?$", "");
    return plugin + ":" + step.getGoal();
  }

  /** The step as a pom names it. */
  static String describe(MojoExecution step) {
    return "the execution " + step.getExecutionId() + " of " + step.getArtifactId();
  }

  static boolean isFailsafe(MojoExecution step) {
    return name(step).equals("failsafe:integration-test");
  }

  static String suiteName(MojoExecution step) {
    return (isFailsafe(step) ? "failsafe:" : "") + step.getExecutionId();
  }

  static List<MojoExecution> integrationTests(List<MojoExecution> plan) {
    List<MojoExecution> found = new ArrayList<>(plan);
    found.removeIf(step -> !isFailsafe(step) || "test".equals(step.getLifecyclePhase()));
    return found;
  }

  /** These goals write a file only if they are given one. */
  private static boolean onlyPrints(MojoExecution step) {
    if (!name(step).matches("dependency:(tree|list)")) {
      return false;
    }
    String file = step.getConfiguration() == null ? null : Mojos.setting(step, "outputFile");
    return file == null || file.equals("${outputFile}");
  }

  private static boolean isPlainJavac(MojoExecution step) {
    if (!name(step).startsWith("compiler:") || !step.getVersion().startsWith("3.")) {
      return false;
    }
    return isUnsetOr(step, "compilerId", "javac")
        && isUnsetOr(step, "outputDirectory", ".*[/\\\\]target[/\\\\](test-)?classes([/\\\\].*)?")
        && isUnsetOr(step, "proc", "none|full");
  }

  private static boolean isUnsetOr(MojoExecution step, String setting, String pattern) {
    String value = step.getConfiguration() == null ? null : Mojos.setting(step, setting);
    return value == null || value.startsWith("${") || value.matches(pattern);
  }
}
