//! Tests of the whole product. They share one binary, as linking each would take longer than running it.

mod agendas;
mod agreement;
mod bulk;
mod clause_order;
mod command_line;
mod datalog;
mod decision_tables;
mod decisions;
mod discovery;
mod docs;
mod durability;
mod erasure;
mod frames;
mod given_rows;
mod history;
mod instants;
mod layers;
mod library;
mod moves;
mod previews;
mod publishing;
mod rdf;
mod review;
mod scripts;
mod server;
mod sql;
mod stale_cases;
mod stores;
mod support;
mod tables;
mod teaching;
#[cfg(unix)]
mod terminal;
mod upgrade;
