//! The store and the selection rule together, on a made-up project.

mod archive;
mod damage;
mod file_systems;
mod migration;
mod model;
mod records;
mod world;
