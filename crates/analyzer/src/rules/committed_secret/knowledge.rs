//! The contents of `models/secrets.toml`.

use std::sync::LazyLock;

use serde::Deserialize;
use syntax::text::pattern::Pattern;

pub static KNOWLEDGE: LazyLock<Knowledge> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../models/secrets.toml"))
        .expect("the tests load every embedded model")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Knowledge {
    pub token: Vec<Token>,
    pub names: Names,
    pub values: Values,
    pub uses: Uses,
    pub paths: Paths,
}

/// A vendor's format. The first that matches is taken.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub name: String,
    /// The part that stays readable when the token is masked.
    pub prefix: String,
    pub rest: String,
    #[serde(default)]
    pub doubtful: bool,
}

/// All but `hint` see a name in lower case, with `_` between its words.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Names {
    /// Something that every name below holds, in any case.
    pub hint: String,
    /// A key that the program itself signs or encrypts with, so that any value works.
    pub signing: Pattern,
    /// Those signing keys whose names are hardly ever given to anything else.
    pub unmistakable: Pattern,
    pub password: Pattern,
    /// Issued by a service, so that a real one is random.
    pub credential: Pattern,
    /// Overrules the others.
    pub harmless: Pattern,
    /// As `password`, `credential` and `harmless`, for environment variables.
    pub password_variable: Pattern,
    pub credential_variable: Pattern,
    pub published: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Values {
    /// References, paths, hashes, public keys and regular expressions.
    pub not_secret: Pattern,
    pub placeholder: Pattern,
    /// What stands where a password would, and lets nobody in.
    pub not_login: Pattern,
    /// Switches, small numbers, and the defaults of a database on one's own machine.
    pub stock: Pattern,
    /// Repeats a word of a signing key's name, as the name of a setting does.
    pub label: Pattern,
    /// Does so in the way that people make up a key.
    pub made_up: Pattern,
    /// Nearby text which shows that a key is meant to be public.
    pub published: Pattern,
    /// Text before a token which shows that it is an emulator's, or only names the signer of a URL.
    pub well_known: Pattern,
}

/// The code that leads up to an argument which is a secret, whatever it is called.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Uses {
    pub signing: Pattern,
    pub password: Pattern,
    /// Calls that hash the password of an account.
    pub login: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paths {
    pub unread: Pattern,
    pub test: Pattern,
    pub sample: Pattern,
    pub development: Pattern,
    /// Overrules `development`: these hold one person's real credentials.
    pub personal: Pattern,
}
