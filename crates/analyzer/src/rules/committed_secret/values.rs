//! Judges whether a value is a secret, by how it looks and by what it is for.

use syntax::text::pattern::patterns;
use syntax::text::words::words;

use super::knowledge::KNOWLEDGE;
use super::secret::Confidence;

const MIN_RANDOM_LENGTH: usize = 16;

patterns! {
    /// The name of a variable, a setting or a header.
    IDENTIFIER = r"^[A-Za-z_][A-Za-z_.:/-]*[0-9]{0,3}[A-Za-z_.:/-]*$";
    /// Words and a number, as in the passwords that people think up.
    NUMBERED = r"^[A-Za-z]+_?[0-9]{2,}$|^[A-Z][A-Za-z]*[0-9]+[A-Za-z]*$";
    /// The numbers that are usual in names.
    TECHNICAL = r"(?i:oauth2|base(?:32|64)|sha[0-9]|md5|utf8|2fa|argon2|pbkdf2)|[SV][0-9](?:[A-Z]|$)";
    UUID = r"^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$";
    DIGEST = r"^([[:xdigit:]]{32}|[[:xdigit:]]{40}|[[:xdigit:]]{64})$";
    CONSTANT = r"^[A-Z]+(_[A-Z0-9]+)+$";
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Signing,
    Password,
    Credential,
}

impl Purpose {
    pub fn of(name: &str) -> Option<Self> {
        let names = &KNOWLEDGE.names;
        let own = name.rsplit('.').next().unwrap_or(name);
        let [whole, own] = [name, own].map(|name| words(name).join("_"));
        if names.harmless.is_match(&own) {
            None
        } else if names.signing.is_match(&whole) || names.signing.is_match(&own) {
            Some(Self::Signing)
        } else if names.password.is_match(&whole) {
            Some(Self::Password)
        } else {
            names.credential.is_match(&whole).then_some(Self::Credential)
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Signing => "key",
            Self::Password => "password",
            Self::Credential => "credential",
        }
    }
}

/// `is_used` says that the code takes the value as the secret itself. Otherwise it may as well be
/// a label, or the name of the place where the secret is kept.
pub fn judge(value: &str, purpose: Purpose, is_used: bool) -> Option<Confidence> {
    let shortest = if purpose == Purpose::Signing && is_used { 3 } else { 6 };
    if value.len() < shortest || !value.is_ascii() || KNOWLEDGE.values.not_secret.is_match(value) {
        return None;
    }
    let is_prose = value.contains(' ');
    let is_name = IDENTIFIER.is_match(value)
        && (wordiness(value) > 0.5 || !is_random(value))
        && !(purpose == Purpose::Password
            && NUMBERED.is_match(value)
            && !TECHNICAL.is_match(value));
    match purpose {
        _ if CONSTANT.is_match(value) => None,
        Purpose::Signing if !is_used && (is_name || is_prose) => None,
        Purpose::Signing if is_placeholder(value) => Some(Confidence::Weak),
        Purpose::Signing if is_random(value) => Some(Confidence::Sure),
        Purpose::Signing if is_used || value.len() >= MIN_RANDOM_LENGTH => Some(Confidence::Chosen),
        Purpose::Signing => Some(Confidence::Weak),
        _ if is_name || is_prose || is_placeholder(value) => None,
        // Such a value is far more often the id of something, or a hash.
        Purpose::Password if UUID.is_match(value) || DIGEST.is_match(value) => {
            Some(Confidence::Likely)
        }
        _ if is_random(value) && value.len() >= 20 => Some(Confidence::Sure),
        Purpose::Password if is_random(value) => Some(Confidence::Sure),
        Purpose::Credential => is_random(value).then_some(Confidence::Likely),
        Purpose::Password if !has_digit(value) => None,
        Purpose::Password if is_mixed(value) && value.len() >= 10 => Some(Confidence::Chosen),
        Purpose::Password => Some(Confidence::Weak),
    }
}

/// For a value with which someone logs in. That it is a plain word makes it worse, not a label.
pub fn judge_login(value: &str) -> Option<Confidence> {
    let is_word = value.len() >= 4 && value.bytes().all(|it| it.is_ascii_graphic());
    (is_word && !KNOWLEDGE.values.not_login.is_match(value)).then_some(Confidence::Weak)
}

pub fn is_placeholder(value: &str) -> bool {
    KNOWLEDGE.values.placeholder.is_match(value)
}

/// Whether a machine seems to have drawn it.
pub fn is_random(value: &str) -> bool {
    value.len() >= MIN_RANDOM_LENGTH
        && value.bytes().any(|byte| byte.is_ascii_alphabetic())
        && !is_filler(value)
        && wordiness(value) < if has_digit(value) { 0.6 } else { 0.4 }
}

pub fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether it repeats a few characters or counts up, as made-up values do.
pub fn is_filler(value: &str) -> bool {
    let bytes = value.as_bytes();
    let distinct = bytes.iter().fold(0u128, |seen, byte| seen | 1 << (byte & 127)).count_ones();
    let follows =
        |step| move |run: &[u8]| run.windows(2).all(|it| it[0].wrapping_add(step) == it[1]);
    distinct < 8 || bytes.windows(6).any(follows(1)) || bytes.windows(8).any(follows(0))
}

/// Whether it would pass a password policy.
pub fn is_mixed(value: &str) -> bool {
    let classes: [fn(&u8) -> bool; 4] =
        [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit, |byte| {
            b"!@#$%^&*+?~".contains(byte)
        }];
    value.len() >= 8 && classes.iter().filter(|is| value.as_bytes().iter().any(is)).count() >= 3
}

/// The share of its letters and digits that lie in words which can be pronounced.
pub fn wordiness(value: &str) -> f32 {
    let is_vowel = |c: char| "aeiouy".contains(c);
    let is_word = |word: &&str| {
        word.len() >= 3
            && word.matches(is_vowel).count() * 6 >= word.len()
            && word.split(is_vowel).all(|consonants| consonants.len() < 5)
    };
    let words = words(value);
    let pieces = words.iter().flat_map(|word| word.split(|c: char| c.is_ascii_digit()));
    let in_words: usize = pieces.filter(is_word).map(str::len).sum();
    in_words as f32 / words.iter().map(String::len).sum::<usize>().max(1) as f32
}
