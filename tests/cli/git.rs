//! Small git repositories that the tests make themselves.

use crate::common::*;

pub const MIT: &str = "MIT License\n\nCopyright (c) 2025 Example Project\n";

/// A checkout in a test's folder.
pub struct Repository<'a> {
    bench: &'a Bench,
    name: String,
}

impl<'a> Repository<'a> {
    /// Its first commit holds the files.
    pub fn with(bench: &'a Bench, name: &str, files: &[(&str, &str)]) -> Self {
        std::fs::create_dir_all(bench.path(name)).unwrap();
        let repository = Self {
            bench,
            name: name.to_owned(),
        };
        repository.git(&["init", "--quiet"]);
        // The large hosts allow this, and git by default does not.
        repository.git(&["config", "uploadpack.allowFilter", "true"]);
        repository.commit(files);
        repository
    }

    /// Writes the files, commits all that has changed, and gives the commit's id.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        for (path, content) in files {
            self.bench.write(&format!("{}/{path}", self.name), content);
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Add"]);
        self.head()
    }

    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.bench.path(&self.name).display())
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let mut command = self.bench.program("git");
        command
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(["-c", "gc.auto=0", "-C", &self.name])
            .args(arguments);
        Output::of(&mut command).exits(0).stdout.trim().to_owned()
    }
}
