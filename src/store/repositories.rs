//! The named sources of solutions, and their files.

use std::collections::{HashMap, HashSet};

use rusqlite::params;

use super::{Result, Store, json, word};
use crate::language::Language;
use crate::problem::{Author, Claim, ProblemId, Provenance, Repository, Solution};
use crate::text::to_json;

/// A program in a repository, with the problem that its path names.
pub struct RepositoryFile {
    pub problem: ProblemId,
    pub path: String,
    pub commit: Option<String>,
    pub language: Language,
    pub code: String,
    pub author: Author,
    pub claim: Claim,
}

impl Store {
    /// In the order in which they were first added.
    pub fn repositories(&self) -> Result<Vec<Repository>> {
        self.rows(
            "SELECT record FROM repositories ORDER BY rowid",
            [],
            |row| json(row, 0),
        )
    }

    pub fn put_repository(&self, repository: &Repository) -> Result<()> {
        self.db.execute(
            "INSERT INTO repositories VALUES (?1, ?2) ON CONFLICT DO UPDATE SET record = ?2",
            [&repository.address, &to_json(repository)],
        )?;
        Ok(())
    }

    /// Records one reading of a repository, and counts the programs that their problems did not have before.
    ///
    /// A file that has changed or moved replaces its earlier self. One that is gone from the repository stays here.
    /// In the operator's own folder every version of a file is kept. The `unmatched` paths are in the repository and name
    /// no single problem, so what was once stored from them was a wrong match.
    pub fn put_repository_files(
        &self,
        repository: &Repository,
        files: &[RepositoryFile],
        unmatched: &[String],
    ) -> Result<usize> {
        let change = self.begin()?;
        let address = &repository.address;
        let earlier = self
            .repositories()?
            .into_iter()
            .find(|held| held.address == *address);
        if earlier.is_some_and(|earlier| earlier.may_be_republished())
            && !repository.may_be_republished()
        {
            self.forget_execution_items_from(address)?;
        }
        self.put_repository(repository)?;

        let mut added = 0;
        for file in files {
            let digest = Solution::digest_of(file.language, &file.code);
            if !self.has_program(&file.problem, &digest)? {
                added += 1;
            }
            // A removal holds for the program, under whatever path it comes back.
            let sql = "INSERT INTO repository_files VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9,
                           EXISTS (SELECT 1 FROM repository_files
                                   WHERE problem = ?4 AND repository = ?1 AND digest = ?3 AND removed))
                       ON CONFLICT DO UPDATE SET problem = ?4, commit_id = coalesce(commit_id, ?5), author = ?8, claim = ?9";
            change.prepare_cached(sql)?.execute(params![
                address,
                file.path,
                digest,
                file.problem,
                file.commit,
                file.language.to_string(),
                file.code,
                file.author.to_string(),
                file.claim.to_string(),
            ])?;
        }
        for path in unmatched {
            let sql = "DELETE FROM repository_files WHERE repository = ?1 AND path = ?2";
            change.prepare_cached(sql)?.execute([address, path])?;
        }
        if !repository.is_own_folder {
            self.delete_superseded(address, files)?;
        }
        change.commit()?;
        Ok(added)
    }

    fn has_program(&self, problem: &ProblemId, digest: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM solutions WHERE problem = ?1 AND digest = ?2)
                   OR EXISTS (SELECT 1 FROM repository_files WHERE problem = ?1 AND digest = ?2)";
        Ok(self
            .db
            .prepare_cached(sql)?
            .query_row(params![problem, digest], |row| row.get(0))?)
    }

    /// Deletes the rows whose path now holds another program, or whose program is now at another path.
    fn delete_superseded(&self, address: &str, files: &[RepositoryFile]) -> Result<()> {
        let digests: Vec<String> = files
            .iter()
            .map(|file| Solution::digest_of(file.language, &file.code))
            .collect();
        let digest_at: HashMap<&String, &String> =
            files.iter().map(|file| &file.path).zip(&digests).collect();
        let present: HashSet<&String> = digests.iter().collect();

        let sql = "SELECT path, digest FROM repository_files WHERE repository = ?1";
        let held: Vec<(String, String)> = self.rows(sql, [address], |row| Ok(row.try_into()?))?;
        for (path, digest) in held {
            let is_superseded = match digest_at.get(&path) {
                Some(now) => **now != digest,
                None => present.contains(&digest),
            };
            if is_superseded {
                self.db.execute(
                    "DELETE FROM repository_files WHERE repository = ?1 AND path = ?2 AND digest = ?3",
                    [address, &path, &digest],
                )?;
            }
        }
        Ok(())
    }

    /// Lets the programs that were removed from a source count again when it is next read.
    pub fn forget_removals(&self, address: &str) -> Result<()> {
        self.db.execute(
            "DELETE FROM repository_files WHERE repository = ?1 AND removed",
            [address],
        )?;
        Ok(())
    }

    /// Removes a source with its solutions, and counts those.
    pub fn drop_repository(&self, address: &str) -> Result<usize> {
        let change = self.begin()?;
        let (count, _) = self.count_repository_files(address)?;
        self.forget_execution_items_from(address)?;
        change.execute(
            "DELETE FROM repository_files WHERE repository = ?1",
            [address],
        )?;
        change.execute("DELETE FROM repositories WHERE address = ?1", [address])?;
        change.commit()?;
        Ok(count)
    }

    /// No release may go on showing a program that can no longer be used. The next `derive` makes the items anew.
    fn forget_execution_items_from(&self, address: &str) -> Result<()> {
        let from_it = "problem IN (SELECT problem FROM repository_files WHERE repository = ?1)";
        self.db.execute(
            &format!(
                "DELETE FROM questions WHERE derived AND scenario = 'execution' AND {from_it}"
            ),
            [address],
        )?;
        // The basis keeps its start, by which the problem's other items are known to be up to date.
        self.db.execute(
            &format!("UPDATE derivations SET basis = basis || '+' WHERE {from_it}"),
            [address],
        )?;
        Ok(())
    }

    /// How many solutions a source has given, and for how many problems.
    pub fn count_repository_files(&self, address: &str) -> Result<(usize, usize)> {
        let sql = "SELECT count(DISTINCT problem || digest), count(DISTINCT problem) FROM repository_files
                   WHERE repository = ?1 AND NOT removed";
        let (files, problems): (u32, u32) =
            self.db.query_row(sql, [address], |row| row.try_into())?;
        Ok((files as usize, problems as usize))
    }

    /// A problem's files. Copies of one program come together: first from the source that was added first, and
    /// within a source first the file whose path says most.
    pub(super) fn repository_solutions(&self, id: &ProblemId) -> Result<Vec<Solution>> {
        let sql = "SELECT record, commit_id, path, claim, language, code, author
                   FROM repository_files JOIN repositories ON address = repository
                   WHERE problem = ?1 AND NOT removed
                   ORDER BY digest, repositories.rowid, claim != 'accepted', claim != 'wrong', path";
        self.rows(sql, [id], |row| {
            let provenance = Provenance {
                repository: json(row, 0)?,
                commit: row.get(1)?,
                path: row.get(2)?,
                claim: word(row, 3)?,
            };
            let author: Author = word(row, 6)?;
            Ok(Solution {
                language: word(row, 4)?,
                code: row.get(5)?,
                origin: provenance.origin(),
                link: provenance.link(),
                author,
                wrong: provenance.claim == Claim::Wrong,
                provenance: Some(provenance),
            })
        })
    }
}
