# Clang with the distribution's WASI libraries: 32-bit WebAssembly, without threads.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_CXX_COMPILER_TARGET wasm32-wasi)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

# Every browser that can show the page has these instructions.
set(instructions "-mbulk-memory -mnontrapping-fptoint -msign-ext")
set(CMAKE_C_FLAGS_INIT "${instructions}")
# The libraries cannot unwind, so a `throw` ends the worker: see src/os/browser/runtime.cpp.
set(CMAKE_CXX_FLAGS_INIT "${instructions} -fignore-exceptions")
