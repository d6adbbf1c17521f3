// The twins of the methods in Rules.java.
#include "hotstub.h"

int32_t who(const int32_t *any, int32_t length, int32_t declines) {
    if (declines) hotstub_decline();
    return 2;
}

void scribble(int32_t *read, int32_t read_length, int32_t *written, int32_t written_length) {
    read[0] = written[0] = 2;
}

int32_t increment_then_read(int32_t *written, int32_t written_length, const int32_t *read, int32_t read_length) {
    written[0]++;
    return read[0];
}

void write_then_decline(int32_t *written, int32_t length) {
    written[0] = 100;
    hotstub_decline();
}
