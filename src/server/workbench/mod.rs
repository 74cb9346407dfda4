//! The workbench's pages and examples. They are built into the program, hold nothing of any
//! knowledge base, and so need no token.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

pub fn routes() -> Router {
    let assets = ASSETS.iter().map(|&(path, contents)| match path {
        "index.html" => ("/".to_owned(), media_type(path), contents),
        _ => (format!("/assets/{path}"), media_type(path), contents),
    });
    let examples = EXAMPLES.iter().map(|&(path, contents)| (format!("/examples/{path}"), media_type(path), contents));
    assets.chain(examples).fold(Router::new(), |router, (url, media_type, contents)| {
        router.route(&url, get(move || async move { ([(CONTENT_TYPE, media_type)], contents) }))
    })
}

/// Each file's path within the folder, with its contents.
macro_rules! embed {
    ($folder:literal: $($path:literal,)*) => { &[$(($path, include_str!(concat!($folder, $path)))),*] };
}

const EXAMPLES: &[(&str, &str)] = embed!("../../../kb/":
    "center-of-gravity/grenada-1983.kb",
    "center-of-gravity/lessons.kb",
    "center-of-gravity/ontology.kb",
    "center-of-gravity/sicily-1943.kb",
    "eligibility/last-year.csv",
    "eligibility/this-month.csv",
);

const ASSETS: &[(&str, &str)] = embed!("assets/":
    "icon.svg",
    "index.html",
    "lib/api.js",
    "lib/base.js",
    "lib/dom.js",
    "lib/router.js",
    "lib/session.js",
    "lib/statement.js",
    "lib/terms.js",
    "lib/wording.js",
    "main.js",
    "pages/audit.js",
    "pages/console.js",
    "pages/exceptions/candidates.js",
    "pages/exceptions/drafts.js",
    "pages/exceptions/elicitation.js",
    "pages/exceptions/page.js",
    "pages/history.js",
    "pages/index.js",
    "pages/load.js",
    "pages/ontology/additions.js",
    "pages/ontology/details.js",
    "pages/ontology/page.js",
    "pages/ontology/values.js",
    "pages/rules/bounds.js",
    "pages/rules/forget.js",
    "pages/rules/page.js",
    "pages/sign-in.js",
    "pages/solve/page.js",
    "pages/solve/reject.js",
    "pages/solve/tree.js",
    "pages/spreadsheets/decisions.js",
    "pages/spreadsheets/key.js",
    "pages/spreadsheets/learn.js",
    "pages/spreadsheets/options.js",
    "pages/spreadsheets/page.js",
    "pages/spreadsheets/questions.js",
    "pages/spreadsheets/review.js",
    "pages/spreadsheets/upload.js",
    "pages/teach/explanations.js",
    "pages/teach/page.js",
    "pages/teach/template.js",
    "pages/teach/wording.js",
    "style/base.css",
    "style/chevron.svg",
    "style/controls.css",
    "style/layout.css",
    "style/pages.css",
    "style/trees.css",
    "ui/change.js",
    "ui/combobox.js",
    "ui/confirm.js",
    "ui/controls.js",
    "ui/dialog.js",
    "ui/differences.js",
    "ui/download.js",
    "ui/feedback.js",
    "ui/marks.js",
    "ui/pager.js",
    "ui/pickers.js",
    "ui/prose.js",
    "ui/reading.js",
    "ui/result.js",
    "ui/sidebar.js",
    "ui/supply.js",
    "ui/table.js",
    "ui/verdicts.js",
    "ui/why.js",
);

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::{Path, PathBuf};

    use super::ASSETS;

    fn files_under(path: PathBuf) -> Vec<PathBuf> {
        match path.read_dir() {
            Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
            Err(_) => vec![path],
        }
    }

    #[test]
    fn every_asset_is_embedded() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/server/workbench/assets");
        let embedded: BTreeSet<PathBuf> = ASSETS.iter().map(|(path, _)| folder.join(path)).collect();
        assert_eq!(BTreeSet::from_iter(files_under(folder)), embedded);
    }
}
