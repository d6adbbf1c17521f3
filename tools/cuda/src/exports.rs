//! The native methods of `hotstub.cuda.Native`. That class is private to its package, whose other classes check
//! sizes, arguments and lifetimes; the `unsafe` blocks here rest on them.

use cudarc::driver::sys::CUmodule;
use hotstub_exec::libraries;
use jni::errors::ThrowRuntimeExAndDefault;
use jni::objects::{JByteArray, JClass, JLongArray, JObjectArray, JString};
use jni::strings::JNIString;
use jni::sys::{jint, jlong};
use jni::{Env, EnvUnowned, jni_str};

use crate::device::Gpu;
use crate::error::Error;
use crate::{compile, link};

/// Turns an error into a `CudaException`, and a panic into a `RuntimeException`.
fn guarded<'a, T: Default>(mut env: EnvUnowned<'a>, body: impl FnOnce(&mut Env<'a>) -> Result<T, Error>) -> T {
    // SAFETY: a native method runs on an attached thread. NVIDIA's libraries load further ones whenever they like.
    let body = |env: &mut Env<'a>| unsafe { libraries::keeping_the_jvm_intact(|| body(env)) };
    let outcome = env.with_env(|env| match body(env) {
        Ok(value) => Ok(value),
        Err(Error::Jni(error)) => Err(error),
        Err(error) => env
            .throw_new(jni_str!("hotstub/cuda/CudaException"), JNIString::new(error.to_string()))
            .map(|()| T::default()),
    });
    outcome.resolve::<ThrowRuntimeExAndDefault>()
}

fn strings(env: &mut Env, array: &JObjectArray<JString>) -> Result<Vec<String>, Error> {
    (0..array.len(env)?).map(|index| Ok(array.get_element(env, index)?.try_to_string(env)?)).collect()
}

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_cuda_Native_compile<'a>(
    env: EnvUnowned<'a>,
    _: JClass,
    source: JString,
    file: JString,
    architecture: jint,
    options: JObjectArray<JString>,
) -> JString<'a> {
    guarded(env, |env| {
        let (source, file) = (source.try_to_string(env)?, file.try_to_string(env)?);
        let ptx = compile::compile(&source, &file, architecture, &strings(env, &options)?)?;
        Ok(env.new_string(String::from_utf8_lossy(&ptx))?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_cuda_Native_link<'a>(
    env: EnvUnowned<'a>,
    _: JClass,
    names: JObjectArray<JString>,
    ptx: JObjectArray<JString>,
    architecture: jint,
) -> JByteArray<'a> {
    guarded(env, |env| {
        let modules: Vec<_> = strings(env, &names)?.into_iter().zip(strings(env, &ptx)?).collect();
        Ok(env.byte_array_from_slice(&link::link(&modules, architecture)?)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_cuda_Native_architecture(env: EnvUnowned, _: JClass) -> jint {
    guarded(env, |_| Gpu::enter()?.architecture())
}

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_cuda_Native_allocate(env: EnvUnowned, _: JClass, bytes: jlong) -> jlong {
    guarded(env, |_| Ok(Gpu::enter()?.allocate(bytes as usize)? as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_cuda_Native_free(env: EnvUnowned, _: JClass, address: jlong) {
    // SAFETY: `DeviceArray` frees its own address, once.
    guarded(env, |_| unsafe { Gpu::enter()?.free(address as u64) })
}

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_cuda_Native_write(env: EnvUnowned, _: JClass, address: jlong, bytes: JByteArray) {
    // SAFETY: `DeviceArray` stays inside its allocation.
    guarded(env, |env| unsafe { Gpu::enter()?.write(address as u64, &env.convert_byte_array(&bytes)?) })
}

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_cuda_Native_read<'a>(
    env: EnvUnowned<'a>,
    _: JClass,
    address: jlong,
    length: jint,
) -> JByteArray<'a> {
    guarded(env, |env| {
        // SAFETY: `DeviceArray` stays inside its allocation.
        let bytes = unsafe { Gpu::enter()?.read(address as u64, length as usize) }?;
        Ok(env.byte_array_from_slice(&bytes)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_cuda_Native_loadModule(env: EnvUnowned, _: JClass, cubin: JByteArray) -> jlong {
    // SAFETY: `Kernel` keeps the linker's output to itself.
    guarded(env, |env| Ok(unsafe { Gpu::enter()?.load_module(&env.convert_byte_array(&cubin)?) }? as jlong))
}

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_cuda_Native_unloadModule(env: EnvUnowned, _: JClass, module: jlong) {
    // SAFETY: `Kernel` unloads its own module, once.
    guarded(env, |_| unsafe { Gpu::enter()?.unload_module(module as CUmodule) })
}

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_cuda_Native_launch(
    env: EnvUnowned,
    _: JClass,
    module: jlong,
    entry: JString,
    blocks: jint,
    threads: jint,
    arguments: JLongArray,
) {
    guarded(env, |env| {
        let mut slots = vec![0; arguments.len(env)?];
        arguments.get_region(env, 0, &mut slots)?;
        let (entry, shape) = (entry.try_to_string(env)?, [blocks as u32, threads as u32]);
        // SAFETY: `Kernel` is open, and has checked the arguments against the entry's parameters.
        unsafe { Gpu::enter()?.launch(module as CUmodule, &entry, shape, &mut slots) }
    })
}
