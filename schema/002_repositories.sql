-- The folders and git repositories that the operator has named as sources of solutions. `record` is JSON.
CREATE TABLE repositories (
    address TEXT PRIMARY KEY,
    record  TEXT NOT NULL
) STRICT;

-- The files of those sources that were matched to a problem. `solutions` holds the programs that came in other ways.
CREATE TABLE repository_files (
    repository TEXT NOT NULL,
    path       TEXT NOT NULL,
    -- Of the language and the code, as in `solutions`.
    digest     TEXT NOT NULL,
    problem    TEXT NOT NULL COLLATE NOCASE,
    -- The commit at which this content was first read. Null where no commit holds it.
    commit_id  TEXT,
    language   TEXT NOT NULL,
    code       TEXT NOT NULL,
    author     TEXT NOT NULL,
    -- What its path says of it: 'accepted', 'wrong' or 'none'.
    claim      TEXT NOT NULL,
    -- 1 once the operator has removed it. The row stays, so that following the repository does not bring it back.
    removed    INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (repository, path, digest)
) STRICT;

CREATE INDEX repository_files_by_problem ON repository_files (problem);

-- Pages that an earlier parser read may hide instructions in their statements, so the next collection parses them again.
INSERT INTO meta SELECT 'needs_reparse', 'yes' WHERE EXISTS (SELECT 1 FROM pages);
