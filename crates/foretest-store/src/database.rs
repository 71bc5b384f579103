//! Opening the database: migrations, a damaged file, a newer one, and errors as users read them.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use foretest_core::{Error, Result};
use rusqlite::{Connection, ErrorCode};
use rusqlite_migration::{M, Migrations};

const FILE_NAME: &str = "store.sqlite";
const MIGRATIONS: &[M<'_>] = &[M::up(include_str!("schema.sql"))];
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
        let connected = if damage_mark(&path).exists() { Err(Trouble::Damaged) } else { connect(&path) };
        let connection = match connected {
            Err(Trouble::Damaged) => {
                set_aside = Some(move_aside(&path)?);
                connect(&path)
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
        for part in ["-wal", "-shm", ""].map(|suffix| folder.join(format!("{FILE_NAME}{suffix}"))) {
            if part.exists() {
                fs_err::remove_file(part)?;
            }
        }
        if let Some(copy) = copy {
            fs_err::copy(copy, folder.join(FILE_NAME))?;
            // A copy comes without the write-ahead log.
            let switched = Self::open(folder)?.connection.execute_batch("PRAGMA journal_mode = WAL");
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
                Error::tool(format!("cannot use the store {shown}: {error}")).with_hint(hint)
            }
            Self::Other(error) => error,
        }
    }
}

impl From<rusqlite::Error> for Trouble {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged,
            _ if matches!(error, rusqlite::Error::InvalidColumnType(..)) => Self::Damaged,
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

fn connect(path: &Path) -> Attempt<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(LONGEST_WAIT)?;
    let version = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    if version > MIGRATIONS.len() {
        return Err(Trouble::Newer(version));
    }
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")?;
    connection.set_prepared_statement_cache_capacity(64);
    if version < MIGRATIONS.len() {
        connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")?;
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
    for suffix in ["-wal", "-shm", ""] {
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
