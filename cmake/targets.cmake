# Functions that make targets from folders.

# Compiles the sources of each of a target's folders as one file. A small file's time goes mostly to
# its headers and their templates, which the group then shares. A source that has options of its
# own, or SKIP_UNITY_BUILD_INCLUSION, is still compiled alone.
function(group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TERCET_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    # Highway's files include themselves once for each instruction set.
    file(STRINGS ${source} vectorized REGEX "HWY_TARGET_INCLUDE" LIMIT_COUNT 1)
    if(NOT vectorized)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# A static library of every .cc file under `folder`. Further arguments go to target_link_libraries.
function(add_folder_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_library(${name} STATIC ${sources})
  group_by_folder(${name})
  target_link_libraries(${name} ${ARGN})
endfunction()

# Makes each further argument, a file of the current folder, a string literal that the target's
# sources get with #include "FILE.inc".
function(embed_files target)
  foreach(name ${ARGN})
    file(READ ${name} text)
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"file(@text@)file\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# Precompiled headers. GCC can use one only with the options that it was made with, so each set has
# a target of its own, whose options its users share.
function(add_precompiled name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cc CONTENT "")
  add_library(precompiled_${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cc)
  list(TRANSFORM ARGN REPLACE ".+" "<\\0>")
  target_precompile_headers(precompiled_${name} PRIVATE ${ARGN})
endfunction()

set(standard_headers
  algorithm atomic chrono cmath coroutine deque filesystem functional map memory mutex optional set span string
  thread variant vector absl/container/flat_hash_map.h absl/status/statusor.h absl/strings/cord.h
  absl/strings/str_cat.h absl/strings/str_format.h absl/strings/str_join.h absl/strings/str_split.h)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(intrinsics immintrin.h)
endif()
add_precompiled(standard ${standard_headers} ${intrinsics})
add_precompiled(rpc ${standard_headers}
  google/protobuf/descriptor.h google/protobuf/map_entry.h google/protobuf/map_field_inl.h google/protobuf/message.h
  google/protobuf/wire_format.h grpcpp/grpcpp.h)
# The client goes into shared libraries, and gRPC asks for threads.
target_compile_options(precompiled_rpc PRIVATE -fPIC -pthread)

# Gives optimised targets the set `name`: standard, or rpc for those that use protobuf or gRPC.
function(use_precompiled name)
  foreach(target ${ARGN})
    target_precompile_headers(${target} REUSE_FROM precompiled_${name})
    target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:precompiled_${name},COMPILE_OPTIONS>)
  endforeach()
endfunction()
