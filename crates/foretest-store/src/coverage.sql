-- What a test covered in the run that made one of its records.
CREATE TABLE coverage (
    test     INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    fact_set INTEGER NOT NULL,
    made_at  INTEGER NOT NULL,
    probes   BLOB NOT NULL, -- a list of ClassCoverage, in postcard and deflated
    PRIMARY KEY (test, fact_set)
);

-- What all of a suite's tests covered together, when that was last known.
CREATE TABLE suite_coverage (
    suite   INTEGER PRIMARY KEY REFERENCES suite ON DELETE CASCADE,
    made_at INTEGER NOT NULL,
    probes  BLOB NOT NULL
);
