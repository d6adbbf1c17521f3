/** Profiles, intrinsics and CUDA functions for programs that may run under the hotstub agent. */
module hotstub {
    exports hotstub;
    exports hotstub.cuda;
    exports hotstub.dsl;
    exports hotstub.nodes;
    exports hotstub.profiles;
}
