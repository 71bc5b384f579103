-- A run's predictions beside its outcomes, or those for a planted fault.
CREATE TABLE lesson (
    id      INTEGER PRIMARY KEY, -- the same on every machine, so that none is learnt twice
    made_at INTEGER NOT NULL,
    planted INTEGER NOT NULL,
    content BLOB NOT NULL
);
