//! The ways to ask for a debugger, and the JVM argument that waits for one.

use std::net::{Ipv4Addr, TcpListener};

use foretest_core::{Error, Result};
use foretest_java::Launch;
use serde::{Deserialize, Serialize};

/// Maven's and Gradle's, so that an editor's settings for them fit.
const USUAL_PORT: u16 = 5005;
const SUREFIRE_PROPERTY: &str = "maven.surefire.debug";
const AGENT_PREFIXES: [&str; 2] = ["-agentlib:jdwp=", "-Xrunjdwp:"];

/// How a test JVM meets its debugger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Debugger {
    /// It listens on the usual port, or on a free one if that is taken.
    AnyPort,
    /// It listens on this port, or on a free one for 0.
    Port(u16),
    /// It gets this argument, which the user wrote.
    Agent(String),
}

impl Debugger {
    /// Takes Maven's and Gradle's switches for a debugger out of the build's arguments.
    pub(crate) fn take_from_build_args(args: &mut Vec<String>) -> Option<Self> {
        let (mut debugger, mut rest) = (None, Vec::<String>::new());
        for argument in args.drain(..) {
            let follows_define = rest.last().is_some_and(|last| last == "-D" || last == "--define");
            let property = if follows_define { Some(&*argument) } else { argument.strip_prefix("-D") };
            let setting = property.map(|property| property.split_once('=').unwrap_or((property, "true")));
            if let Some((SUREFIRE_PROPERTY, value)) = setting {
                debugger = Self::of_surefire(value);
                rest.truncate(rest.len() - usize::from(follows_define));
            } else if argument == "--debug-jvm" {
                debugger = Some(Self::AnyPort);
            } else {
                rest.push(argument);
            }
        }
        *args = rest;
        debugger
    }

    /// Takes out each agent that would hold up a JVM's start, so that only the tests' own JVM waits.
    pub(crate) fn take_from_launches(launches: &mut [Launch]) -> Option<Self> {
        let waits = |argument: &mut String| {
            agent_options(argument).is_some() && option(argument, "suspend") != Some("n")
        };
        let agents =
            launches.iter_mut().flat_map(|launch| launch.jvm_args.extract_if(.., waits).collect::<Vec<_>>());
        agents.last().map(Self::Agent)
    }

    /// Gives the launch this debugger's agent, in place of any other.
    pub(crate) fn add_to(&self, launch: &mut Launch) -> Result<()> {
        let listen_on = |port: u16| {
            format!("-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:{port}")
        };
        let try_port = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map(drop);
        let argument = match *self {
            Self::Agent(ref argument) => argument.clone(),
            Self::AnyPort => listen_on(if try_port(USUAL_PORT).is_ok() { USUAL_PORT } else { 0 }),
            Self::Port(port) => {
                try_port(port).map_err(|error| {
                    Error::usage(format!("a debugger cannot use port {port}: {error}"))
                        .with_hint("name another with --debug=PORT, or take any free one with --debug=0")
                })?;
                listen_on(port)
            }
        };
        launch.jvm_args.retain(|argument| agent_options(argument).is_none());
        launch.jvm_args.push(argument);
        Ok(())
    }

    fn of_surefire(value: &str) -> Option<Self> {
        if value == "false" {
            return None;
        }
        let Some(agent) = value.split_whitespace().find(|word| agent_options(word).is_some()) else {
            return Some(Self::AnyPort);
        };
        let port = option(agent, "address").and_then(|address| address.rsplit(':').next()?.parse().ok());
        Some(match port {
            Some(port) if option(agent, "server") == Some("y") && option(agent, "suspend") != Some("n") => {
                Self::Port(port)
            }
            _ => Self::Agent(agent.to_owned()),
        })
    }
}

/// The port in the line that the debugger's agent prints once it listens.
pub(crate) fn announced_port(line: &str) -> Option<u16> {
    let address = line.strip_prefix("Listening for transport dt_socket at address:")?;
    address.rsplit(':').next()?.trim().parse().ok()
}

fn agent_options(argument: &str) -> Option<&str> {
    AGENT_PREFIXES.iter().find_map(|prefix| argument.strip_prefix(prefix))
}

fn option<'a>(agent: &'a str, name: &str) -> Option<&'a str> {
    agent_options(agent)?.split(',').find_map(|option| option.strip_prefix(name)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_build_tools_switches_become_a_debugger_and_leave_the_arguments() {
        let connecting = "-agentlib:jdwp=transport=dt_socket,server=n,address=localhost:9000";
        let listening =
            "-Dmaven.surefire.debug=-Xdebug -Xrunjdwp:transport=dt_socket,server=y,address=*:8000";
        let cases = [
            (vec!["-Dmaven.surefire.debug".to_owned()], Some(Debugger::AnyPort)),
            (vec!["-D".into(), "maven.surefire.debug=true".into()], Some(Debugger::AnyPort)),
            (vec!["--debug-jvm".into()], Some(Debugger::AnyPort)),
            (vec!["-Dmaven.surefire.debug=false".into()], None),
            (vec![listening.into()], Some(Debugger::Port(8000))),
            (vec![format!("-Dmaven.surefire.debug={connecting}")], Some(Debugger::Agent(connecting.into()))),
        ];
        for (switch, expected) in cases {
            let mut args =
                [vec!["-Pfast".to_owned()], switch, vec!["-Dmaven.surefire.debugs".into()]].concat();
            assert_eq!(Debugger::take_from_build_args(&mut args), expected);
            assert_eq!(args, ["-Pfast", "-Dmaven.surefire.debugs"]);
        }
    }

    #[test]
    fn only_an_agent_that_waits_leaves_a_launch() {
        let (waiting, idle) = ("-agentlib:jdwp=server=y,address=1", "-agentlib:jdwp=server=y,suspend=n");
        let mut launches =
            [waiting, idle].map(|agent| Launch { jvm_args: vec![agent.into()], ..Launch::default() });
        assert_eq!(Debugger::take_from_launches(&mut launches), Some(Debugger::Agent(waiting.into())));
        assert_eq!(launches.map(|launch| launch.jvm_args.len()), [0, 1]);
    }
}
