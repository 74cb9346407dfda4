//! The workbench's pages and examples. They are built into the program, hold nothing of any
//! knowledge base, and so need no token.

use axum::Router;
use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "src/workbench/assets"]
struct Assets;

/// The files under `kb/` that the pages offer to load.
const EXAMPLES: [(&str, &str); 6] = [
    ("center-of-gravity/grenada-1983.kb", include_str!("../../kb/center-of-gravity/grenada-1983.kb")),
    ("center-of-gravity/lessons.kb", include_str!("../../kb/center-of-gravity/lessons.kb")),
    ("center-of-gravity/ontology.kb", include_str!("../../kb/center-of-gravity/ontology.kb")),
    ("center-of-gravity/sicily-1943.kb", include_str!("../../kb/center-of-gravity/sicily-1943.kb")),
    ("eligibility/last-year.csv", include_str!("../../kb/eligibility/last-year.csv")),
    ("eligibility/this-month.csv", include_str!("../../kb/eligibility/this-month.csv")),
];

pub fn routes() -> Router {
    let assets = Assets::iter().filter_map(|path| {
        let url = if path == "index.html" { "/".to_owned() } else { format!("/assets/{path}") };
        Some((url, media_type(&path), Bytes::from_owner(Assets::get(&path)?.data)))
    });
    let examples = EXAMPLES.map(|(path, text)| (format!("/examples/{path}"), media_type(path), Bytes::from(text)));
    assets.chain(examples).fold(Router::new(), |router, (url, media_type, contents)| {
        router.route(&url, get(move || async move { ([(CONTENT_TYPE, media_type)], contents) }))
    })
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    }
}
