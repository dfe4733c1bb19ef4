-- The store holds facts as the sites and imported files gave them. Dates, bands, errata and what a release
-- leaves out are worked out from these on reading, so a change of settings needs no migration.

CREATE TABLE meta (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

-- Times are Unix seconds.
CREATE TABLE contests (
    platform TEXT NOT NULL,
    id       TEXT NOT NULL,
    name     TEXT NOT NULL,
    start    INTEGER NOT NULL,
    finish   INTEGER,
    -- 1 once the whole list of its problems is in `entries`.
    listed   INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (platform, id)
) STRICT;

-- A problem's place in a contest. Either side may arrive first, so there are no foreign keys.
CREATE TABLE entries (
    platform      TEXT NOT NULL,
    contest       TEXT NOT NULL,
    problem       TEXT NOT NULL COLLATE NOCASE,
    label         TEXT NOT NULL,
    path          TEXT NOT NULL,
    rating        TEXT,
    borrowed_from TEXT,
    PRIMARY KEY (platform, contest, problem)
) STRICT;

CREATE INDEX entries_by_problem ON entries (problem);
CREATE INDEX entries_by_contest ON entries (contest);

-- A problem's raw reply, compressed with zstd. Kept even when it does not parse.
CREATE TABLE pages (
    problem    TEXT PRIMARY KEY COLLATE NOCASE,
    platform   TEXT NOT NULL,
    url        TEXT NOT NULL,
    fetched_at INTEGER NOT NULL,
    body       BLOB NOT NULL
) STRICT;

-- What was parsed from a page, as JSON.
CREATE TABLE collected (
    problem  TEXT PRIMARY KEY COLLATE NOCASE,
    platform TEXT NOT NULL,
    content  TEXT NOT NULL
) STRICT;

-- A row of a LiveCodeBench file without its hidden tests, as JSON.
CREATE TABLE imported (
    problem TEXT PRIMARY KEY COLLATE NOCASE,
    record  TEXT NOT NULL
) STRICT;

-- Hidden tests, compressed with zstd. Examples are part of a problem's content.
CREATE TABLE tests (
    problem  TEXT NOT NULL COLLATE NOCASE,
    origin   TEXT NOT NULL,
    position INTEGER NOT NULL,
    digest   TEXT NOT NULL,
    input    BLOB NOT NULL,
    output   BLOB NOT NULL,
    PRIMARY KEY (problem, origin, digest)
) STRICT;

CREATE INDEX tests_in_order ON tests (problem, position, origin, digest);

CREATE TABLE solutions (
    problem  TEXT NOT NULL COLLATE NOCASE,
    digest   TEXT NOT NULL,
    language TEXT NOT NULL,
    code     TEXT NOT NULL,
    origin   TEXT NOT NULL,
    link     TEXT,
    author   TEXT NOT NULL,
    wrong    INTEGER NOT NULL,
    PRIMARY KEY (problem, digest)
) STRICT;

-- How a problem's generated tests came about, or why it has none, as JSON. `basis` is a digest of all that decided it.
CREATE TABLE builds (
    problem TEXT PRIMARY KEY COLLATE NOCASE,
    basis   TEXT NOT NULL,
    record  TEXT NOT NULL
) STRICT;

-- Programs that a model wrote for a problem. `code` is null where it was asked and gave none that could be used.
CREATE TABLE assists (
    problem TEXT NOT NULL COLLATE NOCASE,
    role    TEXT NOT NULL,
    model   TEXT NOT NULL,
    code    TEXT,
    PRIMARY KEY (problem, role, model)
) STRICT;

-- Execution and output-prediction items, as JSON.
CREATE TABLE questions (
    scenario TEXT NOT NULL,
    id       TEXT NOT NULL COLLATE NOCASE,
    problem  TEXT NOT NULL COLLATE NOCASE,
    derived  INTEGER NOT NULL,
    record   TEXT NOT NULL,
    PRIMARY KEY (scenario, id)
) STRICT;

CREATE INDEX questions_by_problem ON questions (problem);

-- A digest of all that decided a problem's derived items.
CREATE TABLE derivations (
    problem TEXT PRIMARY KEY COLLATE NOCASE,
    basis   TEXT NOT NULL
) STRICT;

-- When a problem's solutions or mirrored tests were last looked for.
CREATE TABLE sought (
    problem   TEXT NOT NULL COLLATE NOCASE,
    what      TEXT NOT NULL,
    found     INTEGER NOT NULL,
    sought_at INTEGER NOT NULL,
    PRIMARY KEY (problem, what)
) STRICT;

-- What failed the last time it was tried. `subject` is a problem's id, "contest ID" or "site".
CREATE TABLE failures (
    platform  TEXT NOT NULL,
    subject   TEXT NOT NULL,
    cause     TEXT NOT NULL,
    attempts  INTEGER NOT NULL,
    failed_at INTEGER NOT NULL,
    PRIMARY KEY (platform, subject)
) STRICT;
