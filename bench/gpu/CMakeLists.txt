# The workloads on a GPU, which ./dev gpu-check runs. The tests build them only when asked by name.
file(GLOB sources CONFIGURE_DEPENDS *.cu)
weft_add_gpu_program(weft_gpu_bench ${sources})
target_compile_options(weft_gpu_bench PRIVATE -O1)
if(BUILD_TESTING)
  set_target_properties(weft_gpu_bench PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
