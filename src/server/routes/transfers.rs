//! Whole files in and out: uploads and backups.

use std::fs::{self, File};
use std::io::{self, Cursor};
use std::path::Path as FilePath;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use utoipa::ToSchema;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::kb::Access;
use crate::model::{Field, error, message};
use crate::server::http::dispatch::perform;
use crate::server::http::errors::HttpResult;
use crate::server::http::extract::{RequestBody, UrlOptions};
use crate::server::protocol::responses::StatementJson;
use crate::server::protocol::upload_options::UploadOptions;
use crate::server::runtime::app::App;
use crate::server::runtime::tokens::Caller;
use crate::server::runtime::uploads::Uploads;
use crate::syntax::{Parameter, Parameters};

/// The folder that a backup unpacks to.
const BACKUP_FOLDER: &str = "prentice.db";

/// The bytes of a file.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
struct FileBytes(());

/// Upload a table, RDF, or statements
///
/// The body is the file, whose name's extension says what it is: `.kb` and `.dmn` are loaded, and any other imported.
/// It replaces what this token sent under that name before.
#[utoipa::path(
    put,
    path = "/v1/files/{name}",
    params(("name" = String, Path), UploadOptions),
    request_body(content = inline(FileBytes), content_type = "application/octet-stream"),
    responses((status = OK, body = StatementJson))
)]
pub async fn upload(
    State(app): State<Arc<App>>,
    caller: Caller,
    Path(name): Path<String>,
    UrlOptions(options): UrlOptions<UploadOptions>,
    RequestBody(bytes): RequestBody,
) -> HttpResult {
    caller.access.require(Access::Teach, message!(deed_upload))?;
    perform(app, caller, move |job| {
        let mut uploads = Uploads::none(job.caller);
        uploads.add(&name, bytes.into())?;
        job.session.set_files(Arc::new(uploads));
        let statement = options.statement(&name)?;
        job.set_scenario(options.scenario)?;
        let reply = job.session.execute(&statement)?.pop().unwrap_or_default();
        job.answer(reply)
    })
    .await
}

/// Take back all that an uploaded file stated
#[utoipa::path(delete, path = "/v1/files/{name}", params(("name" = String, Path)), responses((status = OK, body = StatementJson)))]
pub async fn withdraw(State(app): State<Arc<App>>, caller: Caller, Path(name): Path<String>) -> HttpResult {
    perform(app, caller, move |job| {
        let parameters = Parameters::NONE.with("file", Parameter::text(&name));
        let reply = job.session.execute_with("forget $file.", &parameters)?.pop().unwrap_or_default();
        job.answer(reply)
    })
    .await
}

/// Download the store, with its history
///
/// For administrators. The zip file unpacks to a folder that `--db` opens. It holds no tokens.
#[utoipa::path(get, path = "/v1/backup", responses((status = OK, body = inline(FileBytes), content_type = "application/zip")))]
pub async fn backup(State(app): State<Arc<App>>, caller: Caller) -> HttpResult {
    caller.access.require(Access::Administer, message!(deed_backup))?;
    perform(app, caller, |job| {
        let failed = |error| error!(Storage: backup_not_packed, cause = Field::text(error));
        let scratch = job.app.base.packing_folder().map_err(failed)?;
        job.app.base.back_up(&scratch.path().join(BACKUP_FOLDER))?;
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        pack(&mut archive, scratch.path(), BACKUP_FOLDER).map_err(failed)?;
        let bytes = archive.finish().map_err(|error| failed(error.into()))?.into_inner();
        let headers = [
            (header::CONTENT_TYPE, "application/zip"),
            (header::CONTENT_DISPOSITION, r#"attachment; filename="prentice-backup.zip""#),
        ];
        Ok((headers, bytes).into_response())
    })
    .await
}

/// Adds the file or folder `name` under `root`, to be unpacked as private as the store is.
fn pack(archive: &mut ZipWriter<Cursor<Vec<u8>>>, root: &FilePath, name: &str) -> io::Result<()> {
    let (path, options) = (root.join(name), SimpleFileOptions::default().large_file(true));
    if path.is_file() {
        archive.start_file(name, options.unix_permissions(0o600))?;
        return io::copy(&mut File::open(path)?, archive).map(drop);
    }
    archive.add_directory(name, options.unix_permissions(0o700))?;
    fs::read_dir(path)?.try_for_each(|entry| pack(archive, root, &format!("{name}/{}", entry?.file_name().display())))
}
