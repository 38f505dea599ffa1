//! Asks the handlers of axum.

use axum::extract::Query;
use axum::http::Uri;
use axum::response::IntoResponse;
use pollster::block_on;

macro_rules! programs {
    ($($name:ident)*) => {
        $(mod $name;)*

        fn answer(name: &str, uri: &Uri) -> axum::response::Response {
            match name {
                $(stringify!($name) => block_on($name::view(Query::try_from_uri(uri).unwrap())).into_response(),)*
                _ => unreachable!(),
            }
        }
    };
}

include!("programs.rs");

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let (name, query) = line.split_once(' ').unwrap();
        let text = std::panic::catch_unwind(|| {
            let body = answer(name, &format!("/?{query}").parse().unwrap()).into_body();
            [b"200 ", &*block_on(axum::body::to_bytes(body, usize::MAX)).unwrap()].concat()
        });
        let bytes = text.unwrap_or(b"500".to_vec());
        println!("{}", bytes.iter().map(|it| format!("{it:02x}")).collect::<String>());
    }
}
