//! Tests against a real PostgreSQL on loopback.
#![cfg(target_os = "linux")]

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::support::{Outcome, Project, eventually, has_tool, skip};

const STOCK: &str = "src/main/java/com/acme/Stock.java";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

struct Server {
    process: Child,
    port: u16,
    _folder: tempfile::TempDir,
}

impl Server {
    fn start(programs: &Path) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs_err::set_permissions(folder.path(), PermissionsExt::from_mode(0o777)).unwrap();
        let command = |name: &str| {
            let mut command = Command::new(programs.join(name));
            if rustix::process::geteuid().is_root() {
                command.uid(NOBODY);
            }
            command
                .current_dir(folder.path())
                .args(["-D", "data"])
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            command
        };
        assert!(
            command("initdb")
                .args(["--username=tests", "--auth=trust", "--no-sync"])
                .status()
                .unwrap()
                .success()
        );
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let process = command("postgres")
            .args(["-h", "127.0.0.1", "-k", "", "-F", "-p", &port.to_string()])
            .spawn()
            .unwrap();
        let server = Self { process, port, _folder: folder };
        eventually("the server listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process(
            rustix::process::Pid::from_child(&self.process),
            rustix::process::Signal::INT,
        );
        let _ = self.process.wait();
    }
}

fn installed_programs() -> Option<PathBuf> {
    let mut versions =
        std::fs::read_dir("/usr/lib/postgresql").ok()?.flatten().map(|entry| entry.path().join("bin"));
    versions.find(|programs| programs.join("initdb").is_file())
}

#[test]
fn a_database_server_is_shared_state() {
    let Some(programs) = installed_programs() else { return skip("PostgreSQL is not installed") };
    if !has_tool("mvn") {
        return;
    }
    let (server, project) = (Server::start(&programs), Project::fixture("database-server"));
    let url = format!("jdbc:postgresql://127.0.0.1:{}/postgres?user=tests", server.port);
    let run = || Outcome::of(project.command().env("DATABASE_URL", &url).args(["run", "--format", "json"]));
    assert_eq!(run().exits(0).ran().len(), 4);

    // Only the test that names a file of the project to the server runs after any edit, with its writer.
    project.edit(STOCK, "return \"stock\"", "return \"STOCK\".toLowerCase()");
    assert_eq!(run().exits(0).ran(), ["DeliveryTest#delivers", "StockTest#labels", "UploadTest#namesAFile"]);

    project.edit(STOCK, "return 5", "return 6");
    assert_eq!(run().exits(1).failed(), ["StockTest#counts"]);
}
