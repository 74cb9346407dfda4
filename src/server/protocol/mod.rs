//! The JSON that the server and the remote client both speak.

pub mod arguments;
pub mod paths;
pub mod responses;
pub mod status;
pub mod upload_options;
