#![cfg_attr(fuzzing, no_main)]

hotstub_fuzz::target!(logs);
