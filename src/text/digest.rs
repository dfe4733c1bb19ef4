//! Hashes that are the same on every machine and in every version. Stores and releases hold them, so they cannot change.

use sha2::{Digest, Sha256};

/// The SHA-256 of the parts, in hex. Each part's length is hashed too, so moving a boundary changes the digest.
pub fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    format!("{:x}", hasher.finalize())
}

/// The first 64 bits of the text's digest, for seeding a random generator or choosing a shard.
pub fn stable_hash(text: &str) -> u64 {
    u64::from_str_radix(&digest([text])[..16], 16).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_sees_boundaries() {
        assert_ne!(digest(["ab", "c"]), digest(["a", "bc"]));
    }
}
