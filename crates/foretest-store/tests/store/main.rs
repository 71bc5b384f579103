//! The store and the selection rule together, on a made-up project.

mod archive;
mod damage;
mod model;
mod records;
mod world;
