//! Compiles the Java agent, and puts it on a JVM's command line.

use std::io::Write;
use std::path::{Path, PathBuf};

use foretest_core::{Error, Fingerprint, Result};

use crate::bundle;
use foretest_java::{JavaPart, java_files};
use foretest_java::{Jdk, Launch};

const SOURCES: JavaPart<'static> = JavaPart {
    name: "agent",
    files: java_files!(
        "agent",
        [
            "foretest/agent/Agent.java",
            "foretest/agent/Arguments.java",
            "foretest/agent/Author.java",
            "foretest/agent/BufferPools.java",
            "foretest/agent/BuildStamps.java",
            "foretest/agent/CallPairs.java",
            "foretest/agent/Callers.java",
            "foretest/agent/ClassLookups.java",
            "foretest/agent/Connections.java",
            "foretest/agent/ConstantPool.java",
            "foretest/agent/Contents.java",
            "foretest/agent/ContentsUse.java",
            "foretest/agent/Context.java",
            "foretest/agent/ContextStart.java",
            "foretest/agent/Databases.java",
            "foretest/agent/Digests.java",
            "foretest/agent/EarlyReaders.java",
            "foretest/agent/Entries.java",
            "foretest/agent/Exemptions.java",
            "foretest/agent/FieldIds.java",
            "foretest/agent/FieldProbes.java",
            "foretest/agent/FileAccess.java",
            "foretest/agent/FileSizes.java",
            "foretest/agent/Fillers.java",
            "foretest/agent/Heap.java",
            "foretest/agent/Hooks.java",
            "foretest/agent/InstrumenterWarmup.java",
            "foretest/agent/IntSet.java",
            "foretest/agent/JdkTransformer.java",
            "foretest/agent/JvmSettings.java",
            "foretest/agent/KeptResults.java",
            "foretest/agent/KeyProbes.java",
            "foretest/agent/Layout.java",
            "foretest/agent/Libraries.java",
            "foretest/agent/LibraryFields.java",
            "foretest/agent/LibraryStatics.java",
            "foretest/agent/LongMap.java",
            "foretest/agent/MemberLookups.java",
            "foretest/agent/Memory.java",
            "foretest/agent/Meters.java",
            "foretest/agent/Names.java",
            "foretest/agent/ObjectHeaders.java",
            "foretest/agent/Observation.java",
            "foretest/agent/Observations.java",
            "foretest/agent/Pending.java",
            "foretest/agent/Places.java",
            "foretest/agent/ProjectClass.java",
            "foretest/agent/ProjectTransformer.java",
            "foretest/agent/Reads.java",
            "foretest/agent/Recorder.java",
            "foretest/agent/Scans.java",
            "foretest/agent/Services.java",
            "foretest/agent/SharedField.java",
            "foretest/agent/SharedObject.java",
            "foretest/agent/SharedObjects.java",
            "foretest/agent/SharedState.java",
            "foretest/agent/SlowPath.java",
            "foretest/agent/Spellings.java",
            "foretest/agent/SpringContexts.java",
            "foretest/agent/StartProperties.java",
            "foretest/agent/StateHooks.java",
            "foretest/agent/StateName.java",
            "foretest/agent/ThreadState.java",
            "foretest/agent/Wire.java",
            "foretest/agent/rewrite/ClassProbes.java",
            "foretest/agent/rewrite/Code.java",
            "foretest/agent/rewrite/Fill.java",
            "foretest/agent/rewrite/Flow.java",
            "foretest/agent/rewrite/HookTable.java",
            "foretest/agent/rewrite/HookWriter.java",
            "foretest/agent/rewrite/KeyedCalls.java",
            "foretest/agent/rewrite/LibraryInitialiser.java",
            "foretest/agent/rewrite/MemoryWriter.java",
            "foretest/agent/rewrite/Mentions.java",
            "foretest/agent/rewrite/MethodProbes.java",
            "foretest/agent/rewrite/Rewriter.java",
            "foretest/agent/rewrite/StateAccesses.java",
            "foretest/agent/rewrite/StateProbes.java",
        ]
    ),
};

/// The compiled recording agent.
#[derive(Clone, Debug)]
pub struct Agent {
    jar: PathBuf,
    counts_pairs: bool,
}

impl Agent {
    /// The coordinates of the jars that it needs.
    pub const JARS: &[&str] = &[
        "org.ow2.asm:asm:9.9",
        "org.ow2.asm:asm-tree:9.9",
        "org.ow2.asm:asm-analysis:9.9",
        "org.ow2.asm:asm-commons:9.9",
    ];

    /// Grows whenever records made by an earlier agent should no longer be trusted.
    pub const VERSION: u32 = 9;

    /// Compiles the agent, unless that was done before. `asm` holds the files of [`Self::JARS`].
    pub fn prepare(jdk: &Jdk, asm: &[PathBuf]) -> Result<Self> {
        let jar = bundle::with_asm(jdk, &SOURCES.jar(jdk, asm, &[])?, asm)?;
        Ok(Self { jar, counts_pairs: false })
    }

    /// Whether traces also get their [`foretest_core::Trace::pairs`], which slows every call down.
    #[must_use]
    pub fn with_call_pairs(self, counts_pairs: bool) -> Self {
        Self { counts_pairs, ..self }
    }

    /// The jar with the agent and ASM, for another agent that uses its hooks.
    #[doc(hidden)]
    pub fn jar(&self) -> &Path {
        &self.jar
    }

    /// The arguments that record `launch`. They go after those of any other agent, which then sees
    /// the project's classes as they were compiled. The agent's settings are written to `scratch`.
    pub fn jvm_args(&self, launch: &Launch, project_root: &Path, scratch: &Path) -> Result<Vec<String>> {
        let mut settings = Vec::new();
        let mut set = |name: &str, path: &Path, detail: &str| {
            settings.extend([name.to_owned(), path.to_string_lossy().into_owned(), detail.to_owned()]);
        };
        set("root", project_root, "");
        set("private", scratch, "");
        set("private", &self.jar, "");
        for output in &launch.outputs {
            set("output", &output.path, if output.is_test { "test" } else { "main" });
            for build_dir in ["target", "build"] {
                set("build", &project_root.join(&output.module).join(build_dir), "");
            }
        }
        for copy in launch.inside.copies.iter().filter(|_| launch.through_build_tool.is_some()) {
            set("mirror", copy, "");
        }
        for jar in &launch.jars {
            set("jar", &jar.path, &jar.name);
        }
        // JVMs with the same settings share one file.
        let settings = settings.join("\0");
        let path = scratch.join(format!("agent-{}", Fingerprint::of(&settings)));
        if !path.exists() {
            fs_err::create_dir_all(scratch)?;
            let mut file = tempfile::NamedTempFile::new_in(scratch)?;
            file.write_all(settings.as_bytes())?;
            file.persist(&path).map_err(|failure| failure.error)?;
        }

        let jar = self.jar.to_string_lossy();
        if jar.contains('=') {
            let message = format!("a JVM cannot load an agent from {jar}, because the path has a `=`");
            return Err(Error::tool(message).with_hint("set FORETEST_CACHE to another folder"));
        }
        // The JVM garbles an agent's options outside ASCII.
        let path: String = path.to_string_lossy().bytes().map(|byte| format!("{byte:02x}")).collect();
        let mut arguments = vec![format!("-Xbootclasspath/a:{jar}"), format!("-javaagent:{jar}={path}")];
        if self.counts_pairs {
            arguments.push("-Dforetest.callPairs=true".to_owned());
        }
        Ok(arguments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kinds_are_those_that_foretest_reads() {
        let (_, java) = SOURCES.files.iter().find(|(name, _)| name.ends_with("/Observation.java")).unwrap();
        let body = java.split("enum Kind {").nth(1).unwrap().split("\n  }").next().unwrap();
        let kinds: Vec<_> = body
            .lines()
            .map(|line| line.trim().trim_end_matches(',').replace('_', ""))
            .filter(|line| !line.is_empty() && line.chars().all(|letter| letter.is_ascii_uppercase()))
            .collect();
        assert_eq!(kinds, foretest_trace::kind_names());
    }
}
