#include <tbb/global_control.h>

#include <cstdio>
#include <exception>

#include "dse/search/worker.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("dse-worker runs simulations for `dse sweep`; use `dse simulate` yourself\n",
               stderr);
    return 2;
  }
  try {
    // The sweep runs one worker for each of its threads.
    const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    dse::serve_simulation(argv[1]);
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
