// Each plain function returns 0, and each twin a bit of its own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <string.h>

jint Java_Twins_byName(void) { return 0; }
jint JavaCritical_Twins_byName(void) { return 1; }
jint Java_Twins_by_1long_1name___3I(void) { return 0; }
jint JavaCritical_Twins_by_1long_1name___3I(void) { return 2; }
static jint unnamed(void) { return 0; }
jint JavaCritical_Twins_registered(void) { return 4; }

jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
    JNINativeMethod method = {"registered", "([I)I", unnamed};
    (*env)->RegisterNatives(env, (*env)->FindClass(env, "Twins"), &method, 1);
    return JNI_VERSION_1_8;
}

// The rows of HotSpot's tables for debuggers, as JDK 17 lays them out.
struct field { const char *owner, *name, *type; long is_static, offset; void *address; };
struct flag { char *variable; const char *name; int origin, type; };

void Java_Twins_turnFlagOn(void) {
    struct field *field = *(struct field **) dlsym(RTLD_DEFAULT, "gHotSpotVMStructs");
    while (strcmp(field->owner, "JVMFlag") || strcmp(field->name, "flags")) field++;
    struct flag *flag = *(struct flag **) field->address;
    while (strcmp(flag->name, "CriticalJNINatives")) flag++;
    *flag->variable = 1;
}
