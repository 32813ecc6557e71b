add_library(dse_test_main OBJECT EXCLUDE_FROM_ALL tests/support/main.cpp)
target_link_libraries(dse_test_main PUBLIC doctest::doctest rapidcheck)
target_compile_definitions(dse_test_main PUBLIC DSE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_custom_target(tests)

# The library dse_NAME from the sources in FOLDER, linked to the remaining arguments, and the
# program test_NAME from tests/FOLDER. A file called *main.cpp is a program's and is left out.
function(dse_component name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  add_library(dse_${name} STATIC ${sources} ${PROJECT_SOURCE_DIR}/models/support/error.hpp)
  set_target_properties(dse_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(dse_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(dse_${name} PUBLIC ${ARGN})

  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/${folder}/*.cpp)
  if(test_sources)
    add_executable(test_${name} EXCLUDE_FROM_ALL ${test_sources})
    target_link_libraries(test_${name} PRIVATE dse_${name} dse_test_main)
    # Tests compile several times faster unoptimised, and spend their time in the libraries.
    target_compile_options(test_${name} PRIVATE -O0)
    add_dependencies(tests test_${name})
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
endfunction()
