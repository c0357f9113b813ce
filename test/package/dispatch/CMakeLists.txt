# One program for every x86-64 CPU. The projects of test/package add this folder, since weft's own
# presets build the library for the machine at hand.

weft_add_dispatched(kernels SOURCES kernels.cpp state.cpp FUNCTIONS app::total app::triad)
add_executable(dispatched main.cpp)
target_link_libraries(dispatched PRIVATE kernels)

add_test(NAME dispatched COMMAND dispatched)
add_test(NAME dispatched/limited COMMAND dispatched SSE2)
set_tests_properties(dispatched/limited PROPERTIES ENVIRONMENT WEFT_MAX_CPU_LEVEL=SSE2)

# The oldest kind of CPU; one with AVX but no AVX2; one with AVX2; and that one without FMA.
find_program(QEMU qemu-x86_64 REQUIRED)
add_test(NAME dispatched/opteron COMMAND "${QEMU}" -cpu Opteron_G1 $<TARGET_FILE:dispatched> SSE2)
add_test(NAME dispatched/ivy_bridge COMMAND "${QEMU}" -cpu IvyBridge $<TARGET_FILE:dispatched> SSE2)
add_test(NAME dispatched/haswell COMMAND "${QEMU}" -cpu Haswell $<TARGET_FILE:dispatched> AVX2)
add_test(NAME dispatched/no_fma COMMAND "${QEMU}" -cpu Haswell,-fma $<TARGET_FILE:dispatched> SSE2)
