//! Opening the database: migrations, a damaged file, a newer one, and errors as users read them.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use foretest_core::{Error, Result};
use rusqlite::{Connection, ErrorCode};
use rusqlite_migration::{M, Migrations};

use crate::journal_mode;

const FILE_NAME: &str = "store.sqlite";
const MIGRATIONS: &[M<'_>] = &[
    M::up(include_str!("schema.sql")),
    M::up(include_str!("coverage.sql")),
    M::up(include_str!("lessons.sql")),
];
/// The endings of the store's files: the write-ahead log, its index, the rollback journal and the store itself.
const PARTS: [&str; 4] = ["-wal", "-shm", "-journal", ""];
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// The records of one project, shared by its worktrees and by concurrent runs.
#[derive(Debug)]
pub struct Store {
    pub(crate) connection: Connection,
    pub(crate) path: PathBuf,
    set_aside: Option<PathBuf>,
}

impl Store {
    /// Opens the store in `folder`, or creates it. A damaged one is renamed, and a new one begun.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        // Two processes must not both migrate the file, or both set it aside.
        let opening = fs_err::File::create(folder.join("store.lock"))?;
        opening.file().lock()?;
        let mut set_aside = None;
        let connected =
            if damage_mark(&path).exists() { Err(Trouble::Damaged) } else { connect_first(&path) };
        let connection = match connected {
            Err(Trouble::Damaged) => {
                set_aside = Some(move_aside(&path)?);
                connect_first(&path)
            }
            connected => connected,
        };
        let connection = connection.map_err(|trouble| trouble.explain(&path))?;
        Ok(Self { connection, path, set_aside })
    }

    /// What another thread calls for a connection of its own, while this one stays open.
    pub fn opener(&self) -> impl Fn() -> Result<Self> + Sync + use<> {
        let path = self.path.clone();
        move || {
            let connection = connect(&path).map_err(|trouble| trouble.explain(&path))?;
            Ok(Self { connection, path: path.clone(), set_aside: None })
        }
    }

    /// Writes the whole store to a file, for [`Store::replace`].
    pub fn save_copy(&self, to: &Path) -> Result<()> {
        let partial = to.with_extension("partial");
        fs_err::write(&partial, "")?;
        let name = partial.as_os_str().as_encoded_bytes();
        let written = self.connection.execute("VACUUM INTO CAST(? AS TEXT)", [name]);
        written.map_err(|error| Trouble::from(error).explain(&self.path))?;
        Ok(fs_err::rename(partial, to)?)
    }

    /// Replaces the store in `folder`, which nobody may have open, with a saved copy or with none.
    pub fn replace(folder: &Path, copy: Option<&Path>) -> Result<()> {
        for part in PARTS.map(|suffix| folder.join(format!("{FILE_NAME}{suffix}"))) {
            if part.exists() {
                fs_err::remove_file(part)?;
            }
        }
        if let Some(copy) = copy {
            fs_err::copy(copy, folder.join(FILE_NAME))?;
            // A copy comes without the write-ahead log.
            let store = Self::open(folder)?;
            let switched = journal_mode::prefer_log(&store.connection, &store.path);
            switched.map_err(|error| Trouble::from(error).explain(copy))?;
        }
        Ok(())
    }

    /// Where the damaged store that [`Store::open`] found is now.
    pub fn take_set_aside(&mut self) -> Option<PathBuf> {
        self.set_aside.take()
    }

    /// Runs queries that see one state of the store.
    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> Attempt<T>) -> Result<T> {
        let attempt = || query(&*self.connection.unchecked_transaction()?);
        attempt().map_err(|trouble| trouble.explain(&self.path))
    }
}

pub(crate) type Attempt<T> = std::result::Result<T, Trouble>;

#[derive(Debug)]
pub(crate) enum Trouble {
    Damaged,
    Newer(usize),
    Sqlite(rusqlite::Error),
    Other(Error),
}

impl Trouble {
    /// Users are only told that the data is damaged, so the cause goes to the log.
    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        tracing::debug!("damaged data: {cause}");
        Self::Damaged
    }

    pub(crate) fn explain(self, path: &Path) -> Error {
        let shown = path.display();
        match self {
            Self::Damaged => {
                // The file is in use now, so the next open moves it.
                let _ = std::fs::write(damage_mark(path), "");
                Error::tool(format!("the store {shown} is damaged"))
                    .with_hint("run foretest again: it sets the file aside and starts a new one")
            }
            Self::Newer(version) => Error::tool(format!(
                "the store {shown} was written by a newer foretest (format {version}; this one reads up to {})",
                MIGRATIONS.len()
            ))
            .with_hint("upgrade foretest; the store was left as it is"),
            Self::Sqlite(error) => {
                let hint = match error.sqlite_error_code() {
                    Some(ErrorCode::DiskFull) => "free some disk space, then try again",
                    Some(ErrorCode::DatabaseBusy) => "another foretest is writing to it; try again",
                    _ => "check that its folder is writable and that the disk has space",
                };
                Error::tool(format!("cannot use the store {shown}: {error}")).with_hint(hint).caused_by(&error)
            }
            Self::Other(error) => error,
        }
    }
}

impl From<rusqlite::Error> for Trouble {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::damaged(error),
            _ if matches!(error, rusqlite::Error::InvalidColumnType(..)) => Self::damaged(error),
            _ => Self::Sqlite(error),
        }
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<std::io::Error> for Trouble {
    fn from(error: std::io::Error) -> Self {
        Self::Other(error.into())
    }
}

pub(crate) fn now() -> i64 {
    let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    i64::try_from(elapsed.as_millis()).unwrap_or(i64::MAX)
}

/// Connects, and first takes the store off the write-ahead log where that does not work.
fn connect_first(path: &Path) -> Attempt<Connection> {
    if journal_mode::is_on_network(path) {
        // It fails while another run has the store open. Any other trouble comes up again below.
        let _ = journal_mode::leave_log(path);
    }
    // Closing the last connection would remove the log, only for the next to make it again.
    let _kept_open = match open_and_try_writing(path) {
        Err(error) if journal_mode::may_be_about_log(&error) => {
            // A store that cannot be written at all may still be read.
            let _ = journal_mode::leave_log(path);
            None
        }
        opened => Some(opened?),
    };
    connect(path)
}

fn open_and_try_writing(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(LONGEST_WAIT)?;
    if format_of(&connection)? == 0 {
        connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL")?;
        journal_mode::prefer_log(&connection, path)?;
    }
    connection.busy_timeout(Duration::ZERO)?;
    match connection.execute_batch("BEGIN IMMEDIATE; ROLLBACK") {
        // If another run is writing, then writing works.
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) => Err(error),
        _ => Ok(connection),
    }
}

fn format_of(connection: &Connection) -> rusqlite::Result<usize> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize)
}

fn connect(path: &Path) -> Attempt<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(LONGEST_WAIT)?;
    let version = format_of(&connection)?;
    if version > MIGRATIONS.len() {
        return Err(Trouble::Newer(version));
    }
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")?;
    connection.set_prepared_statement_cache_capacity(64);
    if version < MIGRATIONS.len() {
        Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).map_err(|error| match error {
            rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
            _ => Trouble::Damaged,
        })?;
    }
    Ok(connection)
}

fn damage_mark(path: &Path) -> PathBuf {
    path.with_extension("is-damaged")
}

fn move_aside(path: &Path) -> Result<PathBuf> {
    let name = format!("damaged-{}.sqlite", now());
    for suffix in PARTS {
        let part = path.with_file_name(format!("{FILE_NAME}{suffix}"));
        if part.exists() {
            fs_err::rename(part, path.with_file_name(format!("{name}{suffix}")))?;
        }
    }
    if damage_mark(path).exists() {
        fs_err::remove_file(damage_mark(path))?;
    }
    Ok(path.with_file_name(name))
}
