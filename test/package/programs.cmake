# The programs that every project here builds on the library `scale`, and runs as its tests.

add_executable(user "${CMAKE_CURRENT_LIST_DIR}/main.cpp")
target_link_libraries(user PRIVATE scale)
add_test(NAME user COMMAND user)

if(WITH_ARCHIVES)
  add_executable(archives_user "${CMAKE_CURRENT_LIST_DIR}/archives.cpp")
  target_link_libraries(archives_user PRIVATE weft::archives)
  add_test(NAME archives_user COMMAND archives_user)
endif()

if(WITH_DISPATCH)
  add_subdirectory("${CMAKE_CURRENT_LIST_DIR}/dispatch" dispatch)
endif()

# A .cu file and a .cpp file, whose packs differ, in one program.
if(WITH_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES 80-virtual)
  enable_language(CUDA)
  add_executable(gpu_user "${CMAKE_CURRENT_LIST_DIR}/gpu.cu")
  target_link_libraries(gpu_user PRIVATE scale weft::cuda)
  add_test(NAME gpu_user COMMAND gpu_user)
endif()

if(WITH_MPI)
  include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/test_mpi.cmake")
  add_executable(mpi_user "${CMAKE_CURRENT_LIST_DIR}/ranks.cpp")
  target_link_libraries(mpi_user PRIVATE weft::mpi)
  weft_add_mpi_test(mpi_user "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:mpi_user>)
endif()
