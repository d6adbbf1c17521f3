/* Three functions that do next to nothing, each also wrapped as one would by hand for JNI. */
#include <jni.h>

#include "hotstub.h"

int32_t add(int32_t x, int32_t y) { return x + y; }

int32_t add_last(const int8_t *data, int32_t length, int32_t x) { return x + data[length - 1]; }

int32_t add_both(const int8_t *first, int32_t first_length, const int8_t *second, int32_t second_length, int32_t x) {
    return x + first[first_length - 1] + second[second_length - 1];
}

JNIEXPORT jint JNICALL Java_IntrinsicCalls_addByJni(JNIEnv *env, jclass caller, jint x, jint y) { return add(x, y); }

JNIEXPORT jint JNICALL Java_IntrinsicCalls_addLastByJni(JNIEnv *env, jclass caller, jbyteArray array, jint x) {
    jint length = (*env)->GetArrayLength(env, array);
    jbyte *data = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    jint result = add_last(data, length, x);
    (*env)->ReleasePrimitiveArrayCritical(env, array, data, JNI_ABORT);
    return result;
}

JNIEXPORT jint JNICALL Java_IntrinsicCalls_addBothByJni(JNIEnv *env, jclass caller, jbyteArray a, jbyteArray b, jint x) {
    jint first_length = (*env)->GetArrayLength(env, a), second_length = (*env)->GetArrayLength(env, b);
    jbyte *first = (*env)->GetPrimitiveArrayCritical(env, a, NULL);
    jbyte *second = (*env)->GetPrimitiveArrayCritical(env, b, NULL);
    jint result = add_both(first, first_length, second, second_length, x);
    (*env)->ReleasePrimitiveArrayCritical(env, b, second, JNI_ABORT);
    (*env)->ReleasePrimitiveArrayCritical(env, a, first, JNI_ABORT);
    return result;
}
