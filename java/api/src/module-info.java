/** Profiles, intrinsics and CUDA functions for programs that may run under the hotstub agent. */
module hotstub {
    requires static java.management;

    exports hotstub;
    exports hotstub.cuda;
    exports hotstub.dsl;
    exports hotstub.nodes;
    exports hotstub.profiles;
}
