cmake_minimum_required(VERSION 3.22)
project(dse VERSION 0.1.0 LANGUAGES C CXX)

option(DSE_TESTS "Offer the tests, benchmarks and validation as targets" ON)
option(DSE_PYTHON "Build the Python package's extension" OFF)
# Most of the compiler's time goes on library headers, so it takes several files at once. Names that
# are local to a file must therefore differ within a component.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Designated initialisers leave fields at their defaults on purpose. Fused multiply-adds would make
# float results depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                    -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# The cost models count bits and round up all the time, which every x86 since 2009 does in one step.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-mpopcnt -msse4.1)
endif()
if(DSE_SANITIZE)  # by ./run sanitize
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
# This changes the CSV parser's classes, so every file must agree on it.
add_compile_definitions(CSV_IO_NO_THREAD)
# Its header cuts file names short on purpose, and GCC 12 wrongly sees an overflow in fmt 9's.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-truncation;-Wno-stringop-overflow>")

include(cmake/dependencies.cmake)
include(cmake/components.cmake)
enable_testing()

# ./run lint holds each folder to including only those that come before it in tests/lint/layout.py.
foreach(
  folder
  models/support models/number models/network models/io models/import models/data models/layers
  models/tuning models/device models/samples sim/core sim/parts dse/jobs dse/study dse/precision
  dse/search dse/emit dse/tools dse/verify dse/report dse/calibration dse/cli)
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  dse_component(${name} ${sources})
endforeach()

# An architecture is the folders of its name. A files.cmake among them embeds what it emits.
file(GLOB sources CONFIGURE_DEPENDS dse/architectures/*.cpp)
dse_component(architectures ${sources})
# The table stays an object of its own, so that a test can link another in its place.
set_source_files_properties(dse/architectures/table.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
file(GLOB entries CONFIGURE_DEPENDS LIST_DIRECTORIES true dse/architectures/*)
foreach(folder ${entries})
  if(IS_DIRECTORY ${folder})
    cmake_path(GET folder FILENAME name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS models/${name}/*.cpp sim/${name}/*.cpp ${folder}/*.cpp)
    dse_component(${name} ${sources})
    include(${folder}/files.cmake OPTIONAL)
  endif()
endforeach()

dse_embed_proto(dse_import caffe_files models/import/caffe/caffe.proto)
dse_flatbuffers(dse_import models/import/tflite/tflite.fbs)
dse_embed(dse_study board_files configs/boards.csv)
dse_embed(dse_report page_files dse/report/page/*)
dse_embed(dse_report architecture_page_files dse/architectures/*/page.json)
dse_embed(dse_report chart_library_files ${DSE_CHART_LIBRARY})
dse_embed(dse_device calibration_files configs/calibration/coefficients.csv)
dse_embed(dse_emit pynq_files dse/emit/pynq/files/*.*)
dse_embed(dse_emit rtl_files dse/emit/rtl/*.v)
dse_embed(dse_emit primitive_files dse/emit/primitives/*.v)
dse_embed(dse_emit shell_files dse/emit/shell/rtl/*.v)
dse_embed(dse_emit testbench_files dse/emit/tb/*)
dse_embed(dse_emit vitis_files dse/emit/vitis/include/*)

add_executable(dse dse/cli/main.cpp)
target_link_libraries(dse PRIVATE dse_all)
add_executable(dse-worker dse/cli/worker_main.cpp)
target_link_libraries(dse-worker PRIVATE dse_all)
add_dependencies(dse dse-worker)
add_executable(dse-hdf5 models/import/keras/hdf5_main.cpp)
target_include_directories(dse-hdf5 PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(dse-hdf5 PRIVATE PkgConfig::HDF5 nlohmann_json::nlohmann_json)
add_dependencies(dse_all dse-hdf5)
# The programs look for the examples where an installation has them.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/dse)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/share/dse/configs SYMBOLIC)

add_library(dse_reference SHARED dse/reference/reference.cpp)
target_link_libraries(dse_reference PRIVATE dse_all)
target_include_directories(dse_reference INTERFACE $<INSTALL_INTERFACE:include>)
set_target_properties(dse_reference PROPERTIES EXPORT_NAME reference SOVERSION 0)

if(DSE_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 REQUIRED CONFIG)
  python_add_library(_core MODULE WITH_SOABI dse/python/core.cpp)
  target_link_libraries(_core PRIVATE dse_reference pybind11::headers TBB::tbb)
  target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(_core PRIVATE DSE_VERSION="${PROJECT_VERSION}")
  set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN)
endif()

target_compile_definitions(dse_cli PRIVATE DSE_VERSION="${PROJECT_VERSION}")

dse_simd_kernels(dse_layers models/layers/kernels)
# Eigen would size its blocks by the processor's caches, and so add in another order on each.
foreach(target dse_tuning dse_calibration)
  target_compile_definitions(${target} PRIVATE EIGEN_NO_CPUID EIGEN_DONT_PARALLELIZE NDEBUG)
endforeach()

include(cmake/install.cmake)
if(DSE_TESTS)
  include(cmake/tests.cmake)
  include(cmake/toy.cmake)
endif()
