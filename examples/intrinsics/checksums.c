// gcc -O2 -shared -fPIC -I dist/include checksums.c -o libchecksums.so
#include "hotstub.h"

// Eight steps of the Java version at once.
int32_t crc16(const int8_t *data, int32_t length, int32_t seed) {
    uint16_t crc = (uint16_t)seed;
    for (int32_t i = 0; i < length; i++) {
        uint8_t top = (uint8_t)(crc >> 8 ^ (uint8_t)data[i]);
        top ^= top >> 4;
        crc = (uint16_t)(crc << 8 ^ top << 12 ^ top << 5 ^ top);
    }
    return crc;
}
