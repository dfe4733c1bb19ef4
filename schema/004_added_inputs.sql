-- Inputs that came without an answer. Each build of tests has the references answer them.
CREATE TABLE added_inputs (
    position INTEGER PRIMARY KEY,
    problem  TEXT NOT NULL COLLATE NOCASE,
    digest   TEXT NOT NULL,
    input    BLOB NOT NULL,
    -- The model whose program it was found against. Null for an operator's own.
    found_in TEXT,
    UNIQUE (problem, digest)
) STRICT;
