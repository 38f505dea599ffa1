//! The words of a name.

/// `get`, `api` and `key2` for `getAPIKey2` or `GET_API-KEY2`. Only ASCII letters and digits count.
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()) {
        let (bytes, mut start) = (part.as_bytes(), 0);
        for at in 1..bytes.len() {
            let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase() && (is_lower(at - 1) || is_lower(at + 1)) {
                words.push(part[start..at].to_ascii_lowercase());
                start = at;
            }
        }
        words.push(part[start..].to_ascii_lowercase());
    }
    words
}
