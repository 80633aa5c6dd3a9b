//! A town library's catalogue, lending desk and assistant. No module uses one of a later group.

pub mod error;

pub mod values;

pub mod clock;
pub mod db;
pub mod http_client;
pub mod library;
pub mod thread_priority;

pub mod access;

pub mod formats;

pub mod calendar;
pub mod catalogue;
pub mod lending;
pub mod members;

pub mod operations;

pub mod exchange;

pub mod wording;

pub mod agent;
pub mod tools;

pub mod assistant;
pub mod desk;

pub mod http;
pub mod mcp;

pub mod cli;
