mod site;
pub use site::LoopSite;
