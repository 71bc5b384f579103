//! What the forecast learns from. Only the caller knows what is in a lesson.

use foretest_core::{Fingerprint, Result};
use rusqlite::{Connection, params};

use crate::codec::each_row;
use crate::database::{Attempt, now};
use crate::{Store, Writer};

/// So many of runs, and so many of planted faults. A project changes, and old ones would outvote that.
const LESSONS_KEPT: u32 = 300;

impl Store {
    /// Every lesson, with its id.
    #[doc(hidden)]
    pub fn lessons(&self) -> Result<Vec<(Fingerprint, Vec<u8>)>> {
        self.read(|connection| {
            let mut lessons = Vec::new();
            each_row(connection, "SELECT id, content FROM lesson", [], |row| {
                lessons.push((Fingerprint(row.get::<_, i64>(0)?.cast_unsigned()), row.get(1)?));
                Ok(())
            })?;
            Ok(lessons)
        })
    }
}

impl Writer<'_> {
    /// Keeps a lesson, in place of any with the same id. It is no part of any test's history.
    #[doc(hidden)]
    pub fn keep_lesson(&self, id: Fingerprint, is_planted: bool, content: &[u8]) -> Result<()> {
        self.write(|connection| {
            let values = params![id.0.cast_signed(), now(), is_planted, content];
            connection.execute("INSERT OR REPLACE INTO lesson VALUES (?, ?, ?, ?)", values)?;
            drop_old(connection)
        })
    }
}

pub(crate) fn drop_old(connection: &Connection) -> Attempt<()> {
    let sql = "DELETE FROM lesson WHERE id IN (
                   SELECT id FROM lesson WHERE planted = ? ORDER BY made_at DESC, id LIMIT -1 OFFSET ?)";
    for is_planted in [false, true] {
        connection.execute(sql, params![is_planted, LESSONS_KEPT])?;
    }
    Ok(())
}
