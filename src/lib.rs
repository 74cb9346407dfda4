//! Prentice: a knowledge base that you teach.

pub mod model;

pub mod agenda;

pub mod syntax;

pub mod store;

pub mod engine;

pub mod reduce;

pub mod exchange;

pub mod learn;

pub mod kb;

pub mod render;

pub mod repl;

pub mod server;

pub mod cli;
